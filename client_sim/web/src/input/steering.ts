// Turns inputs into what the person intends.
import { MathUtils, Quaternion, Vector3 } from 'three';
import { BUTTONS, type Vec3 } from '../core/types';
import { AIRCRAFT_VIEWS, type Frame, type Intent } from '../messages';
import type { Settings } from '../storage';
import type { Action, Situation } from './bindings';
import { Devices, PRESS_THRESHOLD } from './devices';
import type { Keymap } from './keymap';
import { Touch } from './touch';

const POLL_MS = 8;
const MOUSE_DEGREES_PER_PIXEL = 0.12;
const LOOK_DEGREES_PER_SECOND = { yaw: 170, pitch: 110 };
const PITCH_MAX = 85;
const TURN = { degrees: 45, stiffness: 16 };
/** A spectator's camera drifts round behind whom it follows, once the person has left it alone. */
const DRIFT = { afterMs: 2500, stiffness: 1.5 };
/** In flight the mouse pushes a stick, which springs back. */
const MOUSE_STICK = { pixels: 160, spring: 2.5 };

function situationOf(frame: Frame): Situation {
    if (!frame.playing) return 'watching';
    return frame.subject?.aircraft ? 'flight' : 'foot';
}

/** The yaw of a vector that is long enough to have a steady one. */
function headingOf({ x, z }: Vec3): number | undefined {
    return Math.hypot(x, z) > 3 ? MathUtils.radToDeg(Math.atan2(-x, -z)) : undefined;
}

function wrapDegrees(angle: number): number {
    return MathUtils.euclideanModulo(angle + 180, 360) - 180;
}

export class Steering {
    private readonly devices: Devices;
    private readonly touch: Touch;
    private firstPerson = false;
    private strengths = new Map<Action, number>();
    private readonly look = { yaw: 0, pitch: 0 };
    private readonly stick = { pitch: 0, roll: 0 };
    private turnLeft = 0;
    private viewIndex = 0;
    private follow = 0;
    private free = false;
    private playerIds: number[] = [];
    private life = '';
    private driftYaw: number | undefined;
    private lookedAt = -Infinity;
    private polledAt = performance.now();

    constructor(
        private readonly settings: Settings,
        private readonly keymap: Keymap,
        private readonly send: (intent: Intent) => void,
        private readonly onAction: (action: Action) => void,
    ) {
        const common = {
            changed: () => this.poll(),
            moved: (right: number, down: number) => this.move(right, down),
        };
        this.devices = new Devices({
            ...common,
            pressed: (input) => {
                keymap.actions.get(input)?.forEach((action) => this.press(action));
                return keymap.actions.has(input);
            },
            uses: (input) => keymap.actions.has(input),
        });
        this.touch = new Touch({ ...common, pressed: (action) => this.press(action) });
        setInterval(() => this.poll(), POLL_MS);
    }

    isHeld(action: Action): boolean {
        return this.strength(action) >= PRESS_THRESHOLD;
    }

    /** Keeps up with what the game did: a new life, a flight, or the loss of the player who was followed. */
    observe(frame: Frame, firstPerson: boolean): void {
        const { subject } = frame;
        this.firstPerson = firstPerson;
        this.keymap.follow(situationOf(frame), frame.buttons);
        this.touch.update(frame, this.keymap.situation);
        this.playerIds = frame.players.map(({ id }) => id).sort((a, b) => a - b);
        if (!this.free && !this.playerIds.includes(this.follow)) this.follow = this.playerIds[0] ?? 0;
        const life = subject ? `${subject.id} ${subject.teleports}` : '';
        const isNew = life !== this.life || (frame.cut && frame.playing);
        if (subject && isNew && !subject.aircraft)
            Object.assign(this.look, { yaw: subject.facing, pitch: 0 });
        this.life = life;
        this.driftYaw =
            frame.playing || frame.replay?.speed === 0 ? undefined : subject && headingOf(subject.gait);
        if (subject?.aircraft) {
            const ahead = new Vector3(0, 0, -100).applyQuaternion(
                new Quaternion().copy(frame.camera.rotation),
            );
            Object.assign(this.look, { yaw: headingOf(ahead) ?? this.look.yaw, pitch: 0 });
        }
    }

    poll(): void {
        const seconds = Math.min((performance.now() - this.polledAt) / 1000, 0.5);
        this.polledAt = performance.now();
        // The time since the last poll passed with the inputs as they were then.
        this.advance(seconds);
        this.devices.pollGamepads();
        this.strengths = new Map();
        const hold = (action: Action, value: number) =>
            this.strengths.set(action, Math.max(value, this.strength(action)));
        for (const [input, value] of this.devices.held())
            for (const action of this.keymap.actions.get(input) ?? []) hold(action, value);
        for (const [action, value] of this.touch.held()) hold(action, value);
        this.send(this.intent());
    }

    private strength(action: Action): number {
        return this.strengths.get(action) ?? 0;
    }

    private axis(positive: Action, negative: Action): number {
        return this.strength(positive) - this.strength(negative);
    }

    private press(action: Action): void {
        if (action === 'turnLeft' && this.settings.turnKeys) this.turnLeft += TURN.degrees;
        if (action === 'turnRight' && this.settings.turnKeys) this.turnLeft -= TURN.degrees;
        if (action === 'view') this.viewIndex = (this.viewIndex + 1) % AIRCRAFT_VIEWS.length;
        if (action === 'free') this.free = !this.free;
        if (action === 'next' || action === 'previous') {
            const index = this.playerIds.indexOf(this.follow) + (action === 'next' ? 1 : -1);
            this.follow = this.playerIds.at(index % this.playerIds.length) ?? 0;
            this.free = false;
        }
        this.onAction(action);
    }

    private move(right: number, down: number): void {
        const { sensitivity } = this.settings;
        if (this.keymap.situation === 'flight') {
            this.stick.roll = MathUtils.clamp(
                this.stick.roll + (right * sensitivity) / MOUSE_STICK.pixels,
                -1,
                1,
            );
            this.stick.pitch = MathUtils.clamp(
                this.stick.pitch - (down * sensitivity) / MOUSE_STICK.pixels,
                -1,
                1,
            );
        } else {
            const degrees = MOUSE_DEGREES_PER_PIXEL * sensitivity;
            this.turn(-right * degrees, -down * degrees);
        }
    }

    private turn(left: number, up: number): void {
        if (Math.hypot(left, up) > 0.01) this.lookedAt = performance.now();
        this.look.yaw = wrapDegrees(this.look.yaw + left);
        this.look.pitch = MathUtils.clamp(this.look.pitch + up, -PITCH_MAX, PITCH_MAX);
    }

    private advance(seconds: number): void {
        const step = MathUtils.damp(0, this.turnLeft, TURN.stiffness, seconds);
        this.turnLeft -= step;
        this.turn(
            step + this.axis('lookLeft', 'lookRight') * LOOK_DEGREES_PER_SECOND.yaw * seconds,
            this.axis('lookUp', 'lookDown') * LOOK_DEGREES_PER_SECOND.pitch * seconds,
        );
        if (this.driftYaw !== undefined && performance.now() - this.lookedAt > DRIFT.afterMs)
            this.look.yaw += MathUtils.damp(
                0,
                wrapDegrees(this.driftYaw - this.look.yaw),
                DRIFT.stiffness,
                seconds,
            );
        this.stick.pitch = MathUtils.damp(this.stick.pitch, 0, MOUSE_STICK.spring, seconds);
        this.stick.roll = MathUtils.damp(this.stick.roll, 0, MOUSE_STICK.spring, seconds);
    }

    private intent(): Intent {
        const flying = this.keymap.situation === 'flight';
        const held = [
            ...BUTTONS.map((action, place) => (this.isHeld(action) ? 1 << place : 0)),
            ...this.keymap.buttons.map(({ name, bit }) => (this.isHeld(`game ${name}`) ? bit : 0)),
        ];
        return {
            controls: {
                buttons: held.reduce((sum, bit) => sum + bit, 0),
                ...this.look,
                moveRight: this.axis('right', 'left'),
                moveForward: this.axis('forward', 'back'),
                stickPitch: flying ? this.stick.pitch + this.axis('noseUp', 'noseDown') : 0,
                stickYaw: this.axis('yawLeft', 'yawRight'),
                stickRoll: flying ? this.stick.roll + this.axis('rollRight', 'rollLeft') : 0,
                throttle: this.strength('throttle'),
                brake: this.strength('brake'),
            },
            aircraftView: AIRCRAFT_VIEWS[this.viewIndex],
            firstPerson: this.firstPerson,
            follow: this.free ? 0 : this.follow,
            rise: this.axis('rise', 'sink'),
            hurry: this.isHeld('hurry'),
        };
    }
}
