// Crates, aircraft, boomerangs, and a game's things and shots.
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
import type { Art } from '../art/art';
import { Model } from '../art/model';
import { BODY_CARRIED, BODY_HIDDEN, BODY_RESTING, BODY_SOLID, Kind, type Body } from '../core/types';
import type { Frame } from '../messages';
import { playerColor, thingColor } from '../palette';
import type { Readings } from '../readings';
import { Batch } from './batch';
import { Figures, type Figure } from './figures';
import type { Lens } from './lens';
import type { LevelArt } from './level_art';
import { aircraft, boomerangBlade, crate, vivid } from './models';

const PARKED = new Color('#f2703a');
/** A glTF model faces +Z, and a body -Z. */
const ABOUT_TURN = Math.PI;
/** A shot's model may be much larger than its ball. */
const SHOT_RADIUS = 1;

export function bodyMatrix(body: Body): Matrix4 {
    return new Matrix4()
        .makeRotationFromQuaternion(new Quaternion().copy(body.rotation))
        .setPosition(body.position.x, body.position.y, body.position.z);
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

    private readonly figures = new Figures();

    constructor(
        private readonly lens: Lens,
        private readonly art: Art,
        private readonly readings: Readings,
    ) {
        super();
        this.add(...this.batches, this.figures);
    }

    update(frame: Frame, seconds: number, level: LevelArt | undefined): void {
        const bladeCount = frame.tuning.boomerangBlades;
        for (const batch of this.batches) batch.begin();
        for (const body of frame.bodies) {
            const radius =
                body.kind === Kind.Bullet ? SHOT_RADIUS : new Vector3().copy(body.halfSize).length();
            if (!this.lens.sees(body.position, radius)) continue;
            if (body.kind === Kind.Crate) {
                this.crates.put(bodyMatrix(body).scale(new Vector3().copy(body.halfSize).multiplyScalar(2)));
            } else if (body.kind === Kind.Thing && !(body.flags & BODY_HIDDEN)) {
                const isOverhead =
                    frame.camera.view === 'eyes' &&
                    body.flags & BODY_CARRIED &&
                    body.owner === frame.subject?.id;
                if (!isOverhead) this.drawThing(body, frame.time, seconds, level);
            } else if (body.kind === Kind.Bullet) {
                this.drawShot(body, seconds);
            } else if (body.kind === Kind.Aircraft && body.id !== frame.camera.inside) {
                this.drawAircraft(body);
            } else if (body.kind === Kind.Boomerang) {
                const turn = new Matrix4().makeRotationY((2 * Math.PI) / bladeCount);
                const blade = bodyMatrix(body);
                for (let i = 0; i < bladeCount; i++)
                    this.blades.put(blade.multiply(turn), playerColor(body.owner));
            }
        }
        this.figures.sweep();
    }

    private drawThing(body: Body, time: number, seconds: number, level: LevelArt | undefined): void {
        const color = thingColor(body.sort, this.readings.field(body.id, `${body.sort}.team`).at(0));
        const figure = this.modelledThing(body) ?? (level && this.placedThing(body, level));
        if (figure) {
            figure.position.copy(body.position);
            figure.quaternion.copy(body.rotation);
            figure.tint(color);
            figure.loop(this.art.get(`thing.${body.sort}.model`, Model)?.clips.at(0), seconds);
            return;
        }
        const solid = body.flags & BODY_SOLID;
        const matrix = bodyMatrix(body).multiply(new Matrix4().makeRotationY(solid ? 0 : 1.5 * time));
        (solid ? this.blocks : this.gems).put(matrix.scale(new Vector3().copy(body.halfSize)), color);
    }

    private modelledThing({ id, sort, halfSize }: Body): Figure | undefined {
        const model = this.art.get(`thing.${sort}.model`, Model);
        if (!model) return undefined;
        const figure = this.figures.take(id, model);
        const room = new Vector3()
            .copy(halfSize)
            .multiplyScalar(2)
            .divide(model.bounds.getSize(new Vector3()));
        const declared = this.art.looks.number(`thing.${sort}.scale`);
        const scale = declared ?? Math.min(room.x, room.y, room.z);
        const { x, z } = declared === undefined ? model.bounds.getCenter(new Vector3()) : new Vector3();
        figure.content.rotation.y = ABOUT_TURN;
        figure.content.scale.setScalar(scale);
        figure.content.position.set(x * scale, -halfSize.y - model.bounds.min.y * scale, z * scale);
        return figure;
    }

    /** One that a mode has made looks like the first of its kind in the level. */
    private placedThing({ id, sort }: Body, { things }: LevelArt): Figure | undefined {
        const drawn =
            things.get(this.readings.field(id, 'placement').at(0) ?? 0) ??
            [...things.values()].find((each) => each.sort === sort);
        return drawn && this.figures.take(id, drawn.model, drawn.part);
    }

    private drawShot(body: Body, seconds: number): void {
        const model = this.art.get(`weapon.${body.sort}.shot_model`, Model);
        if (!model) return;
        const figure = this.figures.take(body.id, model);
        const ahead = new Vector3().copy(body.velocity);
        figure.position.copy(body.position);
        if (ahead.lengthSq() > 0) figure.lookAt(ahead.add(body.position));
        figure.tint(playerColor(body.owner));
        figure.loop(model.clips.at(0), seconds);
    }

    private drawAircraft(body: Body): void {
        const matrix = bodyMatrix(body);
        const parked = body.flags & BODY_RESTING;
        this.hulls.put(matrix);
        this.liveries.put(matrix, parked ? PARKED : playerColor(body.owner));
        if (parked) this.wheels.put(matrix);
    }
}
