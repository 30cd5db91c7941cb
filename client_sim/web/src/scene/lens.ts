import { Frustum, MathUtils, Matrix4, PerspectiveCamera, Sphere, Vector3 } from 'three';
import type { Vec3 } from '../core/types';
import type { Camera } from '../messages';

export const FIELD_OF_VIEW = { still: 66, rushing: 86, cockpit: 70 };

const FAR = 30000;
/** Radians. Anything smaller is less than a pixel or two. */
const ANGLE_MIN = 0.003;
/** Metres. What is just out of view may still cast a shadow into it. */
const SHADOW_MARGIN = 4;

export function isOnFoot({ view }: Camera): boolean {
    return view === 'behind' || view === 'eyes';
}

/** The camera, whose view widens with speed. */
export class Lens extends PerspectiveCamera {
    private readonly frustum = new Frustum();
    private readonly sphere = new Sphere();

    constructor() {
        super(FIELD_OF_VIEW.still, 1, 0.2, FAR);
    }

    place(camera: Camera, seconds: number): void {
        const { position, rotation, velocity, view } = camera;
        const rush = MathUtils.smoothstep(
            new Vector3().copy(velocity).length(),
            8,
            isOnFoot(camera) ? 45 : 220,
        );
        const wanted = MathUtils.lerp(FIELD_OF_VIEW.still, FIELD_OF_VIEW.rushing, rush);
        this.fov = view === 'cockpit' ? FIELD_OF_VIEW.cockpit : MathUtils.damp(this.fov, wanted, 4, seconds);
        this.near = isOnFoot(camera) ? 0.15 : 0.8;
        // Held upright, a phone would otherwise see through a slit.
        this.zoom = Math.min(Math.sqrt(this.aspect), 1);
        this.position.copy(position);
        this.quaternion.copy(rotation);
        this.updateProjectionMatrix();
        this.updateMatrixWorld();
        this.frustum.setFromProjectionMatrix(
            new Matrix4().multiplyMatrices(this.projectionMatrix, this.matrixWorldInverse),
        );
    }

    /** Whether a ball there is worth drawing. */
    sees(centre: Vec3, radius: number): boolean {
        this.sphere.center.copy(centre);
        this.sphere.radius = radius + SHADOW_MARGIN;
        return (
            radius > ANGLE_MIN * this.position.distanceTo(centre) &&
            this.frustum.intersectsSphere(this.sphere)
        );
    }

    /** In CSS pixels, or undefined for a point that is out of view. */
    onScreen(point: Vec3): { x: number; y: number } | undefined {
        const { x, y, z } = new Vector3().copy(point).project(this);
        if (Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1) return undefined;
        return { x: ((1 + x) * innerWidth) / 2, y: ((1 - y) * innerHeight) / 2 };
    }

    /** Clockwise from the right, in radians: the way to turn toward a point. */
    bearingOf(point: Vec3): number {
        const { x, y } = new Vector3().copy(point).applyMatrix4(this.matrixWorldInverse);
        return Math.atan2(-y, x);
    }
}
