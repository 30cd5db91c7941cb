// Pause, speed and seek.
import { byId, setText } from '../dom';
import type { Frame, Request } from '../messages';

function minutes(seconds: number): string {
    return `${Math.floor(seconds / 60)}:${(Math.floor(10 * (seconds % 60)) / 10).toFixed(1).padStart(4, '0')}`;
}

function isOver({ position, duration }: NonNullable<Frame['replay']>): boolean {
    return position >= duration;
}

export class ReplayBar {
    private readonly position = byId('replay-position', HTMLInputElement);
    private readonly speed = byId('replay-speed', HTMLSelectElement);
    private replay: Frame['replay'];
    private dragging = false;

    constructor(private readonly send: (request: Request) => void) {
        byId('replay-pause').addEventListener('click', () => this.togglePause());
        this.speed.addEventListener('change', () => {
            if (this.replay?.speed) send({ type: 'speed', speed: Number(this.speed.value) });
        });
        this.position.addEventListener('input', () =>
            send({ type: 'seek', seconds: this.position.valueAsNumber }),
        );
        this.position.addEventListener('pointerdown', () => (this.dragging = true));
        // After a choice with the mouse, the keys go back to the game. One by keyboard keeps its place.
        this.speed.addEventListener('pointerdown', () =>
            this.speed.addEventListener('change', () => this.speed.blur(), { once: true }),
        );
        addEventListener('pointerup', () => (this.dragging = false));
    }

    togglePause(): void {
        if (!this.replay) return;
        const restarts = isOver(this.replay);
        if (restarts) this.send({ type: 'seek', seconds: 0 });
        this.send({ type: 'speed', speed: this.replay.speed && !restarts ? 0 : Number(this.speed.value) });
    }

    warn(text: string): void {
        setText(byId('replay-warning'), text);
    }

    update({ replay, cut }: Frame): void {
        this.replay = replay;
        byId('replay').hidden = !replay;
        if (!replay) return;
        this.position.max = String(replay.duration);
        if (!this.dragging) this.position.valueAsNumber = replay.position;
        if (cut && replay.speed) this.speed.value = String(replay.speed);
        setText(byId('replay-pause'), replay.speed && !isOver(replay) ? 'Pause' : 'Play');
        setText(byId('replay-time'), `${minutes(replay.position)} / ${minutes(replay.duration)}`);
    }
}
