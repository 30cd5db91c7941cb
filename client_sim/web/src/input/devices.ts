// Keyboard, mouse and gamepads, as named inputs that are each held from 0 to 1.
import { byId } from '../dom';

export interface Listener {
    /** Returns whether the game has a use for that input. */
    pressed(input: string): boolean;
    uses(input: string): boolean;
    changed(): void;
    /** In pixels. */
    moved(right: number, down: number): void;
}

const DEAD_ZONE = 0.15;
export const PRESS_THRESHOLD = 0.4;

/** Keys that a focused control needs for itself. */
function belongsToPage({ target, code, ctrlKey, metaKey, altKey }: KeyboardEvent, game: Listener): boolean {
    const isFree = (modifier: string) => !game.uses(`${modifier}Left`) && !game.uses(`${modifier}Right`);
    if ((ctrlKey && isFree('Control')) || (altKey && isFree('Alt')) || metaKey) return true;
    if (!(target instanceof HTMLElement) || target === document.body) return false;
    return target.matches('select, [type=text], [type=password]') || /Space|Enter|Tab|Arrow/.test(code);
}

function readGamepads(): Map<string, number> {
    const inputs = new Map<string, number>();
    const note = (input: string, value: number) => {
        if (value > DEAD_ZONE) inputs.set(input, (value - DEAD_ZONE) / (1 - DEAD_ZONE));
    };
    // Some browsers offer gamepads only to secure pages.
    for (const pad of 'getGamepads' in navigator ? navigator.getGamepads() : []) {
        if (pad?.mapping !== 'standard') continue;
        pad.buttons.forEach(({ value }, i) => note(`Pad${i}`, value));
        pad.axes.forEach((value, i) => note(`Axis${i}${value < 0 ? '-' : '+'}`, Math.abs(value)));
    }
    return inputs;
}

export class Devices {
    private readonly keys = new Set<string>();
    private pads = new Map<string, number>();

    constructor(private readonly listener: Listener) {
        addEventListener('keydown', (event) => {
            if (belongsToPage(event, listener)) return;
            const isUsed = event.repeat ? this.keys.has(event.code) : this.press(event.code);
            // Tab must also lead into the menu.
            if (isUsed && !(event.code === 'Tab' && !byId('menu').hidden)) event.preventDefault();
        });
        addEventListener('keyup', (event) => this.release(event.code));
        addEventListener('mousedown', (event) => {
            if (document.pointerLockElement && this.press(`Mouse${event.button}`)) event.preventDefault();
        });
        addEventListener('mouseup', (event) => this.release(`Mouse${event.button}`));
        addEventListener('mousemove', (event) => {
            if (document.pointerLockElement) listener.moved(event.movementX, event.movementY);
        });
        addEventListener('contextmenu', (event) => {
            if (event.target instanceof Element && event.target.closest('#stage')) event.preventDefault();
        });
        // The release would go to another window.
        addEventListener('blur', () => this.release(...this.keys));
    }

    *held(): Iterable<[string, number]> {
        for (const key of this.keys) yield [key, 1];
        yield* this.pads;
    }

    pollGamepads(): void {
        const before = this.pads;
        this.pads = readGamepads();
        for (const [input, value] of this.pads)
            if (value >= PRESS_THRESHOLD && (before.get(input) ?? 0) < PRESS_THRESHOLD)
                this.listener.pressed(input);
    }

    private press(input: string): boolean {
        if (!this.listener.pressed(input)) return false;
        this.keys.add(input);
        this.listener.changed();
        return true;
    }

    private release(...inputs: string[]): void {
        for (const input of inputs) this.keys.delete(input);
        this.listener.changed();
    }
}
