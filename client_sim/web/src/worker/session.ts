// One client, from joining or opening a replay until the next.
import type { Client } from '../core/client';
import { Kind, State } from '../core/types';
import type { Frame, Intent, Level, Question, Reply } from '../messages';
import { findAim, findProspects } from './aim';
import { CameraRig } from './camera';
import { Census } from './census';
import { fetchLevel, onWebPort } from './level_fetch';

const IDLE_UPDATE_SECONDS = 1 / 60;

const clock = () => performance.now() / 1000;

export class Session {
    private readonly rig: CameraRig;
    private readonly census: Census;
    private intent: Intent | undefined;
    private timer: ReturnType<typeof setTimeout> | undefined;
    private reported = '';
    private bulletin = '';
    private levelHash = 0n;
    private fetching = '';
    private speed = 1;
    private cut = true;
    private framedAt = clock();
    private time = clock();

    constructor(
        readonly client: Client,
        /** Of the server. A replay has none. */
        private readonly url: string | undefined,
        private readonly reply: (reply: Reply) => void,
        private readonly crash: (error: unknown) => void,
    ) {
        this.rig = new CameraRig(client);
        this.census = new Census(client);
        this.tick();
    }

    stop(): void {
        clearTimeout(this.timer);
        this.fetching = '';
    }

    end(): void {
        this.stop();
        this.client.destroy();
    }

    /** The core hears of each change at once, so that it keeps a press that is shorter than a tick. */
    intend(intent: Intent): void {
        const changed = intent.controls.buttons !== this.intent?.controls.buttons;
        this.intent = intent;
        if (changed) this.steer();
    }

    seek(seconds: number): void {
        this.client.seek(seconds);
        this.cut = true;
    }

    setSpeed(speed: number): void {
        this.client.setSpeed((this.speed = speed));
    }

    frame(questions: Question[]): Frame | undefined {
        const { client, intent, cut } = this;
        this.update();
        if (!this.levelHash || !intent) return undefined;
        const seconds = clock() - this.framedAt;
        this.framedAt += seconds;
        this.time += seconds * this.speed;
        this.cut = false;

        const own = client.playerId();
        const { players, bodies } = this.census.take(seconds * this.speed);
        const subject = players.find(({ id }) => id === (own || intent.follow));
        const camera = this.rig.place(intent, subject, cut ? Infinity : seconds);
        this.census.markInSight(players, camera.position);
        if (!own) client.watch(subject?.id ?? 0, camera.position);
        const events = [];
        for (let event; (event = client.pollEvent());) events.push(event);
        return {
            time: this.time,
            cut,
            playing: own !== 0,
            subject,
            players,
            standings: this.census.standings(),
            bodies,
            events,
            buttons: client.buttons().filter(({ label }) => label),
            weapons: client.weapons().filter(({ owned }) => owned),
            answers: questions.map(({ id, name }) => (id ? client.field(id, name) : [client.tuning(name)])),
            values: { room: client.values(0), subject: subject ? client.values(subject.id) : [] },
            camera,
            prospects:
                own && subject ? findProspects(client, subject, bodies, intent) : { unhookable: false },
            stats: client.stats(),
            transport: client.transport(),
            tuning: {
                healthMax: client.tuning('health.max'),
                stallSpeed: client.tuning('aircraft.stall_speed'),
                boomerangBlades: client.tuning('boomerang.blades'),
            },
            replay: !this.url
                ? { position: client.replayPosition(), duration: client.replayDuration(), speed: this.speed }
                : undefined,
        };
    }

    private readonly tick = (): void => {
        try {
            this.update();
            if (this.client.state() === State.Closed) return;
            const wait = this.client.playerId() ? this.client.nextUpdate() - clock() : IDLE_UPDATE_SECONDS;
            this.timer = setTimeout(this.tick, Math.ceil(1000 * wait));
        } catch (error) {
            this.crash(error);
        }
    };

    private steer(): void {
        if (!this.intent || !this.client.playerId()) return;
        const { controls } = this.intent;
        this.client.setControls({ ...controls, pitch: findAim(this.client, this.intent).pitch });
    }

    private fetchWantedLevel(): void {
        const wanted = this.client.wantedLevel();
        if (wanted === this.fetching) return;
        this.fetching = wanted;
        if (!wanted || !this.url) return;
        fetchLevel(this.url, wanted)
            .then((bytes) => {
                if (this.fetching !== wanted) return;
                this.fetching = '';
                this.client.giveLevel(bytes);
            })
            .catch(this.crash);
    }

    private update(): void {
        const { client } = this;
        this.steer();
        client.update(clock());
        this.fetchWantedLevel();
        if (client.levelHash() !== this.levelHash) {
            this.levelHash = client.levelHash();
            this.cut = true;
            this.reply({ type: 'level', level: this.readLevel() });
        }
        this.reportBulletin();
        const [state, message] = [client.state(), client.message()];
        if (`${state} ${message}` === this.reported) return;
        this.reported = `${state} ${message}`;
        const status = {
            state,
            message,
            reason: client.closeReason(),

            isReplay: !this.url,
        };
        this.reply({ type: 'status', status });
    }

    /** A replay has none, and is drawn with the art of the match that came before it. */
    private reportBulletin(): void {
        const [art, problem] = [this.client.art(), this.client.serverProblem()];
        if (!this.url || !this.levelHash || `${art} ${problem}` === this.bulletin) return;
        this.bulletin = `${art} ${problem}`;
        this.reply({ type: 'bulletin', artUrl: art && onWebPort(this.url, `art/${art}.json`).href, problem });
    }

    private readLevel(): Level {
        const { client } = this;
        return {
            volumes: client.volumes(),
            hash: BigInt.asUintN(64, this.levelHash).toString(16).padStart(16, '0'),
            name: client.levelName(),
            bounds: client.bounds(),
            scenery: client.triangles(0),
            platforms: client.list(Kind.Platform).map((id) => ({ id, triangles: client.triangles(id) })),
        };
    }
}
