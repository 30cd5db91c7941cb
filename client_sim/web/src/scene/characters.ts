// Players, posed from what they are doing, and their ropes.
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
import { BODY_HIDDEN, type Rope, type Vec3 } from '../core/types';
import type { Frame, Player } from '../messages';
import { playerColor } from '../palette';
import { ropePoints } from './rope_curve';
import { Batch } from './batch';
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

interface Motion {
    lean: Quaternion;
    stride: number;
    /** How much it is running, and how much it is in the air, from 0 to 1. */
    running: number;
    airborne: number;
    seen: number;
}

function joint(parent: Matrix4, at: Vector3, turn: Quaternion): Matrix4 {
    return new Matrix4().compose(at, turn, ONE).premultiply(parent);
}

function bend(forward: number, outward = 0): Quaternion {
    return new Quaternion().setFromEuler(new Euler(forward, 0, outward));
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

    constructor(private readonly lens: Lens) {
        super();
        this.ropes = new Strokes(lens.position);
        this.batches = [this.suits, this.gear, this.arms, this.thighs, this.shins, this.shades];
        this.add(...this.batches, this.ropes);
    }

    update(frame: Frame, seconds: number): void {
        for (const batch of this.batches) batch.begin();
        this.ropes.redraw(() => {
            for (const player of frame.players) {
                if (player.flags & BODY_HIDDEN) continue;
                const motion = this.motions.get(player.id) ?? {
                    lean: new Quaternion(),
                    stride: 0,
                    running: 0,
                    airborne: 0,
                    seen: 0,
                };
                motion.seen = frame.time;
                this.motions.set(player.id, motion);
                this.animate(player, motion, seconds);
                this.draw(player, motion);
            }
        });
        for (const [id, motion] of this.motions) if (motion.seen !== frame.time) this.motions.delete(id);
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

    private draw(player: Player, motion: Motion): void {
        const color = playerColor(player.id);
        const position = new Vector3().copy(player.position);
        const turn = new Quaternion()
            .setFromAxisAngle(UP, MathUtils.degToRad(player.facing))
            .premultiply(motion.lean);
        const scale = new Vector3().copy(player.halfSize).divide(MODEL_SIZE);
        const body = new Matrix4().compose(position, turn, scale);
        const range = position.distanceTo(this.lens.position);
        const shown = range > RANGE.min && this.lens.sees(position, player.halfSize.y);
        if (shown) {
            this.suits.put(body, color);
            this.gear.put(body);
            if (player.grounded) this.shades.put(new Matrix4().setPosition(position).scale(scale));
        }
        SIDES.forEach((side, hand) => {
            const swing = side * Math.sin(motion.stride) * motion.running;
            const rope = player.ropes[hand];
            const reach = rope
                ? new Quaternion().setFromUnitVectors(
                      DOWN,
                      new Vector3()
                          .subVectors(nearestBend(rope), position)
                          .applyQuaternion(turn.clone().invert())
                          .normalize(),
                  )
                : bend(
                      player.crate ? 1.4 : -swing - 0.4 * motion.airborne,
                      side * (0.15 + 0.9 * motion.airborne),
                  );
            const arm = joint(body, new Vector3(0.28 * side, 0.46, 0), reach);
            if (rope) this.drawRope(player, rope, new Vector3(0, -ARM_LENGTH, 0).applyMatrix4(arm));
            if (!shown || range > RANGE.limbs) return;
            const thigh = joint(
                body,
                new Vector3(0.11 * side, -0.02, 0),
                bend(0.9 * swing + (0.35 + 0.45 * side) * motion.airborne, 0.06 * side),
            );
            const knee =
                motion.running * (0.7 + 0.6 * side * Math.cos(motion.stride)) + 1.1 * motion.airborne;
            this.arms.put(arm, color);
            this.thighs.put(thigh);
            this.shins.put(joint(thigh, new Vector3(0, -0.41, 0), bend(-knee)), color);
        });
    }

    private drawRope(player: Player, rope: Rope, hand: Vector3): void {
        const floor = player.grounded ? player.position.y - player.halfSize.y + 0.05 : undefined;
        const points = ropePoints([...rope.points.slice(0, rope.pointCount - 1), hand], rope.slack, floor);
        this.ropes.line(ROPE, ...points.map((at) => ({ at, radius: 0.02 })));
        const shank = new Vector3().subVectors(points[1], points[0]).clampLength(0, 0.5).add(points[0]);
        this.ropes.line(playerColor(player.id), { at: points[0], radius: 0.2 }, { at: shank, radius: 0.04 });
    }
}
