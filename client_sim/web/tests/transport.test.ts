// WebTransport, the way back to a WebSocket, and HTTPS.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test, type TestContext } from 'node:test';
import { PUBLIC_HOST, Tab } from './support/browser';
import { cleanUp } from './support/clean_up';
import { Relay, selfSigned } from './support/relay';
import { ROOT, Server } from './support/server';
import { until } from './support/wait';

const FAILED_CONNECTION = /WebTransport|establish a connection/;

async function comesBy(server: Server, transport: string) {
    const playing = until(
        () => server.visitor(),
        (member) => member?.transport === transport && member.state === 'playing',
    );
    return (await playing)?.number;
}

/** The page's port is the relay's, for UDP too. */
async function behindRelay(t: TestContext) {
    const server = await Server.start(t);
    const relay = await Relay.start(t, server, { forwards: false });
    return { server, relay, url: `http://127.0.0.1:${relay.port}/` };
}

test('a page starts on a WebSocket if UDP is slow, moves up to WebTransport, and back', async (t) => {
    const { server, relay, url } = await behindRelay(t);
    relay.passesUdp = false;
    const tab = await Tab.open(t, `${url}?quality=low`, { expected: FAILED_CONNECTION });
    const player = await comesBy(server, 'websocket');
    relay.passesUdp = true;
    assert.equal(await comesBy(server, 'webtransport'), player);
    await tab.holding('w', () => server.sees(({ z }) => z < -3));

    relay.passesUdp = false;
    assert.equal(await comesBy(server, 'websocket'), player);
    await tab.holding('d', () => server.sees(({ x, z }) => x > 1 && z < -3));
    assert.equal((await server.status()).players, 1);
});

test('over WebTransport a kick and a ban give their reasons, and a closed tab has left', async (t) => {
    const server = await Server.start(t);
    const tab = await Tab.open(t, `${server.url}?quality=low&name=ada`);
    await server.api('kick', { number: await comesBy(server, 'webtransport') });
    await tab.shows('#notice', /operator/);
    await tab.page.keyboard.press('Enter');
    await comesBy(server, 'webtransport');
    await tab.page.goto('about:blank');
    await until(
        () => server.members(),
        (members) => members.length === 0,
    );
    await server.api('ban', { address: '127.0.0.1', reason: 'flooding' });
    await (await Tab.open(t, `${server.url}?quality=low`)).shows('#notice', 'flooding');
});

test('WebTransport takes only a page with its own ticket, and holds it to the limits', async (t) => {
    const server = await Server.start(t, {}, '--allowed-origins', 'https://friend.example');
    const ask = (origin: string) => fetch(`${server.url}play`, { method: 'POST', headers: { origin } });
    assert.equal((await ask('https://stranger.example')).status, 403);
    const friends = ((await (await ask('https://friend.example')).json()) as { path: string }).path;

    const tab = await Tab.open(t, `${server.url}nothing`, {
        expected: /WebTransport|establish a connection|404/,
    });
    const outcomes = await tab.page.evaluate(async (stolen) => {
        const offer = (await (await fetch('/play', { method: 'POST' })).json()) as {
            path: string;
            hashes: string[];
        };
        const value = Uint8Array.from(offer.hashes[0].match(/../g) ?? [], (pair) => parseInt(pair, 16));
        const send = async (path: string, bytes: number[]) => {
            const session = new WebTransport(`https://${location.host}${path}`, {
                serverCertificateHashes: [{ algorithm: 'sha-256', value }],
            });
            session.closed.catch(() => undefined);
            try {
                await session.ready;
            } catch {
                return 'refused';
            }
            const stream = await session.createBidirectionalStream();
            await stream.writable.getWriter().write(Uint8Array.from(bytes));
            const goodbye = (await stream.readable.getReader().read()).value as Uint8Array;
            return (goodbye[2] << 8) | goodbye[3];
        };
        return [
            await send('/play', []),
            await send(stolen, []),
            await send(offer.path, [0, 0x45, 0, ...new Uint8Array(0x500)]),
            await send(offer.path, [0, 3, 9, 9, 9]),
        ];
    }, friends);
    assert.deepEqual(outcomes, ['refused', 'refused', 1009, 4006]);
});

test('with a certificate the page takes a password, on either transport, through a renewal', async (t) => {
    const keeper = await Server.start(t);
    const pem = join(keeper.folder, 'site.pem');
    writeFileSync(pem, selfSigned());
    const server = await Server.start(t, {}, '--tls-cert', pem, '--tls-key', pem, '--password', 'sesame');
    for (const transport of ['websocket', 'webtransport']) {
        const url = `https://${PUBLIC_HOST}:${server.ports.web}/`;
        const tab = await Tab.open(t, `${url}?quality=low&transport=${transport}`);
        await tab.shows('#notice', 'needs a password');
        await tab.page.fill('#notice-secret', 'sesame');
        await tab.page.keyboard.press('Enter');
        const player = await comesBy(server, transport);
        server.log = '';
        writeFileSync(pem, selfSigned());
        await until(() => server.log.includes('took up the certificate'));
        await tab.holding('w', () => server.sees(({ z }) => z < -1));
        assert.equal(await comesBy(server, transport), player);
        assert.doesNotMatch(server.log, /player/);
        await tab.page.goto('about:blank');
        await until(async () => (await server.members()).length === 0);
    }
});

test("the manual's nginx set-up carries the page and its WebSocket, and WebTransport goes past it", async (t) => {
    const server = await Server.start(t, {}, '--password', 'sesame');
    const [pem, config] = [join(server.folder, 'site.pem'), join(server.folder, 'nginx.conf')];
    const port = await Relay.freePort();
    const site = (/```nginx\n([^`]*)```/.exec(readFileSync(join(ROOT, 'docs/host.md'), 'utf8'))?.[1] ?? '')
        .replace('listen 443', `listen 127.0.0.1:${port}`)
        .replace(/\/etc\/ssl\/game\.\w+/g, pem)
        .replace('7780', String(server.ports.web));
    const folders = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
        (use) => `${use}_temp_path ${use};`,
    );
    writeFileSync(pem, selfSigned());
    writeFileSync(
        config,
        `daemon off; master_process off; pid nginx.pid; events {} http { access_log off; ${folders.join(' ')} ${site} }`,
    );
    const nginx = spawn('/usr/sbin/nginx', ['-p', server.folder, '-c', config, '-e', 'stderr'], {
        stdio: 'inherit',
    });
    cleanUp(t, () => nginx.kill('SIGKILL') && once(nginx, 'exit'));
    await until(() => fetch(`http://127.0.0.1:${port}/`).catch(() => false));

    for (const transport of ['websocket', 'webtransport']) {
        const { token } = await server.api<{ token: string }>('token', { player_id: 'ada-7' });
        const tab = await Tab.open(
            t,
            `https://${PUBLIC_HOST}:${port}/?quality=low&transport=${transport}#token=${token}`,
        );
        await comesBy(server, transport);
        await tab.holding('w', () => server.sees(({ z }) => z < -1));
        await tab.page.goto('about:blank');
    }
});
