import assert from 'node:assert/strict';
import { test, type TestContext } from 'node:test';
import { IN_FIREFOX, MARKUP, PUBLIC_HOST, Tab } from './support/browser';
import { Relay } from './support/relay';
import { Server } from './support/server';
import { Folder } from './support/studio';
import { until } from './support/wait';

/** Where the dots of players are, as a share of the map's width. */
function findDots(): number[] {
    const canvas = document.querySelector<HTMLCanvasElement>('#map');
    const image = canvas?.getContext('2d')?.getImageData(0, 0, canvas.width, canvas.height);
    const columns = [];
    for (let i = 0; image && i < image.data.length; i += 4)
        if (image.data[i] === 0xff && image.data[i + 1] === 0x8a)
            columns.push(((i / 4) % image.width) / image.width);
    return columns;
}

test("the operator's page shows the match, and kicks, bans and unbans", async (t) => {
    const server = await Server.start(t, { spawns: [{ position: [100, 0.91, 0] }] });
    await server.addBots(2, 'idle');
    const player = await Tab.open(t, `${server.url}?quality=low&name=${encodeURIComponent(MARKUP)}`);
    const operator = await Tab.open(t, `http://127.0.0.1:${server.ports.admin}/`, { expected: /401/ });
    const { page } = operator;
    const press = (label: string) =>
        page.locator('tr', { hasText: MARKUP }).getByText(label, { exact: true }).click();

    await page.fill('#notice-secret', 'guess');
    await page.keyboard.press('Enter');
    await operator.shows('#notice', 'does not accept that token');
    await page.fill('#notice-secret', server.token);
    await page.keyboard.press('Enter');
    await operator.shows('#summary', '3 of 64 players');
    await operator.shows('#rooms', /1\s+3/);
    await operator.shows('#charts', /tick time\s+[\d.]+ ms\s+Sent\s+[1-9]\d* kB\/s/);
    await until(
        () => page.evaluate(findDots),
        (dots) => dots.length > 0 && dots.every((x) => Math.abs(x - 0.75) < 0.02),
    );

    await press('Kick');
    await player.shows('#notice', "Kicked by the server's operator");
    await operator.shows('#summary', '2 of 64 players');

    await player.page.click('#notice-button');
    await press('Ban…');
    await page.fill('#ban-reason', MARKUP);
    await page.keyboard.press('Enter');
    await player.shows('#notice', /Banned.*<img.*, until 20\d\d-/);
    await player.page.click('#notice-button');
    await player.shows('#notice', /Banned.*<img.*, until 20\d\d-/);
    await operator.shows('#refusals', /banned\s+1/);
    await operator.shows('#bans', `${MARKUP}\tkey-`);
    assert.equal(await page.locator('img').count(), 0);

    await press('Unban');
    await operator.shows('#outcome', 'Unbanned');
    await player.page.click('#notice-button');
    await operator.shows('#summary', '3 of 64 players');
});

const operate = (t: TestContext, server: Server, width = 1280) =>
    Tab.open(t, `http://127.0.0.1:${server.ports.admin}/#token=${server.token}`, {
        expected: /ERR_CONNECTION/,
        device: { viewport: { width, height: 900 } },
    });

test('every ban can be found and lifted, one at a time', async (t) => {
    const server = await Server.start(t);
    const reason = 'long '.repeat(25);
    const bans = Array.from({ length: 260 }, (_, i) => ({
        player_id: `${'x'.repeat(55)}-${i}`,
        name: `rogue ${i}`,
        reason,
        created: 1000 + i,
    }));
    await server.api('bans', { format: 1, bans });
    const operator = await operate(t, server, 1024);
    const { page } = operator;
    await operator.shows('#bans-title', '1 to 50 of 260');
    const first = page.locator('#bans button').first();
    assert.ok(await first.evaluate((button) => button.getBoundingClientRect().right < innerWidth));

    // The second click comes once the next row has taken the first's place. Firefox's driver cannot call it a second.
    await first.hover();
    for (const clickCount of IN_FIREFOX ? [1] : [1, 2]) {
        await page.mouse.down({ clickCount });
        await page.mouse.up({ clickCount });
        await operator.shows('#bans-title', 'of 259');
    }
    for (let turn = 0; turn < 5; turn++) await page.click('#bans-older');
    await operator.shows('#bans', 'rogue 0\t');
    await page.fill('#bans-search', 'rogue 25');
    await operator.shows('#bans-title', 'of 10');
    assert.equal((await server.api<{ bans: unknown[] }>('bans')).bans.length, 259);
});

test("the operator's page follows a mode's level, a dropped player and a dead server", async (t) => {
    const game = new Folder(t, {
        'mode.lua': 'game.on("press", function() game.change_level("playground") end)',
    });
    const server = await Server.start(t, {}, '--game', game.path);
    const relay = await Relay.start(t, server);
    const player = await Tab.open(t, `http://127.0.0.1:${relay.port}/?quality=low`, {
        expected: /WebSocket|ws:/,
    });
    const operator = await operate(t, server);
    await operator.shows('#room-title', 'level1');
    const picture = () => operator.page.locator('#map').evaluate((map: HTMLCanvasElement) => map.toDataURL());
    const flat = await picture();
    await until(
        () => player.page.keyboard.press('1').then(() => operator.text('#summary')),
        (text) => text.includes('playground'),
    );
    await until(picture, (drawn) => Math.abs(drawn.length - flat.length) > 200);

    await operator.page.fill('#say-text', 'я'.repeat(165));
    await operator.page.keyboard.press('Enter');
    await operator.shows('#say-problem', '65 letters too long');
    assert.equal(await operator.page.inputValue('#say-text'), 'я'.repeat(165));

    relay.cut();
    await operator.shows('#players', 'dropped');
    await operator.page.getByText('Kick', { exact: true }).click();
    await operator.shows('#summary', '0 of 64 players');
    relay.mend();
    await player.shows('#notice', 'Kicked');

    await server.crash();
    await operator.shows('#health', 'unreachable');
});

test("the operator's page takes no token over plain HTTP off loopback", async (t) => {
    const server = await Server.start(t);
    const proxy = await Relay.start(t, server, { to: server.ports.admin });
    const operator = await Tab.open(t, `http://${PUBLIC_HOST}:${proxy.port}/#token=${server.token}`);
    await operator.shows('#notice', 'not encrypted');
    await operator.hides('#notice-secret');
    await operator.hides('#dashboard');
});
