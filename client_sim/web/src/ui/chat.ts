// Chat, and the news of who downed whom.
import { byId, element, onSubmit } from '../dom';
import type { Frame } from '../messages';
import { BYTES_MAX, limitText } from '../text';
import { coloredName } from './players';

const LINES_MAX = { chat: 8, news: 4 };
/** How the server answers a line that its room has no time for. */
const REFUSAL = 'your line was not sent';

function append(list: keyof typeof LINES_MAX, ...parts: (Node | string)[]): void {
    const lines = byId(`${list}-lines`);
    lines.append(element('li', '', ...parts));
    while (lines.childElementCount > LINES_MAX[list]) lines.firstElementChild?.remove();
}

export class Chat {
    private readonly input = byId('chat-input', HTMLInputElement);
    private readonly problem = byId('chat-problem');
    private lastSaid = '';

    constructor(say: (text: string) => void) {
        const fits = limitText(this.input, this.problem, BYTES_MAX.line);
        onSubmit(byId('chat'), () => {
            if (!this.input.value.trim()) this.settle('');
            else if (fits()) say((this.lastSaid = this.input.value));
        });
        this.input.addEventListener('blur', () => (this.input.hidden = this.problem.hidden = true));
        this.input.addEventListener('keydown', ({ code }) => {
            if (code === 'Escape') this.input.blur();
        });
    }

    open(): void {
        this.input.hidden = this.problem.hidden = false;
        this.input.focus();
    }

    /** The line stays in the box until it is known to have gone. */
    settle(problem: string): void {
        this.problem.textContent = problem;
        if (problem) return;
        this.input.value = '';
        this.input.blur();
    }

    /** A line from the server, or from the page itself. */
    note(text: string): void {
        append('chat', element('em', '', text));
    }

    update({ events, standings, cut, replay }: Frame): void {
        // What was said before a seek belongs to another moment.
        if (cut && replay) for (const list of ['chat-lines', 'news-lines']) byId(list).replaceChildren();
        const name = (id: number) =>
            coloredName(id, standings.find((player) => player.id === id)?.name ?? 'someone');
        for (const event of events) {
            if (event.type === 'chat' && !event.name && event.text.includes(REFUSAL))
                this.input.value ||= this.lastSaid;
            if (event.type === 'chat' && !event.name) this.note(event.text);
            else if (event.type === 'chat')
                append('chat', coloredName(event.player, event.name), ' ', element('bdi', '', event.text));
            if (event.type !== 'died') continue;
            if (event.subject !== event.player && standings.some(({ id }) => id === event.subject))
                append('news', name(event.subject), ' downed ', name(event.player));
            else append('news', name(event.player), ' went down');
        }
    }
}
