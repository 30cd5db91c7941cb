// Guesses what each piece of a level is, from its size and shape.
import { Color, Vector3 } from 'three';
import type { Piece } from './pieces';

/** The patterns of surface.glsl. */
export enum Style {
    Plain = 'PLAIN',
    Facade = 'FACADE',
    Paving = 'PAVING',
    Asphalt = 'ASPHALT',
    Field = 'FIELD',
    Terrain = 'TERRAIN',
    Platform = 'PLATFORM',
    Unhookable = 'UNHOOKABLE',
}

export interface Finish {
    style: Style;
    color: Color;
    /** From 0 to 1. Pieces that stand on one another share it, so a tower's tiers match. */
    seed: number;
    solid: boolean;
}

const FACADES = ['#f0b48a', '#e07f62', '#f3e6cc', '#8fbdd4', '#7396b5', '#f2c66d', '#a9cfb2', '#d9a0ad'];
const STONES = ['#d8c7a8', '#c9b79c', '#cfa88a', '#b9bdb5'];

export function isPavement(piece: Piece): boolean {
    const { x, y, z } = piece.bounds.getSize(new Vector3());
    return piece.solid && y <= 0.3 && Math.min(x, z) >= 30 && Math.max(x, z) < 200;
}

export function chooseFinish(piece: Piece, hasStreets: boolean): Finish {
    const { x, y: height, z } = piece.bounds.getSize(new Vector3());
    const [thin, wide] = [Math.min(x, z), Math.max(x, z)];
    const centre = piece.bounds.getCenter(new Vector3()).round();
    const seed = Math.abs(Math.sin(centre.x * 12.9898 + centre.z * 78.233) * 43758.5453) % 1;
    const finish = (style: Style, color: string) => ({
        style,
        color: new Color(color),
        seed,
        solid: piece.solid,
    });
    const oneOf = (colors: string[]) => colors[Math.floor(seed * colors.length)];

    if (!piece.solid)
        return wide > 500 ? finish(Style.Terrain, '#7b9a5c') : finish(Style.Plain, oneOf(STONES));
    if (thin >= 100 && height < thin / 20) {
        if (hasStreets) return finish(Style.Asphalt, '#83848c');
        return thin === wide ? finish(Style.Field, '#7fa85a') : finish(Style.Paving, '#8d9099');
    }
    if (isPavement(piece)) return finish(Style.Paving, '#e0d6c6');
    const isArch = piece.triangleCount === 36 && height > 3 && (thin < 8 || height > 100);
    if (!isArch && thin >= 8 && height >= 4.9) return finish(Style.Facade, oneOf(FACADES));
    if (thin <= 0.35 && wide <= 6) return finish(Style.Plain, '#5b6675');
    const isBeam = height <= 1.5 && thin <= 1.5 && wide >= 4 * thin;
    return finish(Style.Plain, isBeam || isArch ? '#ff8348' : '#e6dfd2');
}
