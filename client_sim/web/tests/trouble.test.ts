// What a person is told when there is no game.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import net from 'node:net';
import { test } from 'node:test';
import { launch, PUBLIC_HOST, Tab } from './support/browser';
import { cleanUp } from './support/clean_up';
import { Relay } from './support/relay';
import { Server } from './support/server';

async function enterPassword(tab: Tab, password: string): Promise<void> {
    await tab.page.fill('#notice-secret', password);
    await tab.page.keyboard.press('Enter');
}

test('without WebGL, the page says so', async (t) => {
    const server = await Server.start(t);
    const browser = await launch({ webGl: false });
    cleanUp(t, () => browser.close());
    const tab = await Tab.open(t, server.url, { browser });
    await tab.shows('#notice', 'needs WebGL 2');
});

test('a password is asked for, a wrong one is named, and the right one gets in over wss://', async (t) => {
    const server = await Server.start(t, {}, '--password', 'sésame');
    const proxy = await Relay.start(t, server, { encrypted: true });
    const tab = await Tab.open(t, `https://${PUBLIC_HOST}:${proxy.port}/?quality=low`);
    await tab.shows('#notice', 'needs a password');
    await enterPassword(tab, 'sesame');
    await tab.shows('#notice', 'password is wrong');
    await enterPassword(tab, 'é'.repeat(70));
    await tab.shows('#notice', '7 letters too long');
    await enterPassword(tab, 'sésame');
    await tab.shows('#activity', /./);
    await tab.hides('#notice');
});

test('a token gets in on loopback, and no secret is sent over ws:// elsewhere', async (t) => {
    const server = await Server.start(t, {}, '--password', 'sesame');
    const { token } = await server.api<{ token: string }>('token', { player_id: 'ada-7' });
    const proxy = await Relay.start(t, server);
    const exposed = await Tab.open(t, `http://${PUBLIC_HOST}:${proxy.port}/?quality=low#token=${token}`);
    await exposed.shows('#notice', /Ask the operator for an https/);
    await exposed.hides('#notice-secret');

    // A token works once, so the server cannot have seen it yet.
    const local = await Tab.open(t, `${server.url}?quality=low#token=${token}`);
    await local.shows('#activity', /./);
    assert.equal((await server.visitor())?.player_id, 'ada-7');
    assert.ok(!local.page.url().includes(token));
});

test('a plain http:// link plays, and a wiretap reads nothing of the game', async (t) => {
    const server = await Server.start(t);
    const wiretap = await Relay.start(t, server);
    const tab = await Tab.open(t, `http://${PUBLIC_HOST}:${wiretap.port}/?quality=low`);
    await tab.shows('#activity', /./);
    // Texts are not aligned to bytes, and a run of one letter shows as a run at any shift.
    const line = 'q'.repeat(150);
    wiretap.overheard = '';
    await server.api('say', { text: line });
    await tab.shows('#chat-lines', line);
    assert.ok(wiretap.overheard.length > line.length);
    assert.doesNotMatch(wiretap.overheard, /(.)\1{20}/s);
});

test('a lost connection is shown and mended with the same player, and a shutdown is named', async (t) => {
    const server = await Server.start(t);
    const relay = await Relay.start(t, server);
    const tab = await Tab.open(t, `http://127.0.0.1:${relay.port}/?quality=low`, {
        expected: /WebSocket|ws:/,
    });
    await tab.shows('#activity', /./);
    await tab.holding('w', () => server.sees(({ z }) => z < -3));

    relay.cut();
    await tab.shows('#notice', 'connection was lost');
    relay.mend();
    await tab.hides('#notice');

    await tab.holding('d', () => server.sees(({ x, z }) => x > 1 && z < -3));
    assert.equal((await server.status()).players, 1);

    server.terminate();
    await tab.shows('#notice', 'shutting down');
});

test('a full room and a wrong room are named, and offer another', async (t) => {
    const server = await Server.start(t, {}, '--rooms', '2', '--room-size', '1');
    await server.addBots(1, 'idle');
    for (const [room, why] of [
        ['1', 'Room 1 is full'],
        ['lobby', 'its rooms are 1 to 2'],
    ]) {
        const tab = await Tab.open(t, `${server.url}?quality=low&room=${room}`);
        await tab.shows('#notice', why);
        if (room === '1') continue;
        await tab.page.keyboard.press('Enter');
        await tab.shows('#activity', /./);
        assert.doesNotMatch(tab.page.url(), /room=/);
    }
});

test('after a crash, a player is told that the match is new', async (t) => {
    const server = await Server.start(t);
    const tab = await Tab.open(t, `${server.url}?quality=low`, { expected: /WebSocket|ws:/ });
    await tab.shows('#activity', /./);
    await server.crash();
    await Server.start(t, {}, '--web-port', String(server.ports.web));
    await tab.shows('#chat-lines', 'this is a new match');
});

test('an oversized or malformed frame closes that socket alone', async (t) => {
    const server = await Server.start(t);
    const tab = await Tab.open(t, `${server.url}?quality=low`);
    await tab.shows('#activity', /./);

    const closeCode = await tab.page.evaluate(async () => {
        const socket = new WebSocket(`ws://${location.host}/play`);
        socket.onopen = () => socket.send(new Uint8Array(2000));
        return new Promise((resolve) => (socket.onclose = ({ code }) => resolve(code)));
    });
    assert.equal(closeCode, 1009);

    const raw = net.connect(server.ports.web, '127.0.0.1');
    const upgrade = [
        'GET /play HTTP/1.1',
        `Host: 127.0.0.1:${server.ports.web}`,
        'Connection: Upgrade',
        'Upgrade: websocket',
        'Sec-WebSocket-Version: 13',
        `Sec-WebSocket-Key: ${Buffer.alloc(16).toString('base64')}`,
    ];
    raw.write(`${upgrade.join('\r\n')}\r\n\r\n`);
    assert.match(String(await once(raw, 'data')), /^HTTP\/1.1 101/);
    const reservedOpcode = Buffer.from([0x83, 0x80, 0, 0, 0, 0]);
    await once(raw.resume().end(reservedOpcode), 'close');

    await tab.holding('w', () => server.sees(({ z }) => z < -1));
});
