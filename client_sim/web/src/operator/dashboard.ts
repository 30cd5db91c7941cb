// What the operator sees, and can do.
import { byId, onSubmit, setText } from '../dom';
import { messageOf } from '../errors';
import type { Api, Ban, Member, Room, Status } from './api';
import { Charts } from './charts';
import { LiveMap } from './live_map';
import { LiveTable } from './live_table';

const BANS_SHOWN_MAX = 200;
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

function banTarget(ban: Ban): string {
    return ban.player_id ?? ban.address ?? '';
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
        key: (member) => String(member.number),
        cells: (member) => [
            member.name,
            member.player_id,
            member.address,
            member.transport + (member.spectator ? ', watching' : ''),
            `${member.round_trip_ms.toFixed(0)} ms`,
            `${(100 * member.loss_ratio).toFixed(1)}%`,
        ],
        actions: {
            Kick: (member) => this.order(this.api.kick(member), `Kicked ${member.name}.`),
            'Ban…': (member) => this.accuse(member),
        },
    });
    private readonly refusals = new LiveTable<[string, number]>(byId('refusals'), {
        key: ([reason]) => reason,
        cells: ([reason, count]) => [reason, String(count)],
    });
    private readonly bans = new LiveTable<Ban>(byId('bans'), {
        key: (ban) => JSON.stringify([ban.player_id, ban.address]),
        cells: (ban) => [
            banTarget(ban),
            ban.reason ?? '',
            ban.expires ? new Date(1000 * ban.expires).toLocaleString() : 'never',
        ],
        actions: { Unban: (ban) => this.order(this.api.unban(ban), `Unbanned ${banTarget(ban)}.`) },
    });

    constructor(public api: Api) {
        const line = byId('say-text', HTMLInputElement);
        onSubmit(byId('say'), () => {
            this.order(this.api.say(line.value), 'Said to every room.');
            line.value = '';
        });
        onSubmit(byId('ban-form'), () => this.ban());
        byId('ban-cancel').onclick = () => byId('ban', HTMLDialogElement).close();
    }

    async refresh(): Promise<void> {
        const status = await this.api.status();
        byId('dashboard').hidden = false;
        setText(byId('summary'), summary(status));
        setText(byId('health'), !status.healthy ? 'stalled' : status.draining ? 'draining' : 'healthy');
        byId('health').classList.toggle('bad', !status.healthy || status.draining);
        this.charts.update(status);
        this.rooms.update(status.rooms);
        this.refusals.update(Object.entries(status.refusals).filter(([, count]) => count > 0));
        const room = status.rooms.find(({ name }) => name === this.roomName) ?? status.rooms.at(0);
        setText(byId('room-title'), room ? `Room ${room.name}` : 'No room is open');
        this.members.update(room?.players ?? []);
        const { hash } = (room ?? status).level;
        if (this.map.hash !== hash) this.map.setLevel(await this.api.map(hash));
        this.map.draw(room?.players ?? [], this.members.pointedAt?.number);
        if (performance.now() - this.bansReadAt > BANS_REFRESH_MS) await this.refreshBans();
    }

    private async refreshBans(): Promise<void> {
        this.bansReadAt = performance.now();
        const { bans } = await this.api.bans();
        setText(
            byId('bans-title'),
            bans.length > BANS_SHOWN_MAX ? `Bans (${BANS_SHOWN_MAX} of ${bans.length})` : 'Bans',
        );
        this.bans.update(bans.slice(-BANS_SHOWN_MAX));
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
        byId('ban', HTMLDialogElement).showModal();
    }

    private ban(): void {
        byId('ban', HTMLDialogElement).close();
        if (!this.accused) return;
        const { name, player_id, address } = this.accused;
        const target = byId('ban-by', HTMLSelectElement).value === 'address' ? { address } : { player_id };
        const seconds = Number(byId('ban-seconds', HTMLSelectElement).value) || undefined;
        const reason = byId('ban-reason', HTMLInputElement).value;
        this.order(this.api.ban({ ...target, seconds, reason }), `Banned ${name}.`);
    }
}
