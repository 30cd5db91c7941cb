// What shows motion: trails, tracers, exhaust, and the air rushing past the camera.
import { AdditiveBlending, Color, Group, MathUtils, MeshBasicMaterial, Vector3 } from 'three';
import { BODY_HIDDEN, BODY_RESTING, Kind, type Body } from '../core/types';
import type { Frame } from '../messages';
import { playerColor } from '../palette';
import { Strokes } from './batch';
import { bodyMatrix } from './props';

const TRAIL_POINTS = 14;
const TRAIL_STEP_SECONDS = 0.06;
const TRAIL_SPEED_MIN = 9;
const TRACER = new Color('#ffd76a');
const FLAME = new Color('#ff9a3c');
const VAPOUR = new Color('white');
const WIND = { motes: 90, spread: 30, speedMin: 12, speedFull: 45 };

interface Trail {
    points: Vector3[];
    teleports: number;
    extended: number;
    seen: number;
}

export class Streaks extends Group {
    private readonly ribbons: Strokes;
    private readonly fire: Strokes;
    private readonly wind: Strokes;
    private readonly trails = new Map<string, Trail>();
    private readonly motes = Array.from({ length: WIND.motes }, () =>
        new Vector3().random().multiplyScalar(WIND.spread),
    );

    constructor(private readonly eye: Vector3) {
        super();
        const sheer = { transparent: true, depthWrite: false };
        this.ribbons = new Strokes(new MeshBasicMaterial({ ...sheer, opacity: 0.55 }), eye);
        this.fire = new Strokes(new MeshBasicMaterial({ toneMapped: false, fog: false }), eye);
        this.wind = new Strokes(
            new MeshBasicMaterial({ ...sheer, blending: AdditiveBlending, fog: false }),
            eye,
        );
        this.add(this.ribbons, this.fire, this.wind);
    }

    update(frame: Frame): void {
        for (const strokes of [this.ribbons, this.fire, this.wind]) strokes.begin();
        for (const player of frame.players) {
            const fast = new Vector3().copy(player.gait).length() > TRAIL_SPEED_MIN;
            if (!(player.flags & BODY_HIDDEN))
                this.trail(frame, player, new Vector3(), fast ? 0.13 : 0, playerColor(player.id));
        }
        for (const body of frame.bodies) {
            if (body.kind === Kind.Bullet) this.tracer(body);
            if (body.kind === Kind.Boomerang)
                this.trail(frame, body, new Vector3(), 0.09, playerColor(body.owner));
            if (body.kind === Kind.Aircraft && !(body.flags & BODY_RESTING)) this.exhaust(frame, body);
        }
        for (const [key, trail] of this.trails) if (trail.seen !== frame.time) this.trails.delete(key);
        this.rush(new Vector3().copy(frame.camera.velocity));
    }

    private tracer(bullet: Body): void {
        const tail = new Vector3().copy(bullet.velocity).multiplyScalar(-0.02).add(bullet.position);
        this.fire.line(tail, bullet.position, Math.max(bullet.halfSize.x, 0.04), TRACER);
    }

    private exhaust(frame: Frame, body: Body): void {
        const matrix = bodyMatrix(body);
        const length = 0.6 + new Vector3().copy(body.velocity).length() / 60 + 0.3 * Math.random();
        const behind = (z: number) => new Vector3(0, 0, 4.4 + z).applyMatrix4(matrix);
        this.fire.line(behind(0), behind(length / 2), 0.34, FLAME);
        this.fire.line(behind(0), behind(length), 0.2, TRACER);
        for (const x of [-4, 4]) this.trail(frame, body, new Vector3(x, 0, 2.5), 0.07, VAPOUR);
    }

    /** A radius of 0 lets the trail run out. */
    private trail(frame: Frame, body: Body, offset: Vector3, radius: number, color: Color): void {
        const key = `${body.id} ${offset.x}`;
        let trail = this.trails.get(key);
        if (trail?.teleports !== body.teleports || frame.cut) {
            trail = { points: [], teleports: body.teleports, extended: -Infinity, seen: 0 };
            this.trails.set(key, trail);
        }
        trail.seen = frame.time;
        const head = offset.applyMatrix4(bodyMatrix(body));
        const steps = Math.floor(Math.min((frame.time - trail.extended) / TRAIL_STEP_SECONDS, TRAIL_POINTS));
        if (steps > 0) {
            trail.extended = frame.time;
            trail.points.length = MathUtils.clamp(
                trail.points.length - (radius ? 0 : 2 * steps),
                0,
                TRAIL_POINTS - steps + 1,
            );
            if (radius) trail.points.unshift(head);
        }
        trail.points.forEach((point, i, points) => {
            const taper = 1 - i / points.length;
            // One that passes through the camera would fill the view.
            const clear = MathUtils.smoothstep(point.distanceTo(this.eye), 3, 14);
            if (clear > 0)
                this.ribbons.line(i ? points[i - 1] : head, point, (radius || 0.08) * taper * clear, color);
        });
    }

    /** The motes stand still in the world, repeated endlessly, and are drawn blurred by the camera's speed. */
    private rush(velocity: Vector3): void {
        const strength = MathUtils.smoothstep(velocity.length(), WIND.speedMin, WIND.speedFull);
        if (strength === 0) return;
        const blur = velocity.multiplyScalar(0.07).clampLength(0, 7);
        const wrap = (value: number) => MathUtils.euclideanModulo(value, WIND.spread) - WIND.spread / 2;
        for (const mote of this.motes) {
            const { x, y, z } = mote.clone().sub(this.eye);
            const point = new Vector3(wrap(x), wrap(y), wrap(z));
            const glow = 0.22 * strength * (1 - MathUtils.smoothstep(point.length(), 5, WIND.spread / 2));
            point.add(this.eye);
            if (glow > 0) this.wind.line(point, point.clone().add(blur), 0.008, new Color(glow, glow, glow));
        }
    }
}
