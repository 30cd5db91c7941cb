// The server's list of a game's art. docs/reference/art.md has the format.
import { Color } from 'three';

export type Triple = [number, number, number];

/** It has no address if the server could not read it. */
export interface FileEntry {
    url?: string;
    size?: number;
    uses?: (FileEntry & { uri: string })[];
}

export interface SceneNode {
    node: number;
    platform?: number;
    thing?: string;
    placement?: number;
    origin?: Triple;
    yaw?: number;
}

export interface LevelEntry {
    digest: string;
    files: (FileEntry & { name: string })[];
    scenes: { file: number; axes: Triple[]; origin: Triple; platform?: number; nodes: SceneNode[] }[];
}

export interface Manifest {
    looks: Record<string, string | number>;
    files: Record<string, FileEntry>;
    level: LevelEntry;
    web: Record<string, { digest?: string }>;
}

export const NO_ART: Manifest = {
    looks: {},
    files: {},
    level: { digest: '', files: [], scenes: [] },
    web: {},
};

/** What game.lua declares, by keys such as "weapon.rifle.model". */
export class Looks {
    readonly values: Map<string, string | number>;

    constructor(values: Manifest['looks']) {
        this.values = new Map(Object.entries(values));
    }

    text(key: string): string | undefined {
        const value = this.values.get(key);
        return typeof value === 'string' ? value : undefined;
    }

    number(key: string): number | undefined {
        const value = this.values.get(key);
        return typeof value === 'number' ? value : undefined;
    }

    color(key: string): Color | undefined {
        const value = this.text(key);
        return value === undefined ? undefined : new Color(value);
    }

    /** Those that come next in keys that begin with the group. */
    names(group: string): string[] {
        const keys = [...this.values.keys()].filter((key) => key.startsWith(`${group}.`));
        return [...new Set(keys.map((key) => key.slice(group.length + 1).split('.')[0]))];
    }
}
