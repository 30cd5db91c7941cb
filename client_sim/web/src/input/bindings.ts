// Every control, by situation. The help panel is made from these tables.
// An input is a KeyboardEvent's code, MouseN for a button, or PadN or AxisN± in the standard gamepad layout.
import { SPARE_BUTTONS, type Button } from '../core/types';

export type Situation = 'foot' | 'flight' | 'watching';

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
    | `game ${number}`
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
    keys: string;
    pad: string;
    actions: Partial<Record<Action, string[]>>;
}

function bind(what: string, keys: string, pad: string, actions: Binding['actions']): Binding {
    return { what, keys, pad, actions };
}

const TURN = bind('Turn 45°', 'Q, E', 'D-pad ← →', {
    turnLeft: ['KeyQ', 'Pad14'],
    turnRight: ['KeyE', 'Pad15'],
});
const MOVING = [
    bind('Move', 'W A S D', 'Left stick', {
        forward: ['KeyW', 'Axis1-'],
        back: ['KeyS', 'Axis1+'],
        left: ['KeyA', 'Axis0-'],
        right: ['KeyD', 'Axis0+'],
    }),
    bind('Look', 'Mouse, arrows', 'Right stick', {
        lookUp: ['ArrowUp', 'Axis3-'],
        lookDown: ['ArrowDown', 'Axis3+'],
        lookLeft: ['ArrowLeft', 'Axis2-'],
        lookRight: ['ArrowRight', 'Axis2+'],
    }),
    TURN,
];
const FIRE = ['KeyF', 'Mouse1', 'Pad5'];
const USE = ['KeyX', 'Pad2'];
const VIEW = bind('Chase, cockpit or nose view', 'V', 'D-pad ↑', { view: ['KeyV', 'Pad12'] });
const SPARE = bind(
    "The mode's own",
    '1 to 7',
    '',
    Object.fromEntries(SPARE_BUTTONS.map((action, i) => [action, [`Digit${i + 1}`]])),
);

const BINDINGS: Record<Situation | 'always', Binding[]> = {
    foot: [
        ...MOVING,
        bind('Jump', 'Space', 'A', { jump: ['Space', 'Pad0'] }),
        bind('Hook (hold)', 'Left click', 'RT', { hook: ['Mouse0', 'Pad7'] }),
        bind('Second hook (hold)', 'Right click', 'LT', { hook2: ['Mouse2', 'Pad6'] }),
        bind('Reel in', 'Shift', 'LB', { reelIn: ['ShiftLeft', 'ShiftRight', 'Pad4'] }),
        bind('Reel out', 'C', 'D-pad ↓', { reelOut: ['KeyC', 'Pad13'] }),
        bind('Fire', 'F, middle click', 'RB', { fire: FIRE }),
        bind('Throw the boomerang', 'R', 'Y', { throw: ['KeyR', 'Pad3'] }),
        bind('Grab a crate (hold)', 'G', 'B', { grab: ['KeyG', 'Pad1'] }),
        bind('Board an aircraft', 'X', 'X', { use: USE }),
        SPARE,
    ],
    flight: [
        bind('Throttle, brake', 'W, S', 'RT, LT', { throttle: ['KeyW', 'Pad7'], brake: ['KeyS', 'Pad6'] }),
        bind('Nose up, down', 'Mouse, ↓ ↑', 'Left stick', {
            noseUp: ['ArrowDown', 'Axis1+'],
            noseDown: ['ArrowUp', 'Axis1-'],
        }),
        bind('Roll', 'Mouse, A D', 'Left stick', {
            rollLeft: ['KeyA', 'ArrowLeft', 'Axis0-'],
            rollRight: ['KeyD', 'ArrowRight', 'Axis0+'],
        }),
        bind('Yaw', 'Q, E', 'Right stick', { yawLeft: ['KeyQ', 'Axis2-'], yawRight: ['KeyE', 'Axis2+'] }),
        bind('Fire', 'Left click, F', 'RB', { fire: ['Mouse0', ...FIRE] }),
        VIEW,
        bind('Bail out', 'X', 'X', { use: USE }),
        SPARE,
    ],
    watching: [
        bind('Follow the next, previous', 'Clicks, ] [', 'RB, LB', {
            next: ['Mouse0', 'BracketRight', 'Pad5'],
            previous: ['Mouse2', 'BracketLeft', 'Pad4'],
        }),
        bind('Free camera, or follow', 'F', 'Y', { free: ['KeyF', 'Pad3'] }),
        ...MOVING,
        bind('Rise, sink', 'Space, C', 'RT, LT', { rise: ['Space', 'Pad7'], sink: ['KeyC', 'Pad6'] }),
        bind('Hurry', 'Shift', 'B', { hurry: ['ShiftLeft', 'ShiftRight', 'Pad1'] }),
        VIEW,
        bind('Pause a replay', 'P', 'A', { pause: ['KeyP', 'Pad0'] }),
    ],
    always: [
        bind('Scoreboard (hold)', 'Tab', 'Back', { scores: ['Tab', 'Pad8'] }),
        bind('Chat', 'Enter', '', { chat: ['Enter', 'NumpadEnter'] }),
        bind('Network panel', 'N', '', { network: ['KeyN'] }),
        bind('This help', 'H', 'Start', { help: ['KeyH', 'Pad9'] }),
        bind('Menu, and free the mouse', 'Esc', '', {}),
    ],
};

/** In the standard layout's order. */
const PAD_BUTTONS = 'A B X Y LB RB LT RT Back Start LS RS Up Down Left Right'.split(' ');
const MOUSE_BUTTONS = ['Left click', 'Middle click', 'Right click', 'Mouse back', 'Mouse forward'];
/** For a game's buttons that name no key. The nearest to the left hand come first. */
const FREE_KEYS = 'Q E Z T V B Y U J I K M O L P'
    .split(' ')
    .map((letter) => `Key${letter}`)
    .concat('Digit8');

function nameOfKey(code: string): string {
    if (code.startsWith('Mouse')) return MOUSE_BUTTONS[Number(code.slice(-1))];
    return code.replace(/^(Key|Digit)/, '').replace(/^(Shift|Control|Alt)(Left|Right)$/, '$2 $1');
}

function bindGame(buttons: Button[]): Binding[] {
    const free = FREE_KEYS.filter((key) => !buttons.some((button) => button.key === key));
    return buttons.map(({ bit, label, key, pad }) => {
        const code = key || (free.shift() ?? '');
        const inputs = pad ? [code, `Pad${PAD_BUTTONS.indexOf(pad)}`] : [code];
        return bind(label, nameOfKey(code), pad, { [`game ${bit}`]: inputs });
    });
}

function inputsOf(bindings: Binding[]): [Action, string][] {
    return bindings
        .flatMap(({ actions }) => Object.entries(actions) as [Action, string[]][])
        .flatMap(([action, inputs]) => inputs.map((input): [Action, string] => [action, input]));
}

/** A game's key that is in use does both jobs, so that no move is lost. Only the quick turns give way. */
export function bindingsFor(section: Situation | 'always', buttons: Button[]): Binding[] {
    if (section !== 'foot') return BINDINGS[section];
    const own = bindGame(buttons);
    const takesTurns = inputsOf(own).some(([, used]) => inputsOf([TURN]).some(([, input]) => input === used));
    return [...own, ...BINDINGS.foot.filter((binding) => binding !== TURN || !takesTurns)];
}

export function actionsByInput(situation: Situation, buttons: Button[]): Map<string, Action[]> {
    const actions = new Map<string, Action[]>();
    for (const [action, input] of inputsOf([...bindingsFor(situation, buttons), ...BINDINGS.always]))
        actions.set(input, [...(actions.get(input) ?? []), action]);
    return actions;
}
