// The list of controls, in which any key can be changed.
import { byId, element, row } from '../dom';
import type { Action, Binding, Section } from '../input/bindings';
import { actionsOf, keyNames, type Keymap } from '../input/keymap';

const TITLES = { foot: 'On foot', flight: 'In the air', watching: 'Watching', always: 'At any time' };

export class Help {
    private readonly panel = byId('help');
    private shown = 0;
    private asking: { section: Section; action: Action } | undefined;

    constructor(private readonly keymap: Keymap) {
        byId('help-reset').onclick = () => keymap.reset();
        byId('help-close').onclick = () => this.close();
        // Ahead of the game and the menu, which must not act on the key.
        addEventListener('keydown', (event) => this.answer(event, event.code), { capture: true });
        addEventListener('mousedown', (event) => this.answer(event, `Mouse${event.button}`), {
            capture: true,
        });
    }

    toggle(): void {
        this.panel.hidden = !this.panel.hidden;
    }

    open(): void {
        this.panel.hidden = false;
        this.panel.querySelector('button')?.focus();
    }

    update(): void {
        if (this.keymap.revision === this.shown) return;
        this.shown = this.keymap.revision;
        const focused = document.activeElement?.closest('#help-rows button')?.id;
        const rows = [this.keymap.situation, 'always' as const].flatMap((section) => [
            element(
                'tr',
                '',
                ...[TITLES[section], 'Keys', 'Gamepad'].map((title) => element('th', '', title)),
            ),
            ...this.keymap
                .bindings(section)
                .map((binding) => row(binding.what, this.keysOf(section, binding), binding.pad)),
        ]);
        byId('help-rows').replaceChildren(
            ...rows,
            row('Menu, and free the mouse', element('kbd', '', 'Esc'), ''),
        );
        if (focused) document.getElementById(focused)?.focus();
    }

    private close(): void {
        this.panel.hidden = true;
        byId('controls').focus();
    }

    private keysOf(section: Section, binding: Binding): HTMLElement {
        const buttons = actionsOf(binding).map(([action, inputs]) => {
            const button = element('button', 'key', keyNames(inputs) || 'none');
            button.id = `key-${action.replace(' ', '-')}`;
            button.title = `Change the key for ${action.replace('game ', '')}`;
            button.onclick = () => {
                this.asking = { section, action };
                button.textContent = 'Press a key…';
            };
            return button;
        });
        return element('span', 'keys', ...buttons);
    }

    private answer(event: Event, code: string): void {
        const { asking } = this;
        if (!asking && code === 'Escape') this.panel.hidden = true;
        if (!asking || (event instanceof KeyboardEvent && event.repeat)) return;
        event.preventDefault();
        event.stopImmediatePropagation();
        this.asking = undefined;
        if (code !== 'Escape') this.keymap.rebind(asking.section, asking.action, code);
        this.shown = 0;
        // A new button takes this one's place, so the key's release cannot press it.
        this.update();
    }
}
