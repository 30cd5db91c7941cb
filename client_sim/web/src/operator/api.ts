// The admin API, as far as this page uses it.

export interface Member {
    number: number;
    player_id: string;
    name: string;
    address: string;
    transport: string;
    spectator: boolean;
    state: 'playing' | 'loading' | 'away';
    position?: [number, number, number];
    round_trip_ms: number;
    loss_ratio: number;
}

export interface Room {
    name: string;
    level: { name: string; hash: string };
    players: Member[];
}

export interface Status {
    version: string;
    uptime_seconds: number;
    healthy: boolean;
    draining: boolean;
    tick_rate: number;
    level: { name: string; hash: string };
    players: number;
    spectators: number;
    capacity: number;
    ticks: number;
    tick_seconds_total: number;
    overruns: number;
    bytes_sent: number;
    bytes_received: number;
    refusals: Record<string, number>;
    rooms: Room[];
}

export interface HeightMap {
    hash: string;
    min: [number, number, number];
    max: [number, number, number];
    columns: number;
    rows: number;
    heights: (number | null)[];
}

export interface Ban {
    player_id?: string;
    address?: string;
    name?: string;
    created?: number;
    reason?: string;
    expires?: number;
}

const TIMEOUT_MS = 10000;

export class WrongToken extends Error {}

export class Api {
    constructor(private readonly token: string) {}

    status = () => this.ask<Status>('status');
    map = (hash: string) => this.ask<HeightMap>(`map?hash=${hash}`);
    bans = () => this.ask<{ bans: Ban[] }>('bans');
    kick = ({ number }: Member) => this.ask('kick', { number });
    ban = (ban: Ban & { seconds?: number }) => this.ask('ban', ban);
    unban = ({ player_id, address }: Ban) => this.ask('unban', { player_id, address });
    say = (text: string) => this.ask('say', { text });

    private async ask<T>(route: string, body?: object): Promise<T> {
        const response = await fetch(`api/${route}`, {
            method: body ? 'POST' : 'GET',
            headers: {
                Authorization: `Bearer ${encodeURIComponent(this.token)}`,
                'Content-Type': 'application/json',
            },
            body: JSON.stringify(body),
            signal: AbortSignal.timeout(TIMEOUT_MS),
        }).catch(() => Promise.reject(new Error('the server does not answer')));
        if (response.status === 401) throw new WrongToken();
        if (response.ok) return (await response.json()) as T;
        const failure = (await response.json().catch(() => ({}))) as { error?: string };
        throw new Error(failure.error ?? `status ${response.status}`);
    }
}
