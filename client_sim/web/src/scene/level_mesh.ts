// Turns a level's triangles into meshes that carry what surface.glsl needs.
import { BufferAttribute, BufferGeometry, Color, Group, Mesh, Triangle, Vector2, Vector3 } from 'three';
import { SURFACE_HAS_ART, SURFACE_UNHOOKABLE, type Triangles } from '../core/types';
import { findPieces, type Piece } from './pieces';
import { streetMarkings } from './streets';
import { surfaceMaterial } from './surface_material';
import { chooseFinish, isPavement, Style, type Finish } from './surfaces';

// Neighbours in the list are near each other, so a run of them can be culled as one.
const CHUNK_TRIANGLES_MIN = 512;
const CHUNKS_MAX = 256;

const UNHOOKABLE: Finish = { style: Style.Unhookable, color: new Color('#3a3055'), seed: 0, solid: false };
const PLATFORM: Finish = { style: Style.Platform, color: new Color('#ffc43d'), seed: 0, solid: false };

/** A triangle, and its place on the rectangle of which it may be half. */
class Face {
    readonly triangle = new Triangle();
    readonly corners = [this.triangle.a, this.triangle.b, this.triangle.c];
    readonly normal = new Vector3();
    readonly places = this.corners.map(() => new Vector2());
    /** Zero if there is no rectangle. */
    readonly size = new Vector2();
    private readonly across = new Vector3();
    private readonly upward = new Vector3();

    read(source: Triangles, index: number, solid: boolean): this {
        const { corners, places, across, upward } = this;
        corners.forEach((corner, i) => corner.fromArray(source.corners, 9 * index + 3 * i));
        this.findAxes(solid);
        places.forEach((place, i) => place.set(corners[i].dot(across), corners[i].dot(upward)));
        this.size.set(0, 0);
        if (!solid) return this;
        const start = places[0].clone().min(places[1]).min(places[2]);
        for (const place of places) this.size.max(place.sub(start));
        return this;
    }

    /** They come out the same for both halves of a rectangle. */
    private findAxes(solid: boolean): void {
        const { normal, across, triangle } = this;
        const { a, b, c } = triangle;
        triangle.getNormal(normal);
        if (Math.abs(normal.y) < 0.999) {
            across.set(normal.z, 0, -normal.x).normalize();
        } else if (solid) {
            across.subVectors(a.distanceToSquared(b) < a.distanceToSquared(c) ? b : c, a);
            const angle = (Math.atan2(across.z, across.x) + 2 * Math.PI + 1e-4) % (Math.PI / 2);
            across.set(Math.cos(angle), 0, Math.sin(angle));
        } else {
            across.set(1, 0, 0);
        }
        this.upward.crossVectors(normal, across);
    }

    get hasRoomForWindows(): boolean {
        return Math.abs(this.normal.y) < 0.1 && this.size.x >= 8 && this.size.y >= 4.9;
    }
}

const face = new Face();

function buildGeometry(source: Triangles, indices: number[], finishes: Finish[]): BufferGeometry {
    const count = 3 * indices.length;
    const position = new BufferAttribute(new Float32Array(3 * count), 3);
    const normal = new BufferAttribute(new Int8Array(3 * count), 3, true);
    const color = new BufferAttribute(new Uint8Array(3 * count), 3, true);
    const seed = new BufferAttribute(new Float32Array(count), 1);
    const panel = new BufferAttribute(new Float32Array(4 * count), 4);
    indices.forEach((index, i) => {
        const finish = finishes[index];
        face.read(source, index, finish.solid).corners.forEach(({ x, y, z }, corner) => {
            const at = 3 * i + corner;
            position.setXYZ(at, x, y, z);
            normal.setXYZ(at, face.normal.x, face.normal.y, face.normal.z);
            color.setXYZ(at, finish.color.r, finish.color.g, finish.color.b);
            seed.setX(at, finish.seed);
            panel.setXYZW(at, face.places[corner].x, face.places[corner].y, face.size.x, face.size.y);
        });
    });
    const geometry = new BufferGeometry();
    for (const [name, attribute] of Object.entries({ position, normal, color, seed, panel }))
        geometry.setAttribute(name, attribute);
    return geometry;
}

function buildMeshes(source: Triangles, finishOf: (index: number) => Finish): Group {
    const finishes = Array.from(source.surfaces, (surface, i) =>
        surface & SURFACE_UNHOOKABLE ? UNHOOKABLE : finishOf(i),
    );
    const byMaterial = new Map<ReturnType<typeof surfaceMaterial>, number[]>();
    finishes.forEach(({ style, solid }, index) => {
        const blank = style === Style.Facade && !face.read(source, index, solid).hasRoomForWindows;
        const material = surfaceMaterial(blank ? Style.Plain : style, solid);
        const indices = byMaterial.get(material) ?? [];
        if (indices.push(index) === 1) byMaterial.set(material, indices);
    });
    const group = new Group();
    const chunk = Math.max(CHUNK_TRIANGLES_MIN, Math.ceil(finishes.length / CHUNKS_MAX));
    for (const [material, indices] of byMaterial) {
        for (let first = 0; first < indices.length; first += chunk) {
            const mesh = new Mesh(
                buildGeometry(source, indices.slice(first, first + chunk), finishes),
                material,
            );
            mesh.castShadow = mesh.receiveShadow = true;
            group.add(mesh);
        }
    }
    return group;
}

/** Those that the level's art does not stand for. */
export function withoutArt({ corners, surfaces }: Triangles): Triangles {
    const isBare = (index: number) => !(surfaces[index] & SURFACE_HAS_ART);
    return {
        corners: corners.filter((_, i) => isBare(Math.floor(i / 9))),
        surfaces: surfaces.filter((_, i) => isBare(i)),
    };
}

export function buildScenery(source: Triangles): Group {
    const pieceOf = findPieces(source.corners);
    const pavements = [...new Set(pieceOf)].filter(isPavement).map((piece) => piece.bounds);
    const hasStreets = pavements.length >= 4;
    const chosen = new Map<Piece, Finish>();
    const group = buildMeshes(source, (index) => {
        const finish = chosen.get(pieceOf[index]) ?? chooseFinish(pieceOf[index], hasStreets);
        chosen.set(pieceOf[index], finish);
        return finish;
    });
    return hasStreets ? group.add(streetMarkings(pavements)) : group;
}

export function buildPlatform(source: Triangles): Group {
    return buildMeshes(source, () => PLATFORM);
}
