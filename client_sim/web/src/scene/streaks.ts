// What shows motion: trails, tracers, exhaust, and the air rushing past the camera.
import { Color, MathUtils, Vector3 } from 'three';
import { BODY_HIDDEN, BODY_RESTING, Kind, type Body, type Vec3 } from '../core/types';
import type { Frame } from '../messages';
import { playerColor } from '../palette';
import type { Lens } from './lens';
import { bodyMatrix } from './props';
import { Strokes } from './strokes';

const TRAIL = { seconds: 0.9, step: 0.04, speedMin: 9 };
const WIND = { motes: 160, spread: 30, speedMin: 12, speedFull: 40 };
const TRACER = new Color('#ffe27a');
const BEAM_SECONDS = 0.12;
const FLAME = new Color('#ff8a2c');
const WHITE = new Color('white');

interface Trail {
    /** The newest first. */
    marks: { at: Vector3; time: number }[];
    teleports: number;
    seen: number;
}

export class Streaks extends Strokes {
    private readonly trails = new Map<string, Trail>();
    private beams: { from: Vec3; to: Vec3; time: number }[] = [];
    private readonly motes = Array.from({ length: WIND.motes }, () =>
        new Vector3().random().multiplyScalar(WIND.spread),
    );

    constructor(private readonly lens: Lens) {
        super(lens.position, { toneMapped: false });
    }

    update(frame: Frame): void {
        if (frame.cut) this.trails.clear();
        this.redraw(() => {
            for (const player of frame.players) {
                const fast = new Vector3().copy(player.gait).length() > TRAIL.speedMin;
                const isViewer = frame.camera.view === 'eyes' && player.id === frame.subject?.id;
                if (!(player.flags & BODY_HIDDEN) && !isViewer)
                    this.trail(frame, player, 0, fast, 0.16, playerColor(player.id));
            }
            for (const body of frame.bodies) {
                if (body.kind === Kind.Bullet) this.tracer(body);
                if (body.kind === Kind.Boomerang)
                    this.trail(frame, body, 0, true, 0.1, playerColor(body.owner));
                if (body.kind === Kind.Aircraft && !(body.flags & BODY_RESTING)) this.exhaust(frame, body);
            }
            this.drawBeams(frame);
            this.rush(new Vector3().copy(frame.camera.velocity));
        });
        for (const [key, trail] of this.trails) if (trail.seen !== frame.time) this.trails.delete(key);
    }

    private tracer(bullet: Body): void {
        const tail = new Vector3().copy(bullet.velocity).multiplyScalar(-0.04).add(bullet.position);
        const radius = Math.max(bullet.halfSize.x, 0.06);
        this.line(TRACER, { at: bullet.position, radius }, { at: tail, radius, opacity: 0.1 });
    }

    /** An instant shot has no bullet to follow. */
    private drawBeams({ events, players, bodies, time, cut }: Frame): void {
        this.beams = this.beams.filter((beam) => !cut && time - beam.time < BEAM_SECONDS);
        for (const { type, name, player, subject, point } of events) {
            if (type !== 'cue' || name !== 'tracer') continue;
            const source = [...players, ...bodies].find(({ id }) => id === (player || subject));
            if (source) this.beams.push({ from: source.position, to: point, time });
        }
        for (const beam of this.beams) {
            const opacity = 1 - (time - beam.time) / BEAM_SECONDS;
            this.line(
                TRACER,
                { at: beam.from, radius: 0.01, opacity },
                { at: beam.to, radius: 0.05, opacity },
            );
        }
    }

    private exhaust(frame: Frame, body: Body): void {
        const matrix = bodyMatrix(body);
        const length = 1.5 + new Vector3().copy(body.velocity).length() / 40 + 0.4 * Math.random();
        const behind = (z: number) => new Vector3(0, 0, 4.5 + z).applyMatrix4(matrix);
        this.line(FLAME, { at: behind(0), radius: 0.45 }, { at: behind(length), radius: 0.1, opacity: 0 });
        this.line(
            TRACER,
            { at: behind(0), radius: 0.26 },
            { at: behind(length / 2), radius: 0, opacity: 0.4 },
        );
        for (const wingTip of [-4, 4]) this.trail(frame, body, wingTip, true, 0.09, WHITE);
    }

    private trail(
        { time }: Frame,
        body: Body,
        side: number,
        growing: boolean,
        radius: number,
        color: Color,
    ): void {
        const key = `${body.id} ${side}`;
        let trail = this.trails.get(key);
        if (trail?.teleports !== body.teleports)
            this.trails.set(key, (trail = { marks: [], teleports: body.teleports, seen: time }));
        trail.seen = time;
        trail.marks = trail.marks.filter((mark) => time - mark.time < TRAIL.seconds);
        const head = { at: new Vector3(side, 0, side ? 2.5 : 0).applyMatrix4(bodyMatrix(body)), time };
        const marks = [head, ...trail.marks];
        if (growing && time - (trail.marks.at(0)?.time ?? -Infinity) > TRAIL.step) trail.marks = marks;
        const knots = marks.map((mark) => {
            const life = 1 - (time - mark.time) / TRAIL.seconds;
            // One that passes through the camera would fill the view.
            const clear = MathUtils.smoothstep(mark.at.distanceTo(this.lens.position), 3, 14);
            return { at: mark.at, radius: radius * life, opacity: 0.8 * life * clear };
        });
        this.line(color, ...knots);
    }

    /** The motes stand still in the world, repeated endlessly, and are drawn blurred by the camera's speed. */
    private rush(velocity: Vector3): void {
        const strength = MathUtils.smoothstep(velocity.length(), WIND.speedMin, WIND.speedFull);
        if (strength === 0) return;
        const eye = this.lens.position;
        const blur = velocity.multiplyScalar(0.1).clampLength(0, 7);
        const wrap = (value: number) => MathUtils.euclideanModulo(value, WIND.spread) - WIND.spread / 2;
        for (const mote of this.motes) {
            const { x, y, z } = mote.clone().sub(eye);
            const at = new Vector3(wrap(x), wrap(y), wrap(z));
            const opacity = 0.6 * strength * (1 - MathUtils.smoothstep(at.length(), 6, WIND.spread / 2));
            at.add(eye);
            if (opacity > 0)
                this.line(
                    WHITE,
                    { at, radius: 0.01, opacity },
                    { at: at.clone().add(blur), radius: 0, opacity: 0 },
                );
        }
    }
}
