// Run by tests/bench/browsers.sh, in the players' namespace.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { launch } from '../support/launch';
import { selfSigned } from '../support/relay';
import { until } from '../support/wait';

interface Reading {
    ticks: number;
    corrections: number;
    snapshots: number;
    viewDelay: number;
    roundTrip: number;
    transport: string;
}

type Players = (report: (readings: Reading[]) => void) => Promise<unknown>;

const HOST = '10.77.0.1';
const [namespace, seconds, count] = [process.argv[2], Number(process.argv[3]), Number(process.argv[4])];
const folder = mkdtempSync(join(tmpdir(), 'grapnel-bench-'));

function cpuSeconds(pid: number): number {
    const times = readdirSync(`/proc/${pid}/task`).map((task) =>
        parseFloat(readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8')),
    );
    return times.reduce((sum, each) => sum + each) / 1e9;
}

async function measure(players: Players) {
    const pem = join(folder, 'site.pem');
    writeFileSync(pem, selfSigned());
    const flags = `--data-dir ${folder} --tls-cert ${pem} --tls-key ${pem} --exempt-addresses 10.77.0.2`;
    const server = spawn('ip', `netns exec ${namespace} ../../build/bin/grapnel-server ${flags}`.split(' '));
    let log = '';
    server.stderr.on('data', (text: Buffer) => (log += text.toString()));
    const marks: { readings: Reading[]; cpu: number }[] = [];
    try {
        await until(() => log.includes('listening on UDP'));
        await players((readings) => marks.push({ readings, cpu: cpuSeconds(server.pid ?? 0) }));
    } finally {
        if (server.kill()) await once(server, 'exit');
    }
    const sum = (mark: number, key: Exclude<keyof Reading, 'transport'>) =>
        marks[mark].readings.reduce((total, reading) => total + reading[key], 0);
    const gain = (key: 'ticks' | 'corrections' | 'snapshots') => sum(1, key) - sum(0, key);
    const round = (value: number, places = 0) => Number(value.toFixed(places));
    const due = 60 * seconds * count;
    return {
        by: [...new Set(marks.flatMap(({ readings }) => readings.map(({ transport }) => transport)))].join(
            ', ',
        ),
        ticks: gain('ticks'),
        corrections: gain('corrections'),
        'snapshots, %': round((100 * gain('snapshots')) / due, 1),
        'round trip, ms': round((1000 * sum(1, 'roundTrip')) / count),
        'others trail, ms': round((1000 * sum(1, 'viewDelay')) / count),
        'server, µs a player-tick': round((1e6 * (marks[1].cpu - marks[0].cpu)) / due, 1),
    };
}

const native: Players = async (report) => {
    const players = spawn('../../build/tests/steady_players', [HOST, String(seconds), String(count)]);
    for await (const line of createInterface(players.stdout)) report(JSON.parse(line) as Reading[]);
};

function inBrowser(query: string): Players {
    return async (report) => {
        const browser = await launch({ reaches: HOST });
        try {
            const page = await browser.newPage({ ignoreHTTPSErrors: true });
            await page.exposeFunction('report', report);
            await until(() => page.goto(`https://${HOST}:7780/style.css`).catch(() => false));
            await page.evaluate(
                async ([source, ...parameters]) => {
                    const worker = new Worker(
                        URL.createObjectURL(new Blob([source], { type: 'text/javascript' })),
                    );
                    worker.postMessage(parameters);
                    for (let mark = 0; mark < 2; mark++) {
                        const { data } = await new Promise<MessageEvent<unknown>>(
                            (done) => (worker.onmessage = done),
                        );
                        await (window as unknown as { report(data: unknown): Promise<void> }).report(data);
                    }
                },
                [
                    process.env.PLAYERS_SOURCE ?? '',
                    `wss://${HOST}:7780/play${query}`,
                    seconds,
                    count,
                ] as const,
            );
        } finally {
            await browser.close();
        }
    };
}

try {
    const rows = [];
    for (const players of [native, inBrowser(''), inBrowser('?transport=websocket')])
        rows.push(await measure(players));
    console.table(rows);
} finally {
    rmSync(folder, { recursive: true });
}
