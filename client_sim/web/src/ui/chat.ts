// Chat, and the news of who downed whom.
import { byId, element, onSubmit } from '../dom';
import type { Frame } from '../messages';
import { coloredName } from './players';

const LINES_MAX = { chat: 8, news: 4 };

function append(list: keyof typeof LINES_MAX, ...parts: (Node | string)[]): void {
    const lines = byId(`${list}-lines`);
    lines.append(element('li', '', ...parts));
    while (lines.childElementCount > LINES_MAX[list]) lines.firstElementChild?.remove();
}

export class Chat {
    private readonly input = byId('chat-input', HTMLInputElement);

    constructor(say: (text: string) => void) {
        onSubmit(byId('chat'), () => {
            if (this.input.value.trim()) say(this.input.value);
            this.input.value = '';
            this.input.blur();
        });
        this.input.addEventListener('blur', () => (this.input.hidden = true));
        this.input.addEventListener('keydown', ({ code }) => {
            if (code === 'Escape') this.input.blur();
        });
    }

    open(): void {
        this.input.hidden = false;
        this.input.focus();
    }

    /** A line from the server, or from the page itself. */
    note(text: string): void {
        append('chat', element('em', '', text));
    }

    update({ events, players }: Frame): void {
        const name = (id: number) =>
            coloredName(id, players.find((player) => player.id === id)?.name ?? 'someone');
        for (const event of events) {
            if (event.type === 'chat' && !event.name) this.note(event.text);
            else if (event.type === 'chat')
                append('chat', coloredName(event.player, event.name), ' ', element('bdi', '', event.text));
            if (event.type !== 'died') continue;
            if (event.subject && event.subject !== event.player)
                append('news', name(event.subject), ' downed ', name(event.player));
            else append('news', name(event.player), ' went down');
        }
    }
}
