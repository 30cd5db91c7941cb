import { Frustum, MathUtils, Matrix4, PerspectiveCamera, Sphere, Vector3 } from 'three';
import type { Vec3 } from '../core/types';
import type { Camera } from '../messages';

export const FIELD_OF_VIEW = { still: 66, rushing: 86, cockpit: 70 };

const FAR = 30000;
/** Radians. Anything smaller is less than a pixel or two. */
const ANGLE_MIN = 0.003;
/** Metres. What is just out of view may still cast a shadow into it. */
const SHADOW_MARGIN = 4;

/** The camera, whose view widens with speed. */
export class Lens extends PerspectiveCamera {
    private readonly frustum = new Frustum();
    private readonly sphere = new Sphere();

    constructor() {
        super(FIELD_OF_VIEW.still, 1, 0.2, FAR);
    }

    place({ position, rotation, velocity, view }: Camera, seconds: number): void {
        const rush = MathUtils.smoothstep(
            new Vector3().copy(velocity).length(),
            8,
            view === 'behind' ? 45 : 220,
        );
        const wanted = MathUtils.lerp(FIELD_OF_VIEW.still, FIELD_OF_VIEW.rushing, rush);
        this.fov = view === 'cockpit' ? FIELD_OF_VIEW.cockpit : MathUtils.damp(this.fov, wanted, 4, seconds);
        this.near = view === 'behind' ? 0.2 : 0.8;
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
}
