// Pause, speed and seek.
import { byId, setText } from '../dom';
import type { Frame, Request } from '../messages';

function minutes(seconds: number): string {
    return `${Math.floor(seconds / 60)}:${(Math.floor(10 * (seconds % 60)) / 10).toFixed(1).padStart(4, '0')}`;
}

export class ReplayBar {
    private readonly position = byId('replay-position', HTMLInputElement);
    private readonly speed = byId('replay-speed', HTMLSelectElement);
    private replay: Frame['replay'];
    private dragging = false;

    constructor(private readonly send: (request: Request) => void) {
        byId('replay-pause').addEventListener('click', () => this.togglePause());
        this.speed.addEventListener('change', () => {
            send({ type: 'speed', speed: Number(this.speed.value) });
            this.speed.blur();
        });
        this.position.addEventListener('input', () =>
            send({ type: 'seek', seconds: this.position.valueAsNumber }),
        );
        this.position.addEventListener('pointerdown', () => (this.dragging = true));
        addEventListener('pointerup', () => (this.dragging = false));
    }

    togglePause(): void {
        if (this.replay)
            this.send({ type: 'speed', speed: this.replay.speed ? 0 : Number(this.speed.value) });
    }

    update({ replay, cut }: Frame): void {
        this.replay = replay;
        byId('replay').hidden = !replay;
        if (!replay) return;
        this.position.max = String(replay.duration);
        if (!this.dragging) this.position.valueAsNumber = replay.position;
        if (cut && replay.speed) this.speed.value = String(replay.speed);
        setText(byId('replay-pause'), replay.speed ? 'Pause' : 'Play');
        setText(byId('replay-time'), `${minutes(replay.position)} / ${minutes(replay.duration)}`);
    }
}
