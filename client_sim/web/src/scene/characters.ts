// Players, posed from what they are doing, with their ropes and weapons.
import {
    Color,
    Euler,
    Group,
    MathUtils,
    Matrix4,
    MeshBasicMaterial,
    MeshLambertMaterial,
    Quaternion,
    Vector3,
} from 'three';
import type { Art } from '../art/art';
import { Model } from '../art/model';
import { BODY_HIDDEN, type Rope, type Vec3 } from '../core/types';
import type { Frame, Player } from '../messages';
import { playerColor } from '../palette';
import { ropePoints } from './rope_curve';
import { Batch } from './batch';
import { Costumes } from './costumes';
import { Figures } from './figures';
import type { Lens } from './lens';
import { Strokes } from './strokes';
import { character, shade, vivid } from './models';

const UP = new Vector3(0, 1, 0);
const DOWN = new Vector3(0, -1, 0);
const ONE = new Vector3(1, 1, 1);
/** The half size of the box that the model fills. */
const MODEL_SIZE = new Vector3(0.4, 0.9, 0.4);
const ROPE = new Color('#1d2230');
const STRIDE_METRES = 3.4;
const ARM_LENGTH = 0.56;
/** From the camera. Nearer, a body would fill the view, and farther, limbs cannot be made out. */
const RANGE = { min: 1.5, limbs: 110 };
/** The first hand is the right one. */
const SIDES = [1, -1];
/** How long a player goes on facing their aim after a shot. */
const AIMING_SECONDS = 1;
/** Where the hands are in a first-person view, from the eye. */
const HAND_IN_VIEW = new Vector3(0.24, -0.26, -0.45);

interface Motion {
    lean: Quaternion;
    stride: number;
    /** How much it is running, and how much it is in the air, from 0 to 1. */
    running: number;
    airborne: number;
    /** From where they are going to where they aim, in degrees. */
    twist: number;
    aimsUntil: number;
    seen: number;
}

function joint(parent: Matrix4, at: Vector3, turn: Quaternion): Matrix4 {
    return new Matrix4().compose(at, turn, ONE).premultiply(parent);
}

function bend(forward: number, outward = 0): Quaternion {
    return new Quaternion().setFromEuler(new Euler(forward, 0, outward));
}

function aimOf({ yaw, pitch }: Player): Quaternion {
    return new Quaternion().setFromEuler(
        new Euler(MathUtils.degToRad(pitch), MathUtils.degToRad(yaw), 0, 'YXZ'),
    );
}

/** Where the rope leads from its holder. */
function nearestBend(rope: Rope): Vec3 {
    return rope.points[rope.pointCount - 2];
}

export class Characters extends Group {
    private readonly material = vivid(new MeshLambertMaterial({ vertexColors: true }));
    private readonly suits = new Batch(character.suit, this.material);
    private readonly gear = new Batch(character.gear, this.material);
    private readonly arms = new Batch(character.arm, this.material);
    private readonly thighs = new Batch(character.thigh, this.material);
    private readonly shins = new Batch(character.shin, this.material);
    /** Where no sun reaches, this is what sets a player on the ground. */
    private readonly shades = new Batch(
        shade,
        new MeshBasicMaterial({ vertexColors: true, transparent: true, depthWrite: false }),
        false,
    );
    private readonly ropes: Strokes;
    private readonly batches: Batch[];
    private readonly motions = new Map<number, Motion>();

    private readonly costumes: Costumes;
    private readonly weapons = new Figures();

    constructor(
        private readonly lens: Lens,
        private readonly art: Art,
    ) {
        super();
        this.ropes = new Strokes(lens.position);
        this.costumes = new Costumes(art);
        this.batches = [this.suits, this.gear, this.arms, this.thighs, this.shins, this.shades];
        this.add(...this.batches, this.ropes, this.costumes, this.weapons);
    }

    update(frame: Frame, seconds: number): void {
        for (const batch of this.batches) batch.begin();
        this.ropes.redraw(() => {
            for (const player of frame.players) {
                if (player.flags & BODY_HIDDEN) continue;
                const cues = frame.events
                    .filter(({ type, player: id }) => type === 'cue' && id === player.id)
                    .map(({ name }) => name);
                const motion = this.motions.get(player.id) ?? {
                    lean: new Quaternion(),
                    stride: 0,
                    running: 0,
                    airborne: 0,
                    twist: 0,
                    aimsUntil: 0,
                    seen: 0,
                };
                motion.seen = frame.time;
                this.motions.set(player.id, motion);
                this.turn(player, motion, cues, seconds);
                this.animate(player, motion, seconds);
                const isViewer = frame.camera.view === 'eyes' && player.id === frame.subject?.id;
                const hands = isViewer ? this.handsInView() : this.draw(player, motion, cues, seconds);
                for (const [hand, rope] of player.ropes.entries())
                    if (rope) this.drawRope(player, rope, hands[hand]);
                this.drawWeapon(player, hands[0], isViewer ? this.lens.quaternion : aimOf(player));
            }
        });
        this.costumes.sweep();
        this.weapons.sweep();
        for (const [id, motion] of this.motions) if (motion.seen !== frame.time) this.motions.delete(id);
    }

    private weaponOf({ weapon }: Player): Model | undefined {
        return this.art.get(`weapon.${weapon}.model`, Model);
    }

    /** A body faces the way that it moves, but turns at once to shoot. */
    private turn(player: Player, motion: Motion, cues: string[], seconds: number): void {
        if (cues.includes('shot') || cues.includes('throw') || this.weaponOf(player))
            motion.aimsUntil = motion.seen + AIMING_SECONDS;
        const toAim = MathUtils.euclideanModulo(player.yaw - player.facing + 180, 360) - 180;
        motion.twist = motion.aimsUntil > motion.seen ? toAim : MathUtils.damp(motion.twist, 0, 8, seconds);
    }

    private animate(player: Player, motion: Motion, seconds: number): void {
        const pace = Math.hypot(player.gait.x, player.gait.z);
        motion.stride += (2 * Math.PI * Math.min(pace, 9) * seconds) / STRIDE_METRES;
        motion.running = MathUtils.damp(
            motion.running,
            player.grounded ? Math.min(pace / 5, 1) : 0,
            12,
            seconds,
        );
        motion.airborne = MathUtils.damp(motion.airborne, player.grounded ? 0 : 1, 10, seconds);

        // It hangs along a taut rope, and otherwise leans into its movement.
        const up = new Vector3(player.gait.x, 0, player.gait.z)
            .multiplyScalar(0.028)
            .clampLength(0, 0.9)
            .add(UP);
        for (const rope of player.ropes)
            if (rope && rope.slack < 0.5 && !player.grounded)
                up.add(new Vector3().subVectors(nearestBend(rope), player.position).setLength(3));
        motion.lean.slerp(
            new Quaternion().setFromUnitVectors(UP, up.normalize()),
            1 - Math.exp(-9 * seconds),
        );
    }

    private handsInView(): Vector3[] {
        return SIDES.map((side) =>
            HAND_IN_VIEW.clone()
                .setX(side * HAND_IN_VIEW.x)
                .applyMatrix4(this.lens.matrixWorld),
        );
    }

    /** Returns where the hands are. */
    private draw(player: Player, motion: Motion, cues: string[], seconds: number): Vector3[] {
        const position = new Vector3().copy(player.position);
        const turn = new Quaternion()
            .setFromAxisAngle(UP, MathUtils.degToRad(player.facing + motion.twist))
            .premultiply(motion.lean);
        const scale = new Vector3().copy(player.halfSize).divide(MODEL_SIZE);
        const body = new Matrix4().compose(position, turn, scale);
        const range = position.distanceTo(this.lens.position);
        const shown = range > RANGE.min && this.lens.sees(position, player.halfSize.y);
        if (shown && player.grounded) this.shades.put(new Matrix4().setPosition(position).scale(scale));
        const arms = SIDES.map((side, hand) =>
            joint(body, new Vector3(0.28 * side, 0.46, 0), this.reach(player, motion, hand, turn)),
        );
        const hands = arms.map((arm) => new Vector3(0, -ARM_LENGTH, 0).applyMatrix4(arm));
        if (!shown) return hands;
        const worn = this.costumes.wear(player, body, cues, seconds);
        if (worn) return [worn.hand ?? hands[0], hands[1]];

        const color = playerColor(player.id);
        this.suits.put(body, color);
        this.gear.put(body);
        if (range > RANGE.limbs) return hands;
        SIDES.forEach((side, hand) => {
            const swing = side * Math.sin(motion.stride) * motion.running;
            const thigh = joint(
                body,
                new Vector3(0.11 * side, -0.02, 0),
                bend(0.9 * swing + (0.35 + 0.45 * side) * motion.airborne, 0.06 * side),
            );
            const knee =
                motion.running * (0.7 + 0.6 * side * Math.cos(motion.stride)) + 1.1 * motion.airborne;
            this.arms.put(arms[hand], color);
            this.thighs.put(thigh);
            this.shins.put(joint(thigh, new Vector3(0, -0.41, 0), bend(-knee)), color);
        });
        return hands;
    }

    /** How an arm is turned at its shoulder. */
    private reach(player: Player, motion: Motion, hand: number, turn: Quaternion): Quaternion {
        const [rope, side] = [player.ropes[hand], SIDES[hand]];
        if (rope) {
            const along = new Vector3().subVectors(nearestBend(rope), player.position);
            return new Quaternion().setFromUnitVectors(
                DOWN,
                along.applyQuaternion(turn.clone().invert()).normalize(),
            );
        }
        if (hand === 0 && motion.aimsUntil > motion.seen) return bend(MathUtils.degToRad(80 + player.pitch));
        const swing = side * Math.sin(motion.stride) * motion.running;
        return bend(
            player.crate ? 1.4 : -swing - 0.4 * motion.airborne,
            side * (0.15 + 0.9 * motion.airborne),
        );
    }

    private drawWeapon(player: Player, hand: Vector3, aim: Quaternion): void {
        const model = this.weaponOf(player);
        if (!model || !this.lens.sees(hand, 0.5)) return;
        const figure = this.weapons.take(player.id, model);
        figure.position.copy(hand);
        figure.quaternion.copy(aim).multiply(new Quaternion().setFromAxisAngle(UP, Math.PI));
        figure.tint(playerColor(player.id));
    }

    private drawRope(player: Player, rope: Rope, hand: Vector3): void {
        const floor = player.grounded ? player.position.y - player.halfSize.y + 0.05 : undefined;
        const points = ropePoints([...rope.points.slice(0, rope.pointCount - 1), hand], rope.slack, floor);
        this.ropes.line(ROPE, ...points.map((at) => ({ at, radius: 0.02 })));
        const shank = new Vector3().subVectors(points[1], points[0]).clampLength(0, 0.5).add(points[0]);
        this.ropes.line(playerColor(player.id), { at: points[0], radius: 0.2 }, { at: shank, radius: 0.04 });
    }
}
