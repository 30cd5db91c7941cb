// Volumes have no geometry of their own, so each is a glow that rises from its foot.
import {
    BoxGeometry,
    BufferAttribute,
    Color,
    ConeGeometry,
    DoubleSide,
    Group,
    Matrix4,
    MeshBasicMaterial,
    Quaternion,
    Vector3,
} from 'three';
import { VolumeKind, type Volume } from '../core/types';
import { Batch } from './batch';

const COLORS: Partial<Record<VolumeKind, Color>> = {
    [VolumeKind.Checkpoint]: new Color('#35c8ff'),
    [VolumeKind.KillZone]: new Color('#ff2e2e'),
    [VolumeKind.JumpPad]: new Color('#3dff8f'),
};
const OTHER = new Color('#fff3c4');
const UP = new Vector3(0, 1, 0);

/** The four walls of a cube of side 2, fading upward. */
function curtain(): BoxGeometry {
    const box = new BoxGeometry(2, 2, 2, 1, 2, 1);
    const { position, normal } = box.attributes;
    const colors = new BufferAttribute(new Float32Array(4 * position.count), 4);
    for (let i = 0; i < position.count; i++) {
        const opacity = normal.getY(i) === 0 ? 0.1 * (1 - position.getY(i)) ** 2 : 0;
        colors.setXYZW(i, 1, 1, 1, opacity);
    }
    return box.setAttribute('color', colors);
}

export class Volumes extends Group {
    private readonly sheer = {
        transparent: true,
        depthWrite: false,
        side: DoubleSide,
        forceSinglePass: true,
    };
    private readonly glows = new Batch(
        curtain(),
        new MeshBasicMaterial({ ...this.sheer, vertexColors: true }),
        false,
    );
    private readonly arrows = new Batch(
        new ConeGeometry(0.5, 0.6, 4, 1, true),
        new MeshBasicMaterial({ ...this.sheer, opacity: 0.7 }),
        false,
    );

    constructor() {
        super();
        this.add(this.glows, this.arrows);
    }

    show(volumes: Volume[]): void {
        this.glows.begin();
        this.arrows.begin();
        for (const { kind, position, rotation, halfSize, velocity } of volumes) {
            const [centre, color] = [new Vector3().copy(position), COLORS[kind] ?? OTHER];
            this.glows.put(
                new Matrix4().compose(centre, new Quaternion().copy(rotation), new Vector3().copy(halfSize)),
                color,
            );
            if (kind !== VolumeKind.JumpPad) continue;
            const launch = new Vector3().copy(velocity).normalize();
            const arrow = new Matrix4().makeRotationFromQuaternion(
                new Quaternion().setFromUnitVectors(UP, launch),
            );
            for (let i = 0; i < 3; i++)
                this.arrows.put(arrow.setPosition(centre.addScaledVector(launch, 0.8)), color);
        }
    }
}
