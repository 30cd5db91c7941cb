// Crates, aircraft, boomerangs and a game's things.
import {
    BoxGeometry,
    Color,
    Group,
    Matrix4,
    MeshBasicMaterial,
    MeshLambertMaterial,
    MeshPhongMaterial,
    OctahedronGeometry,
    Quaternion,
    Vector3,
} from 'three';
import { BODY_HIDDEN, BODY_RESTING, BODY_SOLID, Kind, type Body } from '../core/types';
import type { Frame } from '../messages';
import { playerColor } from '../palette';
import { Batch } from './batch';
import type { Lens } from './lens';
import { aircraft, boomerangBlade, crate, vivid } from './models';

const PARKED = new Color('#f2703a');

export function bodyMatrix(body: Body): Matrix4 {
    return new Matrix4()
        .makeRotationFromQuaternion(new Quaternion().copy(body.rotation))
        .setPosition(body.position.x, body.position.y, body.position.z);
}

/** Each kind of thing has a hue of its own. */
function sortColor(sort: string): Color {
    let hue = 0;
    for (let i = 0; i < sort.length; i++) hue = (31 * hue + sort.charCodeAt(i)) % 359;
    return new Color().setHSL(hue / 359, 0.85, 0.55);
}

export class Props extends Group {
    private readonly paint = new MeshPhongMaterial({
        vertexColors: true,
        shininess: 60,
        specular: '#555555',
    });
    private readonly crates = new Batch(crate, vivid(new MeshLambertMaterial({ vertexColors: true })));
    private readonly hulls = new Batch(aircraft.hull, this.paint);
    private readonly liveries = new Batch(aircraft.livery, this.paint);
    private readonly wheels = new Batch(aircraft.wheels, this.paint);
    private readonly blades = new Batch(boomerangBlade, new MeshBasicMaterial({ vertexColors: true }));
    private readonly plain = vivid(new MeshLambertMaterial({ flatShading: true }));
    private readonly blocks = new Batch(new BoxGeometry(2, 2, 2), this.plain);
    private readonly gems = new Batch(new OctahedronGeometry(1), this.plain);
    private readonly batches = [
        this.blocks,
        this.gems,
        this.crates,
        this.hulls,
        this.liveries,
        this.wheels,
        this.blades,
    ];

    constructor(private readonly lens: Lens) {
        super();
        this.add(...this.batches);
    }

    update(frame: Frame): void {
        const bladeCount = frame.tuning.boomerangBlades;
        for (const batch of this.batches) batch.begin();
        for (const body of frame.bodies) {
            if (!this.lens.sees(body.position, new Vector3().copy(body.halfSize).length())) continue;
            if (body.kind === Kind.Crate) {
                this.crates.put(bodyMatrix(body).scale(new Vector3().copy(body.halfSize).multiplyScalar(2)));
            } else if (body.kind === Kind.Thing && !(body.flags & BODY_HIDDEN)) {
                this.drawThing(body, frame.time);
            } else if (body.kind === Kind.Aircraft && body.id !== frame.camera.inside) {
                this.drawAircraft(body);
            } else if (body.kind === Kind.Boomerang) {
                const turn = new Matrix4().makeRotationY((2 * Math.PI) / bladeCount);
                const blade = bodyMatrix(body);
                for (let i = 0; i < bladeCount; i++)
                    this.blades.put(blade.multiply(turn), playerColor(body.owner));
            }
        }
    }

    private drawThing(body: Body, time: number): void {
        const solid = body.flags & BODY_SOLID;
        const matrix = bodyMatrix(body).multiply(new Matrix4().makeRotationY(solid ? 0 : 1.5 * time));
        (solid ? this.blocks : this.gems).put(
            matrix.scale(new Vector3().copy(body.halfSize)),
            sortColor(body.sort),
        );
    }

    private drawAircraft(body: Body): void {
        const matrix = bodyMatrix(body);
        const parked = body.flags & BODY_RESTING;
        this.hulls.put(matrix);
        this.liveries.put(matrix, parked ? PARKED : playerColor(body.owner));
        if (parked) this.wheels.put(matrix);
    }
}
