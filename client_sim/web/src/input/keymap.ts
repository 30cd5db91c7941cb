// Which input does what: the usual bindings, the game's buttons, and the keys that the person has chosen.
import type { Button } from '../core/types';
import { saveSettings, type Settings } from '../storage';
import {
    bindGame,
    BINDINGS,
    TURN,
    type Action,
    type Binding,
    type Section,
    type Situation,
} from './bindings';

const NAMES: Partial<Record<string, string>> = {
    Mouse0: 'Left click',
    Mouse1: 'Middle click',
    Mouse2: 'Right click',
    Mouse3: 'Mouse back',
    Mouse4: 'Mouse forward',
    ArrowUp: '↑',
    ArrowDown: '↓',
    ArrowLeft: '←',
    ArrowRight: '→',
    BracketLeft: '[',
    BracketRight: ']',
    NumpadEnter: 'Enter',
};

const isKey = (input: string) => !/^(Pad|Axis)\d/.test(input);

export function keyNames(inputs: string[]): string {
    const nameOf = (code: string) =>
        NAMES[code] ?? code.replace(/^(Key|Digit)/, '').replace(/^(Shift|Control|Alt)(Left|Right)$/, '$2 $1');
    return [...new Set(inputs.filter(isKey).map(nameOf))]
        .join(', ')
        .replace('Left Shift, Right Shift', 'Shift');
}

export function actionsOf(binding: Binding): [Action, string[]][] {
    return Object.entries(binding.actions) as [Action, string[]][];
}

export class Keymap {
    /** It goes up whenever a binding changes. */
    revision = 0;
    situation: Situation = 'foot';
    buttons: Button[] = [];
    actions = new Map<string, Action[]>();
    private chosen: URLSearchParams;

    constructor(settings: Settings) {
        this.chosen = new URLSearchParams(settings.keys);
        this.refresh();
    }

    follow(situation: Situation, buttons: Button[]): void {
        if (situation === this.situation && JSON.stringify(buttons) === JSON.stringify(this.buttons)) return;
        Object.assign(this, { situation, buttons });
        this.refresh();
    }

    /** A game's key that is in use does both jobs, so that no move is lost. Only the quick turns give way. */
    bindings(section: Section): Binding[] {
        const usual = [...(section === 'foot' ? bindGame(this.buttons) : []), ...BINDINGS[section]];
        const all = usual.map((binding) => this.asChosen(section, binding));
        const turn = all[usual.indexOf(TURN)] as Binding | undefined;
        const inputsOf = (binding: Binding) => actionsOf(binding).flatMap(([, inputs]) => inputs);
        const isTaken = (input: string) =>
            all.some((other) => other !== turn && inputsOf(other).includes(input));
        return turn && inputsOf(turn).some(isTaken) ? all.filter((binding) => binding !== turn) : all;
    }

    /** Of its first key, in the present situation. */
    nameOf(action: Action): string {
        const keys = [...this.actions].filter(([input, actions]) => isKey(input) && actions.includes(action));
        return keyNames(keys.map(([input]) => input)).split(', ')[0];
    }

    /** Whatever had that key gets this action's old one. */
    rebind(section: Section, action: Action, code: string): void {
        const inUse = this.entries();
        const old = inUse
            .find((each) => each.section === section && each.action === action)
            ?.inputs.find(isKey);
        const choose = (where: Section, what: Action, keys: string[]) =>
            this.chosen.set(`${where}.${what}`, keys.join(' '));
        for (const other of inUse.filter(({ inputs }) => inputs.includes(code)))
            choose(
                other.section,
                other.action,
                other.inputs.filter(isKey).flatMap((key) => (key === code ? (old ?? []) : key)),
            );
        choose(section, action, [code]);
        this.save();
    }

    reset(): void {
        this.chosen = new URLSearchParams();
        this.save();
    }

    private save(): void {
        saveSettings({ keys: this.chosen.toString() });
        this.refresh();
    }

    private asChosen(section: Section, binding: Binding): Binding {
        const actions = actionsOf(binding).map(([action, inputs]) => {
            const keys = this.chosen.get(`${section}.${action}`)?.split(' ').filter(Boolean);
            return [action, keys ? [...keys, ...inputs.filter((input) => !isKey(input))] : inputs] as const;
        });
        return { ...binding, actions: Object.fromEntries(actions) };
    }

    private entries(): { section: Section; action: Action; inputs: string[] }[] {
        return [this.situation, 'always' as const].flatMap((section) =>
            this.bindings(section)
                .flatMap(actionsOf)
                .map(([action, inputs]) => ({ section, action, inputs })),
        );
    }

    private refresh(): void {
        this.actions = new Map();
        for (const { action, inputs } of this.entries())
            for (const input of inputs) this.actions.set(input, [...(this.actions.get(input) ?? []), action]);
        this.revision++;
    }
}
