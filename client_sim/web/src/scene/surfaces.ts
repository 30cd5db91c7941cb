// A level is bare triangles. This guesses what each connected piece of it is, from its size and shape.
import { Box3, Color, Vector3 } from 'three';

/** The patterns of surface.glsl. */
export enum Style {
    Plain,
    Facade,
    Paving,
    Asphalt,
    Terrain,
    Platform,
    Unhookable,
    Field,
}

export interface Piece {
    bounds: Box3;
    triangleCount: number;
    /** Made of whole rectangles, which can then be given windows and edges. */
    boxy: boolean;
    finish?: Finish;
}

export interface Finish {
    style: Style;
    color: Color;
    /** From 0 to 1. Pieces that stand on one another share it, so a tower's tiers match. */
    seed: number;
}

const FACADES = ['#d9a47f', '#c8705a', '#e9dcc3', '#7fa3b8', '#5f7f99', '#e0b866', '#9db8a6', '#b98e9b'];
const STONES = ['#d8c7a8', '#c9b79c', '#cfa88a', '#b9bdb5'];

function corner(corners: Float32Array, index: number, into: Vector3): Vector3 {
    return into.fromArray(corners, index * 3);
}

/** For each corner, the first corner at the same place. */
function weld(corners: Float32Array): Uint32Array {
    const bits = new Uint32Array(corners.buffer, corners.byteOffset, corners.length);
    const first = new Uint32Array(corners.length / 3);
    const shift = Math.clz32(first.length) - 1;
    const table = new Int32Array(2 ** (32 - shift)).fill(-1);
    const same = (a: number, b: number) =>
        bits[a] === bits[b] && bits[a + 1] === bits[b + 1] && bits[a + 2] === bits[b + 2];
    for (let i = 0; i < first.length; i++) {
        let hash = 0;
        for (let axis = 0; axis < 3; axis++)
            hash = Math.imul(hash ^ (hash >>> 15) ^ bits[3 * i + axis], 0x9e3779b1);
        let slot = hash >>> shift;
        while (table[slot] >= 0 && !same(3 * table[slot], 3 * i)) slot = (slot + 1) % table.length;
        if (table[slot] < 0) table[slot] = i;
        first[i] = table[slot];
    }
    return first;
}

function isRightTriangle(a: Vector3, b: Vector3, c: Vector3): boolean {
    const sides = [a.distanceToSquared(b), b.distanceToSquared(c), c.distanceToSquared(a)];
    const longest = Math.max(...sides);
    return Math.abs(sides[0] + sides[1] + sides[2] - 2 * longest) < 1e-3 * longest;
}

/** Each triangle's piece. */
export function findPieces(corners: Float32Array): Piece[] {
    const parent = weld(corners);
    const root = (index: number) => {
        while (parent[index] !== index) index = parent[index] = parent[parent[index]];
        return index;
    };
    for (let i = 0; i < parent.length; i += 3) parent[root(i + 1)] = parent[root(i + 2)] = root(i);

    const byRoot = new Map<number, Piece>();
    const points = [new Vector3(), new Vector3(), new Vector3()] as const;
    const pieces = Array.from({ length: parent.length / 3 }, (_, triangle) => {
        const key = root(3 * triangle);
        const piece = byRoot.get(key) ?? { bounds: new Box3(), triangleCount: 0, boxy: true };
        byRoot.set(key, piece);
        points.forEach((point, i) => piece.bounds.expandByPoint(corner(corners, 3 * triangle + i, point)));
        piece.triangleCount++;
        piece.boxy &&= isRightTriangle(...points);
        return piece;
    });
    for (const piece of byRoot.values()) piece.boxy &&= piece.triangleCount % 12 === 0;
    return pieces;
}

export function isPavement(piece: Piece): boolean {
    const { x, y, z } = piece.bounds.getSize(new Vector3());
    return piece.boxy && y <= 0.3 && Math.min(x, z) >= 30 && Math.max(x, z) < 200;
}

export function chooseFinish(piece: Piece, hasStreets: boolean): Finish {
    const { x, y: height, z } = piece.bounds.getSize(new Vector3());
    const [thin, wide] = [Math.min(x, z), Math.max(x, z)];
    const centre = piece.bounds.getCenter(new Vector3()).round();
    const seed = Math.abs(Math.sin(centre.x * 12.9898 + centre.z * 78.233) * 43758.5453) % 1;
    const finish = (style: Style, color: string) => ({ style, color: new Color(color), seed });
    const oneOf = (colors: string[]) => colors[Math.floor(seed * colors.length)];

    if (!piece.boxy)
        return wide > 500 ? finish(Style.Terrain, '#6f9a4e') : finish(Style.Plain, oneOf(STONES));
    if (thin >= 100 && height < thin / 20) {
        if (hasStreets) return finish(Style.Asphalt, '#5d6270');
        return thin === wide ? finish(Style.Field, '#7fa85a') : finish(Style.Paving, '#8d9099');
    }
    if (isPavement(piece)) return finish(Style.Paving, '#c9c0b2');
    if (piece.triangleCount === 12 && thin >= 8 && height >= 4.9) return finish(Style.Facade, oneOf(FACADES));
    if (thin <= 0.35 && wide <= 6) return finish(Style.Plain, '#37414f');
    const isBeam = height <= 1.5 && thin <= 1.5 && wide >= 4 * thin;
    const isArch = piece.triangleCount === 36 && height > 3;
    return finish(Style.Plain, isBeam || isArch ? '#f2703a' : '#e6dfd2');
}
