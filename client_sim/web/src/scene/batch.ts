// Many copies of one shape in one draw call, listed afresh each frame.
import { Color, DynamicDrawUsage, Group, InstancedMesh } from 'three';
import type { BufferGeometry, Material, Matrix4 } from 'three';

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
