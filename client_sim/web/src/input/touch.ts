// Two thumbs. The left one moves, wherever it lands. The right one looks, also while it holds a button.
import { byId, element } from '../dom';
import type { Frame } from '../messages';
import type { Action, Situation } from './bindings';

export interface TouchListener {
    pressed(action: Action): void;
    changed(): void;
    /** In a mouse's pixels. */
    moved(right: number, down: number): void;
}

const STICK = { pixels: 44, deadZone: 0.15, shareOfWidth: 0.4 };
/** A thumb has far less room than a mouse. */
const LOOK_GAIN = 2.6;
/** No finger is left for the reel, so on a rope the stick works it too. */
const REEL_FROM = 0.6;

/** Right, left, up and down. */
const WALKING: Action[] = ['right', 'left', 'forward', 'back'];
const FLYING: Action[] = ['rollRight', 'rollLeft', 'noseDown', 'noseUp'];

type Offer = [Action, string];

function offersOnFoot({ subject, weapons, prospects, buttons }: Frame): Offer[] {
    const optional: [unknown, ...Offer][] = [
        [subject?.weapon, 'fire', 'Fire'],
        [weapons.some(({ name }) => name === 'boomerang'), 'throw', 'Throw'],
        [prospects.near === 'aircraft', 'use', 'Board'],
        [prospects.near === 'crate' || subject?.crate, 'grab', 'Grab'],
    ];
    return [
        ['hook', 'Hook'],
        ['jump', 'Jump'],
        ...buttons.map(({ name, label }): Offer => [`game ${name}`, label]),
        ...optional.filter(([isOffered]) => isOffered).map(([, ...offer]) => offer),
    ];
}

const OFFERS: Record<Situation, (frame: Frame) => Offer[]> = {
    foot: offersOnFoot,
    flight: () => [
        ['throttle', 'Throttle'],
        ['brake', 'Brake'],
        ['fire', 'Fire'],
        ['view', 'View'],
        ['use', 'Bail out'],
    ],
    watching: () => [
        ['next', 'Next'],
        ['free', 'Free'],
        ['rise', 'Rise'],
        ['sink', 'Sink'],
    ],
};

interface Finger {
    x: number;
    y: number;
    button?: HTMLElement;
    /** Where it landed, if it is on the stick. */
    centre?: { x: number; y: number };
}

export function isTouching(): boolean {
    return document.body.classList.contains('touch');
}

export class Touch {
    private readonly fingers = new Map<number, Finger>();
    private readonly stick = byId('stick');
    private readonly buttons = new Map<Action, HTMLElement>();
    private situation: Situation = 'foot';

    constructor(private readonly listener: TouchListener) {
        document.body.classList.toggle('touch', matchMedia('(pointer: coarse)').matches);
        addEventListener(
            'pointerdown',
            ({ pointerType }) => document.body.classList.toggle('touch', pointerType !== 'mouse'),
            { capture: true },
        );
        const surface = byId('touch');
        surface.addEventListener('pointerdown', (event) => this.land(event));
        surface.addEventListener('contextmenu', (event) => event.preventDefault());
        addEventListener('pointermove', (event) => this.slide(event));
        for (const type of ['pointerup', 'pointercancel'] as const)
            addEventListener(type, ({ pointerId }) => this.lift(pointerId));
    }

    /** A button keeps its element, so that others may come and go under a finger that holds it. */
    update(frame: Frame, situation: Situation): void {
        this.situation = situation;
        const offers = new Map(OFFERS[situation](frame));
        for (const [action, button] of this.buttons) {
            if (offers.has(action)) continue;
            button.remove();
            this.buttons.delete(action);
        }
        for (const [action, label] of offers) {
            const button = this.buttons.get(action) ?? element('div', 'pad');
            if (button.textContent !== label) button.textContent = label;
            if (this.buttons.has(action)) continue;
            button.dataset.action = action;
            this.buttons.set(action, button);
            byId('pads').append(button);
        }
    }

    *held(): Iterable<[Action, number]> {
        const fingers = [...this.fingers.values()];
        const pressed = fingers.flatMap(({ button }) => (button ? (button.dataset.action as Action) : []));
        for (const action of pressed) yield [action, 1];
        const { right, up } = this.tilt();
        const actions = this.situation === 'flight' ? FLYING : WALKING;
        for (const [i, value] of [right, -right, up, -up].entries())
            if (value > STICK.deadZone) yield [actions[i], value];
        if (pressed.includes('hook') && Math.abs(up) > REEL_FROM) yield [up > 0 ? 'reelIn' : 'reelOut', 1];
    }

    private tilt(): { right: number; up: number } {
        const finger = [...this.fingers.values()].find(({ centre }) => centre);
        if (!finger?.centre) return { right: 0, up: 0 };
        const [right, up] = [finger.x - finger.centre.x, finger.centre.y - finger.y];
        const reach = Math.max(Math.hypot(right, up), STICK.pixels);
        return { right: right / reach, up: up / reach };
    }

    private land({ pointerId, clientX: x, clientY: y, target }: PointerEvent): void {
        if (!(target instanceof HTMLElement) || target.matches('button')) return;
        const button = target.dataset.action ? target : undefined;
        const takesStick =
            !button &&
            x < STICK.shareOfWidth * innerWidth &&
            ![...this.fingers.values()].some(({ centre }) => centre);
        this.fingers.set(pointerId, { x, y, button, centre: takesStick ? { x, y } : undefined });
        button?.classList.add('held');
        if (button) this.listener.pressed(button.dataset.action as Action);
        this.changed();
    }

    private slide({ pointerId, clientX: x, clientY: y }: PointerEvent): void {
        const finger = this.fingers.get(pointerId);
        if (!finger) return;
        if (!finger.centre) this.listener.moved(LOOK_GAIN * (x - finger.x), LOOK_GAIN * (y - finger.y));
        Object.assign(finger, { x, y });
        this.changed();
    }

    private lift(pointerId: number): void {
        this.fingers.get(pointerId)?.button?.classList.remove('held');
        if (this.fingers.delete(pointerId)) this.changed();
    }

    private changed(): void {
        const centre = [...this.fingers.values()].find((finger) => finger.centre)?.centre;
        const { right, up } = this.tilt();
        const pixels = (value: number | undefined) => (value === undefined ? '' : `${Math.round(value)}px`);
        Object.assign(this.stick.style, { left: pixels(centre?.x), top: pixels(centre?.y) });
        this.stick.style.setProperty(
            '--tilt',
            `${pixels(STICK.pixels * right)} ${pixels(-STICK.pixels * up)}`,
        );
        this.listener.changed();
    }
}
