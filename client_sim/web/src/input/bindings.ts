// Every control, by situation, as it is unless the person has rebound it.
// An input is a KeyboardEvent's code, MouseN for a button, or PadN or AxisN± in the standard gamepad layout.
import { SPARE_BUTTONS, type Button } from '../core/types';

export type Situation = 'foot' | 'flight' | 'watching';
export type Section = Situation | 'always';

export type Action =
    | 'forward'
    | 'back'
    | 'left'
    | 'right'
    | 'lookUp'
    | 'lookDown'
    | 'lookLeft'
    | 'lookRight'
    | 'turnLeft'
    | 'turnRight'
    | 'jump'
    | 'hook'
    | 'hook2'
    | 'reelIn'
    | 'reelOut'
    | 'grab'
    | 'fire'
    | 'throw'
    | 'use'
    | (typeof SPARE_BUTTONS)[number]
    | `game ${string}`
    | 'throttle'
    | 'brake'
    | 'noseUp'
    | 'noseDown'
    | 'rollLeft'
    | 'rollRight'
    | 'yawLeft'
    | 'yawRight'
    | 'view'
    | 'rise'
    | 'sink'
    | 'hurry'
    | 'next'
    | 'previous'
    | 'free'
    | 'pause'
    | 'scores'
    | 'chat'
    | 'network'
    | 'help';

export interface Binding {
    what: string;
    pad: string;
    actions: Partial<Record<Action, string[]>>;
}

function bind(what: string, pad: string, actions: Binding['actions']): Binding {
    return { what, pad, actions };
}

export const TURN = bind('Turn 45°', 'D-pad ← →', {
    turnLeft: ['KeyQ', 'Pad14'],
    turnRight: ['KeyE', 'Pad15'],
});
const MOVING = [
    bind('Move', 'Left stick', {
        forward: ['KeyW', 'Axis1-'],
        left: ['KeyA', 'Axis0-'],
        back: ['KeyS', 'Axis1+'],
        right: ['KeyD', 'Axis0+'],
    }),
    bind('Look, or use the mouse', 'Right stick', {
        lookUp: ['ArrowUp', 'Axis3-'],
        lookDown: ['ArrowDown', 'Axis3+'],
        lookLeft: ['ArrowLeft', 'Axis2-'],
        lookRight: ['ArrowRight', 'Axis2+'],
    }),
    TURN,
];
const FIRE = ['KeyF', 'Mouse1', 'Pad5'];
const USE = ['KeyX', 'Pad2'];
const VIEW = bind('Chase, cockpit or nose view', 'D-pad ↑', { view: ['KeyV', 'Pad12'] });
const SPARE = bind(
    "The mode's own",
    '',
    Object.fromEntries(SPARE_BUTTONS.map((action, i) => [action, [`Digit${i + 1}`]])),
);

export const BINDINGS: Record<Section, Binding[]> = {
    foot: [
        ...MOVING,
        bind('Jump', 'A', { jump: ['Space', 'Pad0'] }),
        bind('Hook (hold)', 'RT', { hook: ['Mouse0', 'Pad7'] }),
        bind('Second hook (hold)', 'LT', { hook2: ['Mouse2', 'Pad6'] }),
        bind('Reel in', 'LB', { reelIn: ['ShiftLeft', 'ShiftRight', 'Pad4'] }),
        bind('Reel out', 'D-pad ↓', { reelOut: ['KeyC', 'Pad13'] }),
        bind('Fire', 'RB', { fire: FIRE }),
        bind('Throw the boomerang', 'Y', { throw: ['KeyR', 'Pad3'] }),
        bind('Grab a crate (hold)', 'B', { grab: ['KeyG', 'Pad1'] }),
        bind('Board an aircraft', 'X', { use: USE }),
        SPARE,
    ],
    flight: [
        bind('Throttle, brake', 'RT, LT', { throttle: ['KeyW', 'Pad7'], brake: ['KeyS', 'Pad6'] }),
        bind('Nose up, down, or the mouse', 'Left stick', {
            noseUp: ['ArrowDown', 'Axis1+'],
            noseDown: ['ArrowUp', 'Axis1-'],
        }),
        bind('Roll, or the mouse', 'Left stick', {
            rollLeft: ['KeyA', 'ArrowLeft', 'Axis0-'],
            rollRight: ['KeyD', 'ArrowRight', 'Axis0+'],
        }),
        bind('Yaw', 'Right stick', { yawLeft: ['KeyQ', 'Axis2-'], yawRight: ['KeyE', 'Axis2+'] }),
        bind('Fire', 'RB', { fire: ['Mouse0', ...FIRE] }),
        VIEW,
        bind('Bail out', 'X', { use: USE }),
        SPARE,
    ],
    watching: [
        bind('Follow the next, previous', 'RB, LB', {
            next: ['Mouse0', 'BracketRight', 'Pad5'],
            previous: ['Mouse2', 'BracketLeft', 'Pad4'],
        }),
        bind('Free camera, or follow', 'Y', { free: ['KeyF', 'Pad3'] }),
        ...MOVING,
        bind('Rise, sink', 'RT, LT', { rise: ['Space', 'Pad7'], sink: ['KeyC', 'Pad6'] }),
        bind('Hurry', 'B', { hurry: ['ShiftLeft', 'ShiftRight', 'Pad1'] }),
        VIEW,
        bind('Pause a replay', 'A', { pause: ['KeyP', 'Pad0'] }),
    ],
    always: [
        bind('Scoreboard (hold)', 'Back', { scores: ['Tab', 'Pad8'] }),
        bind('Chat', '', { chat: ['Enter', 'NumpadEnter'] }),
        bind('Network panel', '', { network: ['KeyN'] }),
        bind('This help', 'Start', { help: ['KeyH', 'Pad9'] }),
    ],
};

/** In the standard layout's order. */
const PAD_BUTTONS = 'A B X Y LB RB LT RT Back Start LS RS Up Down Left Right'.split(' ');
/** For a game's buttons that name no key. The nearest to the left hand come first. */
const FREE_KEYS = 'Q E Z T V B Y U J I K M O L P'
    .split(' ')
    .map((letter) => `Key${letter}`)
    .concat('Digit8');

export function bindGame(buttons: Button[]): Binding[] {
    const free = FREE_KEYS.filter((key) => !buttons.some((button) => button.key === key));
    return buttons.map(({ name, label, key, pad }) => {
        const code = key || (free.shift() ?? '');
        return bind(label, pad, {
            [`game ${name}`]: pad ? [code, `Pad${PAD_BUTTONS.indexOf(pad)}`] : [code],
        });
    });
}
