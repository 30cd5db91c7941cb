// Many copies of one shape in one draw call, listed afresh each frame.
import {
    Color,
    DynamicDrawUsage,
    Group,
    InstancedMesh,
    Matrix4,
    Quaternion,
    Vector3,
    CylinderGeometry,
} from 'three';
import type { BufferGeometry, Material } from 'three';
import type { Vec3 } from '../core/types';

const WHITE = new Color('white');

export class Batch extends Group {
    private mesh: InstancedMesh;

    constructor(
        private readonly geometry: BufferGeometry,
        private readonly material: Material,
        private readonly shadowed = true,
    ) {
        super();
        this.mesh = this.allocate(64);
    }

    private allocate(capacity: number): InstancedMesh {
        const mesh = new InstancedMesh(this.geometry, this.material, capacity);
        mesh.instanceMatrix.setUsage(DynamicDrawUsage);
        mesh.setColorAt(0, WHITE);
        mesh.count = 0;
        mesh.frustumCulled = false;
        mesh.castShadow = mesh.receiveShadow = this.shadowed;
        this.add(mesh);
        return mesh;
    }

    private grow(): void {
        const old = this.mesh;
        this.mesh = this.allocate(2 * old.count);
        this.mesh.instanceMatrix.set(old.instanceMatrix.array);
        this.mesh.instanceColor?.set(old.instanceColor?.array ?? []);
        this.mesh.count = old.count;
        old.removeFromParent().dispose();
    }

    begin(): void {
        this.mesh.count = 0;
        this.mesh.instanceMatrix.needsUpdate = true;
        if (this.mesh.instanceColor) this.mesh.instanceColor.needsUpdate = true;
    }

    put(matrix: Matrix4, color = WHITE): void {
        if (this.mesh.count === this.mesh.instanceMatrix.count) this.grow();
        this.mesh.setMatrixAt(this.mesh.count, matrix);
        this.mesh.setColorAt(this.mesh.count++, color);
    }
}

const UP = new Vector3(0, 1, 0);
const [middle, along, scale] = [new Vector3(), new Vector3(), new Vector3()];
const [turn, matrix] = [new Quaternion(), new Matrix4()];

/** Straight lines with a thickness, which stay visible far away. */
export class Strokes extends Batch {
    /** Radians: about a pixel across. */
    private static readonly ANGLE_MIN = 0.0009;

    constructor(
        material: Material,
        private readonly eye: Vector3,
    ) {
        super(new CylinderGeometry(1, 1, 1, 4, 1, true), material, false);
    }

    line(from: Vec3, to: Vec3, radius: number, color: Color): void {
        const length = along.subVectors(to, from).length();
        if (length < 1e-4) return;
        middle.lerpVectors(from, to, 0.5);
        const shown = Math.max(radius, Strokes.ANGLE_MIN * middle.distanceTo(this.eye));
        turn.setFromUnitVectors(UP, along.divideScalar(length));
        this.put(matrix.compose(middle, turn, scale.set(shown, length, shown)), color);
    }
}
