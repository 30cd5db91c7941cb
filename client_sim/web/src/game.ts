// The game page: joins the worker, the stage and the panels to each other.
import { State } from './core/types';
import { byId } from './dom';
import type { Action } from './input/bindings';
import { Keymap } from './input/keymap';
import { Steering } from './input/steering';
import { Joining } from './joining';
import type { Frame, Reply, Request, Status } from './messages';
import { noteTeams, teamColor } from './palette';
import type { Readings } from './readings';
import { qualityNamed } from './scene/quality';
import type { Stage } from './scene/stage';
import { Sounds } from './sound/sounds';
import type { Settings } from './storage';
import { sentence } from './text';
import { Chat } from './ui/chat';
import { Help } from './ui/help';
import { Hud, type Project } from './ui/hud';
import { Kit } from './ui/kit';
import { Markers } from './ui/markers';
import { Menu } from './ui/menu';
import { ModePanel } from './ui/mode';
import { NetworkPanel } from './ui/network';
import type { Notice } from './ui/notice';
import { NameTags, Scoreboard, showTeams } from './ui/players';
import { ReplayBar } from './ui/replay_bar';
import { Studio } from './ui/studio';
import { Troubles } from './ui/troubles';

export const RELOAD = { label: 'Reload', run: () => location.reload() };

const RENAME_RETRY_MS = 2000;

export class Game {
    private readonly worker = new Worker('worker.js');
    private readonly send = (request: Request) => this.worker.postMessage(request);
    private readonly project: Project = (point) => this.stage.lens.onScreen(point);
    private readonly chat = new Chat((text) => this.send({ type: 'say', text }));
    private readonly network = new NetworkPanel((link) => this.send({ type: 'link', link }));
    private readonly replayBar = new ReplayBar(this.send);
    private readonly scoreboard = new Scoreboard();
    private readonly troubles = new Troubles();
    private readonly joining: Joining;
    private readonly steering: Steering;
    private readonly menu: Menu;
    private readonly help: Help;
    private readonly studio: Studio;
    private readonly parts: { update(frame: Frame): void }[];
    private status: Status | undefined;
    private levelName = '';
    private serverProblem = '';

    constructor(
        private readonly stage: Stage,
        private readonly readings: Readings,
        private readonly settings: Settings,
        private readonly notice: Notice,
    ) {
        const { art, lens } = stage;
        const keymap = new Keymap(settings);
        const sounds = new Sounds(art, settings);
        this.joining = new Joining(settings, notice, this.send);
        this.help = new Help(keymap);
        this.steering = new Steering(
            settings,
            keymap,
            (intent) => this.send({ type: 'intent', intent }),
            (action) => this.act(action),
        );
        this.menu = this.createMenu();
        this.studio = this.createStudio(sounds);
        this.parts = [
            ...[
                new Hud(this.project, keymap),
                new Kit(art, keymap, readings),
                new Markers(lens, art, readings),
            ],
            ...[new ModePanel(this.send), new NameTags(this.project), { update: showTeams }],
            ...[this.chat, this.network, this.replayBar, this.help, sounds, this.studio],
        ];
        byId('touch-chat').onclick = () => this.chat.open();
        this.worker.onmessage = ({ data }: MessageEvent<Reply>) => this.receive(data);
        this.worker.onerror = () => notice.problem('The game stopped', 'Its worker could not run.', RELOAD);
    }

    start(): void {
        this.menu.show();
        this.joining.join();
        this.requestFrame();
    }

    private createMenu(): Menu {
        return new Menu(byId('stage'), this.settings, {
            changeRole: (spectator) => {
                this.joining.spectator = spectator;
                this.joining.join();
            },
            rename: () => this.rename(),
            changeQuality: () => this.stage.setQuality(qualityNamed(this.settings.quality)),
            showControls: () => this.help.open(),
            openReplay: (file) => {
                this.notice.busy('Opening the replay…');
                this.send({ type: 'replay', file });
            },
        });
    }

    private createStudio(sounds: Sounds): Studio {
        return new Studio(this.stage.art, {
            send: (name, text = '') => this.send({ type: 'send', name, text }),
            field: (id, name) => {
                const numbers = this.readings.field(id, name);
                return numbers.length === 3 ? { x: numbers[0], y: numbers[1], z: numbers[2] } : numbers.at(0);
            },
            tuning: (key) => this.readings.tuning(key),
            toScreen: this.project,
            teamColor: (team) => (team >= 1 ? teamColor(team).getStyle() : 'white'),
            play: (name, point) => sounds.play(name, point),
        });
    }

    /** Without a match, the next join takes the name along. */
    private rename(): void {
        if (this.status?.state !== State.Closed && !this.status?.isReplay)
            this.send({ type: 'rename', text: this.settings.name });
    }

    /** One frame is asked for at a time, so a slow machine draws the present and never a backlog. */
    private requestFrame(): void {
        requestAnimationFrame(() => {
            this.steering.poll();
            this.send({ type: 'frame', questions: this.readings.takeQuestions() });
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
            case 'bulletin':
                this.serverProblem = reply.problem;
                return void this.stage.art.load(reply.artUrl);
            case 'status':
                return this.changeStatus(reply.status);
            case 'said':
                if (reply.sent) return this.chat.settle('');
                return this.chat.settle(
                    this.status?.isReplay
                        ? 'There is no chat in a replay.'
                        : 'Not sent. Wait a moment, and try again.',
                );
            case 'renamed':
                if (!reply.sent) setTimeout(() => this.rename(), RENAME_RETRY_MS);
                return;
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
        this.menu.setRole(
            status.isReplay || this.joining.spectator,
            status.isReplay || !this.joining.hasToken,
        );
        if (status.state !== State.Playing) return;
        if (status.isReplay) {
            this.menu.hide();
            this.replayBar.warn(sentence(status.message));
            return;
        }
        this.network.apply();
        if (status.message) this.chat.note(sentence(status.message));
    }

    private act(action: Action): void {
        if (action === 'network') return this.network.toggle();
        if (action === 'help') return this.help.toggle();
        if (action === 'scores') return;
        this.menu.hide();
        if (action === 'chat') this.chat.open();
        if (action === 'pause') this.replayBar.togglePause();
    }

    private draw(frame: Frame): void {
        const { art } = this.stage;
        this.readings.takeAnswers(frame.answers);
        noteTeams(frame.standings, art.looks);
        this.steering.observe(frame, art.looks.text('camera') === 'first');
        this.stage.showGhost = this.network.showsGhost;
        this.stage.draw(frame);
        for (const part of this.parts) part.update(frame);
        this.menu.setTitle(art.looks.text('title') ?? 'Grapnel');
        const unsaved = this.serverProblem && `The last save was not taken up: ${this.serverProblem}`;
        this.troubles.update(
            art.progress,
            [unsaved, ...art.problems, ...this.studio.problems].filter(Boolean),
        );
        byId('scores').hidden = !this.steering.isHeld('scores');
        if (!byId('scores').hidden) this.scoreboard.show(frame, this.levelName);
    }
}
