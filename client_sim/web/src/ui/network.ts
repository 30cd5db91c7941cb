// The network panel.
import type { Stats } from '../core/types';
import { byId, element, setText } from '../dom';
import type { Frame, Link } from '../messages';

const SAMPLE_SECONDS = 0.5;

const milliseconds = (seconds: number) => `${(1000 * seconds).toFixed(0)} ms`;

function describe(
    { stats, subject, playing, transport }: Frame,
    before: Stats,
    seconds: number,
): Record<string, string> {
    const rate = (key: 'bytesDown' | 'bytesUp') =>
        `${(Math.max(stats[key] - before[key], 0) / seconds / 1000).toFixed(1)} kB/s`;
    const { x, y, z } = stats.serverPosition;
    return {
        ...(transport && { Transport: transport }),
        'Round trip': milliseconds(stats.roundTrip),
        Jitter: milliseconds(stats.jitter),
        Loss: `${(100 * stats.loss).toFixed(1)}%`,
        Down: rate('bytesDown'),
        Up: rate('bytesUp'),
        'Others trail by': milliseconds(stats.viewDelay),
        'Ticks predicted': String(stats.ticks),
        Corrections: String(stats.corrections),
        '· late input': String(stats.correctionsMissingInput),
        '· refused hook': String(stats.correctionsRefusedClaim),
        '· other player': String(stats.correctionsOtherPlayer),
        '· mismatch': String(stats.correctionsMismatch),
        ...(stats.mismatchedField && { '· last in': stats.mismatchedField }),
        ...(stats.scriptError && { 'Script error': stats.scriptError }),
        'Server position': playing && subject ? [x, y, z].map((value) => value.toFixed(1)).join(', ') : '',
    };
}

export class NetworkPanel {
    private readonly panel = byId('network');
    private readonly lag = byId('added-lag', HTMLInputElement);
    private readonly loss = byId('added-loss', HTMLInputElement);
    private last: { stats: Stats; at: number } | undefined;

    constructor(private readonly setLink: (link: Link) => void) {
        this.panel.addEventListener('input', () => this.apply());
    }

    get showsGhost(): boolean {
        return !this.panel.hidden && byId('ghost', HTMLInputElement).checked;
    }

    toggle(): void {
        this.panel.hidden = !this.panel.hidden;
    }

    apply(): void {
        setText(byId('added-lag-value'), `${this.lag.value} ms`);
        setText(byId('added-loss-value'), `${this.loss.value}%`);
        this.setLink({ roundTrip: this.lag.valueAsNumber / 1000, loss: this.loss.valueAsNumber / 100 });
    }

    update(frame: Frame): void {
        const [now, last] = [frame.time, this.last];
        if (last && Math.abs(now - last.at) < SAMPLE_SECONDS) return;
        this.last = { stats: frame.stats, at: now };
        if (!last) return;
        const figures = Object.entries(describe(frame, last.stats, now - last.at));
        byId('network-figures').replaceChildren(
            ...figures.flatMap(([name, value]) => [element('dt', '', name), element('dd', '', value)]),
        );
    }
}
