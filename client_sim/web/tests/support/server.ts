// A real grapnel-server, and real bots, which end with their test.
import assert from 'node:assert/strict';
import { spawn, type ChildProcess } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { TestContext } from 'node:test';
import type { Member, Status } from '../../src/operator/api';
import { cleanUp } from './clean_up';
import { until } from './wait';

export const ROOT = process.env.GRAPNEL_ROOT ?? '.';
const PROGRAMS = process.env.GRAPNEL_TEST_PROGRAMS ?? join(ROOT, 'build/bin');
export const SAMPLE_REPLAY = join(ROOT, 'tests/samples/match_format_1.replay');

export const FLOOR = { position: [0, -0.5, 0], size: [400, 1, 400] };
/** The player starts at the origin, facing -Z. */
const PLAIN = { boxes: [FLOOR], spawns: [{ position: [0, 0.91, 0] }] };

export class Server {
    readonly folder = mkdtempSync(join(tmpdir(), 'grapnel-web-'));
    readonly ports = { game: 0, web: 0, admin: 0 };
    private readonly children: ChildProcess[] = [];
    private levelCount = 0;
    log = '';

    static async start(t: TestContext, level: object = {}, ...flags: string[]): Promise<Server> {
        const server = new Server();
        cleanUp(t, () => server.end());
        const free = ['--port', '--web-port', '--admin-port'].filter((flag) => !flags.includes(flag));
        const ports = ['--bind', '127.0.0.1', ...free.flatMap((flag) => [flag, '0'])];
        const child = server.run(
            'grapnel-server',
            ...ports,
            '--data-dir',
            server.folder,
            '--level',
            server.saveLevel(level),
            ...flags,
        );
        child.stderr?.on('data', (text: Buffer) => (server.log += text.toString()));
        for (const [port, pattern] of Object.entries(PORT_LINES) as [keyof Server['ports'], RegExp][])
            server.ports[port] = Number(
                pattern.exec(
                    await until(
                        () => server.log,
                        (text) => pattern.test(text),
                    ),
                )?.[1],
            );
        return server;
    }

    get url(): string {
        return `http://127.0.0.1:${this.ports.web}/`;
    }

    get token(): string {
        return readFileSync(join(this.folder, 'admin.token'), 'utf8').trim();
    }

    async addBots(count: number, behavior: string): Promise<void> {
        const before = (await this.status()).players;
        this.run(
            'grapnel-bots',
            '--connect',
            `127.0.0.1:${this.ports.game}`,
            '--count',
            String(count),
            '--behavior',
            behavior,
            '--quiet',
        );
        await until(
            () => this.status(),
            (status) => status.players === before + count,
        );
    }

    async api<T>(route: string, body?: object): Promise<T> {
        const response = await fetch(`http://127.0.0.1:${this.ports.admin}/api/${route}`, {
            method: body ? 'POST' : 'GET',
            headers: { Authorization: `Bearer ${this.token}` },
            body: JSON.stringify(body),
        });
        const text = await response.text();
        assert.ok(response.ok, text);
        return JSON.parse(text) as T;
    }

    status = () => this.api<Status>('status');

    async members(): Promise<Member[]> {
        return (await this.status()).rooms.flatMap((room) => room.players);
    }

    /** The first who came in a browser. */
    async visitor(): Promise<Member | undefined> {
        return (await this.members()).find((member) => member.transport.startsWith('web'));
    }

    /** Waits until the server has the visitor at such a place. */
    async sees(passes: (place: { x: number; y: number; z: number }) => boolean) {
        return until(async () => {
            const [x, y, z] = (await this.visitor())?.position ?? [NaN, NaN, NaN];
            return { x, y, z };
        }, passes);
    }

    saveLevel(level: object): string {
        const path = join(this.folder, `level${++this.levelCount}.json`);
        writeFileSync(path, JSON.stringify({ ...PLAIN, ...level }));
        return path;
    }

    terminate(): void {
        this.children[0].kill('SIGTERM');
    }

    async crash(): Promise<void> {
        if (this.children[0].kill('SIGKILL')) await once(this.children[0], 'exit');
    }

    private run(program: string, ...flags: string[]): ChildProcess {
        const child = spawn(join(PROGRAMS, program), flags, { stdio: ['ignore', 'ignore', 'pipe'] });
        child.stderr.resume();
        // The test itself sees only a broken connection.
        child.on('close', (_, signal) => {
            if (signal && !child.killed) console.error(`${program} died of ${signal}. The log:\n${this.log}`);
        });
        this.children.push(child);
        return child;
    }

    private async end(): Promise<void> {
        for (const child of this.children) if (child.kill('SIGKILL')) await once(child, 'exit');
        rmSync(this.folder, { recursive: true, force: true });
    }
}

const PORT_LINES = {
    game: /listening on UDP 127\.0\.0\.1:(\d+)\D/,
    web: /play at https?:\/\/127\.0\.0\.1:(\d+)\//,
    admin: /operate at http:\/\/127\.0\.0\.1:(\d+)\//,
};
