// What the operator sees, and can do.
import { byId, onSubmit, setText } from '../dom';
import { messageOf } from '../errors';
import { BYTES_MAX, limitText } from '../text';
import type { Api, Member, Room, Status } from './api';
import { BanList, banTarget } from './ban_list';
import { Charts } from './charts';
import { LiveMap } from './live_map';
import { LiveTable } from './live_table';

const BANS_REFRESH_MS = 15000;

function summary(status: Status): string {
    const minutes = Math.floor(status.uptime_seconds / 60);
    return [
        status.level.name,
        `${status.players} of ${status.capacity} players`,
        `${status.spectators} watching`,
        `${status.tick_rate} Hz, ${status.overruns} overruns`,
        `up ${Math.floor(minutes / 60)} h ${minutes % 60} min`,
        `version ${status.version}`,
    ].join(' · ');
}

function connectionOf({ transport, spectator, state }: Member): string {
    if (state === 'away') return 'dropped';
    return transport + (state === 'loading' ? ', loading' : spectator ? ', watching' : '');
}

export function showHealth(word: string): void {
    setText(byId('health'), word);
    byId('health').classList.toggle('bad', word !== 'healthy');
}

export class Dashboard {
    private readonly charts = new Charts();
    private readonly map = new LiveMap();
    private roomName = '';
    private bansReadAt = -Infinity;
    private accused: Member | undefined;

    private readonly rooms = new LiveTable<Room>(byId('rooms'), {
        key: (room) => room.name,
        cells: (room) => [room.name, String(room.players.length)],
        actions: { Show: (room) => (this.roomName = room.name) },
    });
    private readonly members = new LiveTable<Member>(byId('players'), {
        key: (member) => `${member.number} ${member.player_id}`,
        cells: (member) => [
            member.name,
            member.player_id,
            member.address,
            connectionOf(member),
            ...(member.state === 'away' || member.transport === 'bot'
                ? ['', '']
                : [`${member.round_trip_ms.toFixed(0)} ms`, `${(100 * member.loss_ratio).toFixed(1)}%`]),
        ],
        isFaded: ({ state }) => state === 'away',
        hasNoActions: ({ transport }) => transport === 'bot',
        actions: {
            Kick: (member) => this.order(this.api.kick(member), `Kicked ${member.name}.`),
            'Ban…': (member) => this.accuse(member),
        },
    });
    private readonly refusals = new LiveTable<[string, number]>(byId('refusals'), {
        key: ([reason]) => reason,
        cells: ([reason, count]) => [reason, String(count)],
    });
    private readonly bans = new BanList((ban) =>
        this.order(this.api.unban(ban), `Unbanned ${ban.name ?? banTarget(ban)}.`),
    );

    constructor(public api: Api) {
        const line = byId('say-text', HTMLInputElement);
        const lineFits = limitText(line, byId('say-problem'), BYTES_MAX.line);
        onSubmit(byId('say'), () => {
            if (lineFits())
                this.order(
                    this.api.say(line.value).then(() => (line.value = '')),
                    'Said to every room.',
                );
        });
        const reasonFits = limitText(
            byId('ban-reason', HTMLInputElement),
            byId('ban-problem'),
            BYTES_MAX.banReason,
        );
        onSubmit(byId('ban-form'), () => (reasonFits() ? this.ban() : undefined));
        byId('ban-cancel').onclick = () => byId('ban', HTMLDialogElement).close();
    }

    async refresh(): Promise<void> {
        const status = await this.api.status();
        byId('dashboard').hidden = false;
        setText(byId('summary'), summary(status));
        showHealth(!status.healthy ? 'stalled' : status.draining ? 'draining' : 'healthy');
        this.charts.update(status);
        this.rooms.update(status.rooms);
        this.refusals.update(Object.entries(status.refusals).filter(([, count]) => count > 0));
        const busiest = status.rooms.find(({ players }) => players.length > 0) ?? status.rooms.at(0);
        const room = status.rooms.find(({ name }) => name === this.roomName) ?? busiest;
        setText(byId('room-title'), room ? `Room ${room.name} · ${room.level.name}` : 'No room is open');
        this.members.update(room?.players ?? []);
        const { hash } = (room ?? status).level;
        if (this.map.hash !== hash) this.map.setLevel(await this.api.map(hash));
        this.map.draw(room?.players ?? [], this.members.pointedAt?.number);
        if (performance.now() - this.bansReadAt > BANS_REFRESH_MS) await this.refreshBans();
    }

    private async refreshBans(): Promise<void> {
        this.bansReadAt = performance.now();
        this.bans.update((await this.api.bans()).bans);
    }

    private order(request: Promise<unknown>, done: string): void {
        void request
            .then(
                () => done,
                (error: unknown) => `That failed: ${messageOf(error)}.`,
            )
            .then((outcome) => {
                setText(byId('outcome'), outcome);
                this.bansReadAt = -Infinity;
            });
    }

    private accuse(member: Member): void {
        this.accused = member;
        setText(byId('ban-title'), `Ban ${member.name}`);
        byId('ban-form', HTMLFormElement).reset();
        setText(byId('ban-problem'), '');
        byId('ban', HTMLDialogElement).showModal();
    }

    private ban(): void {
        if (!this.accused) return;
        const { name, player_id, address } = this.accused;
        const target = byId('ban-by', HTMLSelectElement).value === 'address' ? { address } : { player_id };
        const seconds = Number(byId('ban-seconds', HTMLSelectElement).value) || undefined;
        const reason = byId('ban-reason', HTMLInputElement).value;
        const request = this.api.ban({ ...target, name, seconds, reason });
        request.then(
            () => byId('ban', HTMLDialogElement).close(),
            (error: unknown) => setText(byId('ban-problem'), `That failed: ${messageOf(error)}.`),
        );
        this.order(request, `Banned ${name}.`);
    }
}
