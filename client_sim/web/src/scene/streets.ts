// Paints a centre line and crossings wherever two pavements face each other across a street.
import { BufferGeometry, Float32BufferAttribute, Mesh, MeshLambertMaterial, DoubleSide } from 'three';
import type { Box3 } from 'three';

const STREET_WIDTH = { min: 8, max: 30 };
const PAVEMENTS_MAX = 1024;

const paint = new MeshLambertMaterial({
    color: '#e8e4d8',
    side: DoubleSide,
    polygonOffset: true,
    polygonOffsetFactor: -1,
    polygonOffsetUnits: -2,
});

function paintStreet(corners: number[], near: Box3, far: Box3, across: 'x' | 'z'): void {
    const along = across === 'x' ? 'z' : 'x';
    const [left, right] = [near.max[across], far.min[across]];
    const [start, end] = [
        Math.max(near.min[along], far.min[along]),
        Math.min(near.max[along], far.max[along]),
    ];
    if (right - left < STREET_WIDTH.min || right - left > STREET_WIDTH.max || end - start < 20) return;

    const stripe = (u: number, v: number, width: number, length: number) => {
        for (const corner of [0, 1, 2, 2, 1, 3]) {
            const [a, b] = [u + ((corner & 1) - 0.5) * width, v + ((corner >> 1) - 0.5) * length];
            corners.push(across === 'x' ? a : b, near.min.y + 0.005, across === 'x' ? b : a);
        }
    };
    for (let v = start + 8; v <= end - 8; v += 6) stripe((left + right) / 2, v, 0.25, 3);
    for (let u = left + 1.5; u <= right - 1.4; u += 1.5)
        for (const v of [start + 2, end - 2]) stripe(u, v, 0.7, 3);
}

export function streetMarkings(allPavements: Box3[]): Mesh {
    const pavements = allPavements.slice(0, PAVEMENTS_MAX);
    const corners: number[] = [];
    for (const near of pavements)
        for (const far of pavements)
            for (const axis of ['x', 'z'] as const) paintStreet(corners, near, far, axis);
    const geometry = new BufferGeometry().setAttribute('position', new Float32BufferAttribute(corners, 3));
    geometry.computeVertexNormals();
    const mesh = new Mesh(geometry, paint);
    mesh.receiveShadow = true;
    return mesh;
}
