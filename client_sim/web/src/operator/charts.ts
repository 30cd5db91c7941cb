// Figures over the last minutes, from the differences between the server's counters.
import { byId, element, setText } from '../dom';
import type { Status } from './api';
import { freshContext } from './canvas';

const SPAN_SECONDS = 180;
const SAMPLE_SECONDS = 1;
/** Counters move in steps, which would show as spikes between one sample and the next. */
const SAMPLES_AVERAGED = 5;

type Counter = 'ticks' | 'tick_seconds_total' | 'bytes_sent' | 'bytes_received';

/** The nearest of 1, 2, 5, 10 and so on that is not below `value`. */
function roundCeiling(value: number): number {
    const power = 10 ** Math.floor(Math.log10(Math.max(value, 0.1)));
    return power * ([1, 2, 5].find((step) => step * power >= value) ?? 10);
}

class Chart {
    private readonly reading = element('b', '');
    private readonly canvas = element('canvas', '');
    private samples: { at: number; value: number }[] = [];

    constructor(
        title: string,
        private readonly unit: string,
        private readonly digits: number,
        private readonly color: string,
    ) {
        byId('charts').append(
            element('figure', 'panel', element('figcaption', '', title, this.reading), this.canvas),
        );
    }

    add(at: number, value: number): void {
        this.samples = [
            ...this.samples.filter((old) => old.at < at && old.at > at - SPAN_SECONDS),
            { at, value },
        ];
        setText(this.reading, `${value.toFixed(this.digits)} ${this.unit}`);
        const context = freshContext(this.canvas);
        const { clientWidth: width, clientHeight: height } = this.canvas;
        const top = roundCeiling(1.1 * Math.max(...this.samples.map((sample) => sample.value)));
        const x = (time: number) => width * (1 - (at - time) / SPAN_SECONDS);
        for (const sample of this.samples) context.lineTo(x(sample.at), height * (1 - sample.value / top));
        Object.assign(context, { strokeStyle: this.color, lineWidth: 1.5, fillStyle: `${this.color}30` });
        context.stroke();
        context.lineTo(width, height);
        context.lineTo(x(this.samples[0].at), height);
        context.fill();
        context.fillStyle = '#a9b4c8';
        context.fillText(`${Number(top.toPrecision(1))} ${this.unit}`, 2, 12);
        context.fillText(`${SPAN_SECONDS / 60} min ago`, 2, height - 4);
    }
}

export class Charts {
    private readonly tick = new Chart('Mean tick time', 'ms', 2, '#ff8a3d');
    private readonly sent = new Chart('Sent', 'kB/s', 0, '#19c3ff');
    private readonly received = new Chart('Received', 'kB/s', 0, '#a06bff');
    private readonly players = new Chart('Players', '', 0, '#3ddc6b');
    private recent: { at: number; status: Status }[] = [];

    update(status: Status): void {
        const at = performance.now() / 1000;
        if (at - (this.recent.at(-1)?.at ?? -Infinity) < SAMPLE_SECONDS) return;
        // Counters start again when the server does.
        const earlier = this.recent.filter((old) => old.status.uptime_seconds <= status.uptime_seconds);
        this.recent = [...earlier.slice(-SAMPLES_AVERAGED), { at, status }];
        if (earlier.length === 0) return;
        const [first] = this.recent;
        const gain = (counter: Counter) => status[counter] - first.status[counter];
        this.tick.add(at, (1000 * gain('tick_seconds_total')) / Math.max(gain('ticks'), 1));
        this.sent.add(at, gain('bytes_sent') / (at - first.at) / 1000);
        this.received.add(at, gain('bytes_received') / (at - first.at) / 1000);
        this.players.add(at, status.players);
    }
}
