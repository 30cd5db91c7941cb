// What an author needs to know while play goes on: how the art is getting on, and what is broken.
import { byId, element, resize, setText } from '../dom';

const LINES_MAX = 4;

export class Troubles {
    private dismissed = '';
    private shown = '';

    constructor() {
        byId('troubles-close').onclick = () => (this.dismissed = this.shown);
    }

    update(progress: number | undefined, lines: string[]): void {
        byId('loading').hidden = progress === undefined;
        if (progress !== undefined) byId('loading-bar', HTMLProgressElement).value = progress;
        this.shown = lines.join('\n');
        if (!this.shown) this.dismissed = '';
        byId('troubles').hidden = this.shown === this.dismissed || !this.shown;
        const listed =
            lines.length > LINES_MAX
                ? [...lines.slice(0, LINES_MAX - 1), `And ${lines.length - LINES_MAX + 1} more.`]
                : lines;
        resize(byId('troubles-lines'), listed.length, () => element('li', '')).forEach((item, i) =>
            setText(item, listed[i]),
        );
    }
}
