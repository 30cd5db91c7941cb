import { Vector3 } from 'three';
import type { Vec3 } from '../core/types';

const SEGMENTS = 12;

/** A rope's corners, with the last stretch hanging in a curve that is about `slack` longer than its chord. It lies on `floor`. */
export function ropePoints(corners: Vec3[], slack: number, floor = -Infinity): Vec3[] {
    const [from, to] = corners.slice(-2);
    const chord = new Vector3().subVectors(to, from).length();
    // The first term is a shallow parabola's depth, and the second that of a rope folded double.
    const sag = Math.sqrt((3 * chord * slack) / 8 + (slack * slack) / 4);
    const curve = Array.from({ length: SEGMENTS }, (_, i) => {
        const share = (i + 1) / SEGMENTS;
        const point = new Vector3().lerpVectors(from, to, share);
        return point.setY(Math.max(point.y - 4 * sag * share * (1 - share), Math.min(floor, point.y)));
    });
    return [...corners.slice(0, -1), ...curve];
}
