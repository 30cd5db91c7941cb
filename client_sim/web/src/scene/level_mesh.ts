// Turns a level's triangles into meshes that carry what surface.glsl needs.
import { BufferAttribute, BufferGeometry, Color, Group, Mesh, Triangle, Vector3 } from 'three';
import type { Material } from 'three';
import { SURFACE_UNHOOKABLE, type Triangles } from '../core/types';
import { streetMarkings } from './streets';
import { chooseFinish, findPieces, isPavement, Style, type Finish } from './surfaces';

// Neighbours in the list are near each other, so a run of them can be culled as one.
const CHUNK_TRIANGLES_MIN = 1024;
const CHUNKS_MAX = 256;

const UNHOOKABLE: Finish = { style: Style.Unhookable, color: new Color('#2b2440'), seed: 0 };
const PLATFORM: Finish = { style: Style.Platform, color: new Color('#ffc43d'), seed: 0 };

const triangle = new Triangle();
const [normal, across, upward] = [new Vector3(), new Vector3(), new Vector3()];

/** Axes in the triangle's plane, the same for both halves of a rectangle. */
function findAxes(boxy: boolean): void {
    triangle.getNormal(normal);
    if (Math.abs(normal.y) < 0.999) {
        across.set(normal.z, 0, -normal.x).normalize();
    } else if (boxy) {
        const { a, b, c } = triangle;
        across.subVectors(a.distanceToSquared(b) < a.distanceToSquared(c) ? b : c, a);
        const angle = (Math.atan2(across.z, across.x) + 2 * Math.PI + 1e-4) % (Math.PI / 2);
        across.set(Math.cos(angle), 0, Math.sin(angle));
    } else {
        across.set(1, 0, 0);
    }
    upward.crossVectors(normal, across);
}

/** For each corner: its place on the rectangle, and the rectangle's size, which is 0 if there is none. */
function writePanel(panels: Float32Array, at: number, boxy: boolean): void {
    [across, upward].forEach((axis, i) => {
        const along = [triangle.a.dot(axis), triangle.b.dot(axis), triangle.c.dot(axis)];
        const start = boxy ? Math.min(...along) : 0;
        for (let corner = 0; corner < 3; corner++) {
            panels[at + 4 * corner + i] = along[corner] - start;
            panels[at + 4 * corner + i + 2] = boxy ? Math.max(...along) - start : 0;
        }
    });
}

type Describe = (triangle: number) => { finish: Finish; boxy: boolean };

function buildMesh(source: Triangles, first: number, end: number, describe: Describe, material: Material) {
    const positions = source.corners.subarray(9 * first, 9 * end);
    const count = positions.length / 3;
    const normals = new BufferAttribute(new Int8Array(3 * count), 3, true);
    const colors = new BufferAttribute(new Uint8Array(3 * count), 3, true);
    const finishes = new BufferAttribute(new Uint8Array(2 * count), 2);
    const panels = new Float32Array(4 * count);
    const geometry = new BufferGeometry().setAttribute('position', new BufferAttribute(positions, 3));
    for (let i = 0; i < count; i += 3) {
        const { finish, boxy } = describe(first + i / 3);
        const { style, color, seed } =
            source.surfaces[first + i / 3] & SURFACE_UNHOOKABLE ? UNHOOKABLE : finish;
        triangle.setFromAttributeAndIndices(geometry.attributes.position, i, i + 1, i + 2);
        findAxes(boxy);
        writePanel(panels, 4 * i, boxy);
        for (let corner = i; corner < i + 3; corner++) {
            normals.setXYZ(corner, normal.x, normal.y, normal.z);
            colors.setXYZ(corner, color.r, color.g, color.b);
            finishes.setXY(corner, style, 255 * seed);
        }
    }
    geometry.setAttribute('normal', normals).setAttribute('color', colors);
    geometry.setAttribute('finish', finishes).setAttribute('panel', new BufferAttribute(panels, 4));
    const mesh = new Mesh(geometry, material);
    mesh.castShadow = mesh.receiveShadow = true;
    return mesh;
}

export function buildScenery(source: Triangles, material: Material): Group {
    const pieceOf = findPieces(source.corners);
    const pavements = [...new Set(pieceOf)].filter(isPavement).map((piece) => piece.bounds);
    const hasStreets = pavements.length >= 4;
    const describe: Describe = (index) => {
        const piece = pieceOf[index];
        return { finish: (piece.finish ??= chooseFinish(piece, hasStreets)), boxy: piece.boxy };
    };

    const group = new Group();
    const chunk = Math.max(CHUNK_TRIANGLES_MIN, Math.ceil(pieceOf.length / CHUNKS_MAX));
    for (let first = 0; first < pieceOf.length; first += chunk)
        group.add(buildMesh(source, first, first + chunk, describe, material));
    if (hasStreets) group.add(streetMarkings(pavements));
    return group;
}

export function buildPlatform(source: Triangles, material: Material): Mesh {
    return buildMesh(source, 0, source.surfaces.length, () => ({ finish: PLATFORM, boxy: false }), material);
}
