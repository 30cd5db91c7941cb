// A level is bare triangles. This finds the connected pieces among them.
import { Box3, Triangle, Vector3 } from 'three';

export class Piece {
    readonly bounds = new Box3();
    triangleCount = 0;
    private boxy = true;
    private volume = 0;
    /** The sum of the faces' areas along their normals, which is zero for a closed surface. */
    private readonly opening = new Vector3();

    /** Closed boxes that face outward. Their rectangles can be given windows and edges. */
    get solid(): boolean {
        return this.boxy && this.triangleCount % 12 === 0 && this.volume > 0 && this.opening.length() < 0.1;
    }

    add({ a, b, c }: Triangle): void {
        this.bounds.expandByPoint(a).expandByPoint(b).expandByPoint(c);
        this.triangleCount++;
        if (!(this.boxy &&= isRightTriangle(a, b, c))) return;
        const area = b.clone().sub(a).cross(c.clone().sub(a));
        this.opening.add(area);
        this.volume += area.dot(a) / 6;
    }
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
    for (let i = 0; i < parent.length; i += 3) {
        parent[root(i + 1)] = root(i);
        parent[root(i + 2)] = root(i);
    }

    const byRoot = new Map<number, Piece>();
    const triangle = new Triangle();
    return Array.from({ length: parent.length / 3 }, (_, index) => {
        const piece = byRoot.get(root(3 * index)) ?? new Piece();
        byRoot.set(root(3 * index), piece);
        [triangle.a, triangle.b, triangle.c].forEach((corner, i) =>
            corner.fromArray(corners, 9 * index + 3 * i),
        );
        piece.add(triangle);
        return piece;
    });
}
