// Lines with a width, as strips that face the camera, listed afresh each frame.
import {
    BufferAttribute,
    DoubleSide,
    DynamicDrawUsage,
    Mesh,
    MeshBasicMaterial,
    Vector3,
    BufferGeometry,
} from 'three';
import type { Color, MeshBasicMaterialParameters } from 'three';
import type { Vec3 } from '../core/types';

export interface Knot {
    at: Vec3;
    radius: number;
    opacity?: number;
}

const CORNERS_MAX = 6 * 8192;
/** Radians. A far line stays about a pixel wide. */
const ANGLE_MIN = 0.0012;

export class Strokes extends Mesh {
    private readonly positions = new BufferAttribute(new Float32Array(3 * CORNERS_MAX), 3).setUsage(
        DynamicDrawUsage,
    );
    private readonly colors = new BufferAttribute(new Float32Array(4 * CORNERS_MAX), 4).setUsage(
        DynamicDrawUsage,
    );

    constructor(
        private readonly eye: Vector3,
        look: MeshBasicMaterialParameters = {},
    ) {
        const sheer = {
            vertexColors: true,
            transparent: true,
            depthWrite: false,
            side: DoubleSide,
            forceSinglePass: true,
        };
        super(new BufferGeometry(), new MeshBasicMaterial({ ...sheer, ...look }));
        this.geometry.setAttribute('position', this.positions).setAttribute('color', this.colors);
        this.frustumCulled = false;
    }

    /** Replaces all the lines with those that `draw` adds. */
    redraw(draw: () => void): void {
        this.geometry.drawRange.count = 0;
        draw();
        for (const attribute of [this.positions, this.colors]) {
            attribute.clearUpdateRanges();
            attribute.addUpdateRange(0, attribute.itemSize * (this.geometry.drawRange.count || 1));
            attribute.needsUpdate = true;
        }
    }

    line(color: Color, ...knots: Knot[]): void {
        const range = this.geometry.drawRange;
        const sides = knots.map(({ at, radius }, i) => {
            const along = new Vector3().subVectors(
                (knots[i + 1] ?? knots[i]).at,
                knots[Math.max(i - 1, 0)].at,
            );
            const sight = new Vector3().subVectors(at, this.eye);
            return along.cross(sight).setLength(Math.max(radius, ANGLE_MIN * sight.length()));
        });
        for (let i = 1; i < knots.length && range.count < CORNERS_MAX; i++) {
            for (const corner of [0, 1, 2, 2, 1, 3]) {
                const [knot, sign] = [i - (corner >> 1), corner & 1 ? 1 : -1];
                const [{ at, opacity = 1 }, side] = [knots[knot], sides[knot]];
                this.positions.setXYZ(
                    range.count,
                    at.x + sign * side.x,
                    at.y + sign * side.y,
                    at.z + sign * side.z,
                );
                this.colors.setXYZW(range.count++, color.r, color.g, color.b, opacity);
            }
        }
    }
}
