// A game's folder, and files of art to put in it.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { TestContext } from 'node:test';
import { BoxGeometry } from 'three';
import { cleanUp } from './clean_up';
import { PURE, type PureColor } from './colors';
import { ROOT } from './server';

export class Folder {
    readonly path = mkdtempSync(join(tmpdir(), 'grapnel-game-'));

    constructor(t: TestContext, files: Record<string, string | Buffer>) {
        cleanUp(t, () => rmSync(this.path, { recursive: true }));
        for (const [name, content] of Object.entries(files)) this.save(name, content);
    }

    save(name: string, content: string | Buffer): string {
        mkdirSync(dirname(join(this.path, name)), { recursive: true });
        writeFileSync(join(this.path, name), content);
        return join(this.path, name);
    }
}

export const sample = (name: string) => readFileSync(join(ROOT, 'tests/samples', name));

const UNLIT = { KHR_materials_unlit: {} };

export function paint(color: PureColor, name: string = color): object {
    return { name, pbrMetallicRoughness: { baseColorFactor: [...PURE[color], 1] }, extensions: UNLIT };
}

export interface Cube {
    name?: string;
    material?: object;
    translation?: number[];
    scale?: number[];
    extras?: object;
    extensions?: object;
}

/** A .gltf of metre cubes. Each clip holds the second cube at that x. */
export function cubes(nodes: Cube[], clips: Record<string, number> = {}, more: object = {}): string {
    const { position, normal, uv } = new BoxGeometry().toNonIndexed().attributes;
    const lists = [
        { type: 'VEC3', values: position.array, min: [-0.5, -0.5, -0.5], max: [0.5, 0.5, 0.5] },
        { type: 'VEC3', values: normal.array },
        { type: 'VEC2', values: uv.array },
        { type: 'SCALAR', values: [0, 3], min: [0], max: [3] },
        ...Object.values(clips).map((x) => ({ type: 'VEC3', values: [x, 0, 0, x, 0, 0] })),
    ].map(({ values, ...rest }) => ({ ...rest, bytes: Buffer.from(Float32Array.from(values).buffer) }));
    const attributes = { POSITION: 0, NORMAL: 1, TEXCOORD_0: 2 };
    return JSON.stringify({
        asset: { version: '2.0' },
        extensionsUsed: ['KHR_materials_unlit', 'KHR_lights_punctual', 'KHR_texture_basisu'],
        scenes: [{ nodes: nodes.map((_, i) => i) }],
        nodes: nodes.map(({ material, ...node }, i) => ({ ...node, mesh: material && i })),
        meshes: nodes.map((_, material) => ({ primitives: [{ attributes, material }] })),
        materials: nodes.map(({ material }) => material ?? {}),
        buffers: lists.map(({ bytes }) => ({
            byteLength: bytes.length,
            uri: `data:;base64,${bytes.toString('base64')}`,
        })),
        bufferViews: lists.map(({ bytes }, buffer) => ({ buffer, byteLength: bytes.length })),
        accessors: lists.map(({ bytes, ...rest }, bufferView) => ({
            ...rest,
            bufferView,
            componentType: 5126,
            count: bytes.length / 4 / (Number(rest.type.at(-1)) || 1),
        })),
        animations: Object.keys(clips).map((name, i) => ({
            name,
            samplers: [{ input: 3, output: 4 + i }],
            channels: [{ sampler: 0, target: { node: 1, path: 'translation' } }],
        })),
        ...more,
    });
}

/** The same .glb, all in one colour. */
export function painted(glb: Buffer, color: PureColor): Buffer {
    const end = 20 + glb.readUInt32LE(12);
    const json = JSON.parse(glb.subarray(20, end).toString()) as {
        meshes: { primitives: object[] }[];
        extensionsUsed: string[];
    };
    for (const primitive of json.meshes.flatMap(({ primitives }) => primitives))
        Object.assign(primitive, { material: 0 });
    json.extensionsUsed.push('KHR_materials_unlit');
    const text = JSON.stringify({ ...json, materials: [paint(color)] });
    const chunk = Buffer.from(text.padEnd(4 * Math.ceil(text.length / 4)));
    const whole = Buffer.concat([glb.subarray(0, 20), chunk, glb.subarray(end)]);
    whole.writeUInt32LE(whole.length, 8);
    whole.writeUInt32LE(chunk.length, 12);
    return whole;
}

/** A WAV file of silence, which a test knows by its length. */
export function silence(seconds: number): Buffer {
    const [rate, size] = [8000, 2 * Math.round(8000 * seconds)];
    const words = (...values: number[]) => Buffer.from(Uint32Array.from(values).buffer);
    const format = words(16, 0x10001, rate, 2 * rate, 0x100002);
    return Buffer.concat([
        Buffer.from('RIFF'),
        words(36 + size),
        Buffer.from('WAVEfmt '),
        format,
        Buffer.from('data'),
        words(size),
        Buffer.alloc(size),
    ]);
}
