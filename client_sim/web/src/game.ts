// The game page: joins the worker, the stage and the panels to each other.
import { State } from './core/types';
import { byId } from './dom';
import type { Action } from './input/bindings';
import { Steering } from './input/steering';
import { Joining } from './joining';
import type { Frame, Reply, Request, Status } from './messages';
import { noteTeams } from './palette';
import type { Stage } from './scene/stage';
import type { Settings } from './storage';
import { Chat } from './ui/chat';
import { showHelpFor } from './ui/help';
import { Hud } from './ui/hud';
import { Menu } from './ui/menu';
import { ModePanel } from './ui/mode';
import { NetworkPanel } from './ui/network';
import type { Notice } from './ui/notice';
import { NameTags, Scoreboard } from './ui/players';
import { ReplayBar } from './ui/replay_bar';

export const RELOAD = { label: 'Reload', run: () => location.reload() };

export class Game {
    private readonly worker = new Worker('worker.js');
    private readonly send = (request: Request) => this.worker.postMessage(request);
    private readonly hud = new Hud((point) => this.stage.lens.onScreen(point));
    private readonly tags = new NameTags((point) => this.stage.lens.onScreen(point));
    private readonly mode = new ModePanel((point) => this.stage.lens.onScreen(point), this.send);
    private readonly chat = new Chat((text) => this.send({ type: 'say', text }));
    private readonly network = new NetworkPanel((link) => this.send({ type: 'link', link }));
    private readonly replayBar = new ReplayBar(this.send);
    private readonly joining: Joining;
    private readonly steering: Steering;
    private readonly menu: Menu;
    private status: Status | undefined;
    private readonly scoreboard = new Scoreboard();
    private levelName = '';

    constructor(
        canvas: HTMLCanvasElement,
        private readonly stage: Stage,
        settings: Settings,
        private readonly notice: Notice,
    ) {
        this.joining = new Joining(settings, notice, this.send);
        this.steering = new Steering(
            settings,
            (intent) => this.send({ type: 'intent', intent }),
            (action) => this.act(action),
        );
        this.menu = new Menu(canvas, settings, {
            rejoin: (spectator = this.joining.spectator) => {
                this.joining.spectator = spectator;
                this.joining.join();
            },
            openReplay: (file) => {
                notice.busy('Opening the replay…');
                this.send({ type: 'replay', file });
            },
        });
        this.worker.onmessage = ({ data }: MessageEvent<Reply>) => this.receive(data);
        this.worker.onerror = () => notice.problem('The game stopped', 'Its worker could not run.', RELOAD);
    }

    start(): void {
        this.menu.show();
        this.joining.join();
        this.requestFrame();
    }

    /** One frame is asked for at a time, so a slow machine draws the present and never a backlog. */
    private requestFrame(): void {
        requestAnimationFrame(() => {
            this.steering.poll();
            this.send({ type: 'frame' });
        });
    }

    private receive(reply: Reply): void {
        switch (reply.type) {
            case 'frame':
                this.requestFrame();
                if (reply.frame) this.draw(reply.frame);
                return;
            case 'level':
                this.levelName = reply.level.name;
                return this.stage.setLevel(reply.level);
            case 'status':
                return this.changeStatus(reply.status);
            case 'unsaid':
                return this.chat.note(
                    this.status?.isReplay
                        ? 'There is no chat in a replay.'
                        : 'Not sent. Wait a moment, and try again.',
                );
            case 'bad replay':
                return this.notice.problem('Cannot open that replay', `The cause: ${reply.message}.`, {
                    label: 'Back',
                    run: () => (this.status ? this.joining.report(this.status) : this.notice.clear()),
                });
            case 'crash':
                return this.notice.problem('The game stopped', `The cause: ${reply.message}.`, RELOAD);
        }
    }

    private changeStatus(status: Status): void {
        this.status = status;
        this.joining.report(status);
        this.menu.setWatching(status.isReplay || this.joining.spectator);
        if (status.state !== State.Playing) return;
        if (status.isReplay) this.menu.hide();
        else this.network.apply();
        if (status.message) this.chat.note(status.message);
    }

    private act(action: Action): void {
        this.menu.hide();
        if (action === 'chat') this.chat.open();
        if (action === 'network') this.network.toggle();
        if (action === 'pause') this.replayBar.togglePause();
        if (action === 'help') byId('help').hidden = !byId('help').hidden;
    }

    private draw(frame: Frame): void {
        noteTeams(frame.players);
        this.steering.observe(frame);
        this.stage.showGhost = this.network.showsGhost;
        this.stage.draw(frame);
        for (const part of [this.hud, this.mode, this.tags, this.chat, this.network, this.replayBar])
            part.update(frame);
        showHelpFor(frame);
        byId('scores').hidden = !this.steering.isHeld('scores');
        if (!byId('scores').hidden) this.scoreboard.show(frame, this.levelName);
    }
}
