// Every mechanic by real key and mouse events. What happened is read from the server, and from the page.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { IN_FIREFOX, MARKUP, Tab } from './support/browser';
import { Relay } from './support/relay';
import { FLOOR, Server } from './support/server';
import { until } from './support/wait';

const CEILING = { position: [0, 25, -45], size: [100, 1, 70] };

test('joins beside ENet bots, walks, jumps and turns', async (t) => {
    const server = await Server.start(t, {
        boxes: [FLOOR, { position: [0, 5, 12], size: [400, 10, 1], hookable: false }],
    });
    await server.addBots(3, 'walk');
    const tab = await Tab.play(t, server.url);
    const transports = (await server.members()).map((member) => member.transport);
    assert.deepEqual(transports.sort(), ['udp', 'udp', 'udp', 'webtransport']);
    await tab.holding('Tab', () => tab.shows('#scores', /4 players[^]*ada/));
    await tab.page.keyboard.press('h');
    await tab.shows('#help', /Reel in\s+Shift\s+LB/);
    await tab.page.keyboard.press('h');

    await tab.holding('w', () => server.sees(({ x, z }) => z < -3 && Math.abs(x) < 0.1));
    await tab.page.keyboard.press('e');
    await tab.page.keyboard.press('e');
    await tab.shows('#heading', /^90$/);
    await tab.holding('w', () => server.sees(({ x }) => x > 3));
    await until(async () => {
        await tab.page.keyboard.press('Space');
        return ((await server.visitor())?.position?.[1] ?? 0) > 1.2;
    });
    for (const key of 'ee') await tab.page.keyboard.press(key);
    await tab.shows('#hint', 'No hook holds');
    await tab.assertExactPrediction();
});

test('hooks with either hand, reels, and swings', async (t) => {
    const server = await Server.start(t, { boxes: [FLOOR, CEILING] });
    await server.addBots(2, 'swing');
    const tab = await Tab.play(t, server.url);
    await tab.look(0, 84);
    await tab.hides('#reticle');
    await tab.look(0, -39);
    await until(() => tab.page.isVisible('#reticle'));
    await tab.page.mouse.down();
    await tab.shows('#activity', /roped|swinging/i);
    // The hook is 22 m ahead. Only a swing takes the player past it, and off the ground.
    await tab.holding('Shift', () => server.sees(({ y }) => y > 5));
    await server.sees(({ y, z }) => z < -23 && y > 5);
    await tab.shows('#activity', /swinging/i);
    await tab.holding('c', () => server.sees(({ y }) => y < 1));
    await tab.page.mouse.up();
    await tab.shows('#activity', /standing/i);

    await tab.look(0, -65);
    await tab.page.mouse.down({ button: 'right' });
    await tab.shows('#activity', /roped|swinging/i);
    await tab.assertExactPrediction();
});

test('rides a turntable, which does not turn the camera, and pushes a crate after a change of level', async (t) => {
    const server = await Server.start(t, {
        platforms: [{ position: [-4, 1, 0], size: [60, 0.5, 60], spin: [0, 90, 0] }],
        spawns: [{ position: [0, 2.16, 0] }],
    });
    const tab = await Tab.play(t, server.url);
    await tab.shows('#activity', /riding/i);
    // The camera takes the spawn's facing after the first frame.
    await tab.draws(10);
    const heading = await tab.text('#heading');
    for (const side of [-1, 1]) {
        const { x, z } = await server.sees((place) => side * (place.x + 4) > 2);
        assert.ok(Math.abs(Math.hypot(x + 4, z) - 4) < 0.1);
        assert.equal(await tab.text('#heading'), heading);
    }

    const fetched = tab.page.waitForResponse(/levels\/[0-9a-f]{64}\.level$/);
    await server.api('level', { level: server.saveLevel({ crates: [{ position: [0, 0.51, -1.3] }] }) });
    assert.equal((await fetched).status(), 200);
    await tab.shows('#hint', 'grab the crate');
    await tab.holding('g', async () => {
        await tab.shows('#activity', /pushing/i);
        await tab.holding('w', () => server.sees(({ z }) => z < -3));
    });
    await tab.assertExactPrediction();
});

test('boards an aircraft, flies it in three views, and bails out', async (t) => {
    const server = await Server.start(t, {
        boxes: [
            { ...FLOOR, size: [12000, 1, 12000] },
            { position: [0, 1999.5, 0], size: [4, 1, 4] },
        ],
        spawns: [{ position: [0, 2000.91, 0] }],
        aircraft: [{ position: [0, 2001, -7.5] }],
    });
    const tab = await Tab.play(t, server.url);
    await tab.shows('#hint', 'boards');
    await tab.page.keyboard.press('x');
    await tab.shows('#activity', /flying/i);
    await tab.holding('w', () => tab.reads('#speed', (speed) => speed > 75));
    for (const view of [/cockpit/i, /nose/i, /chase/i]) {
        await tab.page.keyboard.press('v');
        await tab.shows('#view', view);
    }
    await tab.look(0, 15);
    await server.sees(({ y, z }) => y > 2015 && z < -100);
    await tab.reads('#altitude', (altitude) => altitude > 2015);
    await tab.holding('q', () => server.sees(({ x }) => x < -5));
    await tab.page.keyboard.press('x');
    await tab.shows('#activity', /airborne/i);
    await tab.assertExactPrediction();
});

test('hits a bot with the boomerang, and downs it with the gun', async (t) => {
    const server = await Server.start(t, {
        spawns: [{ position: [0, 0.91, 0] }, { position: [0, 0.91, -8], yaw: 180 }],
    });
    await server.addBots(1, 'idle');
    const tab = await Tab.play(t, server.url);
    const health = () =>
        tab.page.locator('.tag:visible').evaluate((tag) => tag.style.getPropertyValue('--health'));
    assert.equal(await health(), '100%');
    await tab.look(0, -9);
    await tab.page.keyboard.press('r');
    await until(health, (share) => share === '65%');
    await tab.holding('f', () => tab.shows('#news-lines', 'ada downed'));
    await tab.holding('Tab', () => tab.shows('#scores .own', /1\s+ada\s+[1-9]/));
    await tab.assertExactPrediction();
    await tab.figure('· other player', (count) => count > 0);
});

test('a gamepad walks, looks, hooks, boards and flies', async (t) => {
    const server = await Server.start(t, {
        boxes: [FLOOR, CEILING, { position: [0, 1, -4], size: [8, 2, 1] }],
        aircraft: [{ position: [7, 4, -3], yaw: -90 }],
    });
    // No browser can be made to see a virtual gamepad, so this one stands in at the Gamepad API.
    const tab = await Tab.open(t, `${server.url}?quality=low`, {
        prepare: () => {
            const pad = {
                mapping: 'standard',
                axes: [0.1, 0.1, 0, 0],
                buttons: Array.from({ length: 17 }, () => ({ value: 0 })),
            };
            navigator.getGamepads = () => [null, pad as unknown as Gamepad];
        },
    });
    const using = async (
        part: 'axes' | 'buttons',
        index: number,
        value: number,
        during: () => Promise<unknown>,
    ) => {
        const set = (to: number) =>
            tab.page.evaluate(
                (change) => {
                    const pad = navigator.getGamepads()[1] as unknown as Record<string, unknown[]>;
                    pad[change.part][change.index] =
                        change.part === 'axes' ? change.to : { value: change.to };
                },
                { part, index, to },
            );
        await set(value);
        await during();
        await set(0);
    };
    await tab.shows('#activity', /standing/i);
    await using('axes', 1, -1, () => server.sees(({ x, z }) => z < -3 && x === 0));
    await tab.hides('#menu');
    await using('buttons', 8, 1, () => tab.shows('#scores', '1 player'));
    await using('buttons', 15, 1, () => tab.shows('#heading', /^45$/));
    await using('axes', 2, -1, () => tab.reads('#heading', (heading) => heading !== 45));
    await using('axes', 3, 1, () => until(() => tab.page.isVisible('#reticle')));
    await using('buttons', 7, 1, () => tab.shows('#activity', /roped/i));
    await using('buttons', 2, 1, () => tab.shows('#activity', /flying/i));
    await using('buttons', 7, 1, () => tab.reads('#speed', (speed) => speed > 65));
    await using('axes', 1, 1, () => server.sees(({ y }) => y > 10));
});

test('HTML in a name or a chat line stays text, for a player and for a spectator', async (t) => {
    const server = await Server.start(t);
    const player = await Tab.open(t, `${server.url}?quality=low&name=${encodeURIComponent(MARKUP)}`);
    await player.shows('#activity', /./);
    const spectator = await Tab.open(t, `${server.url}?quality=low&spectate`);
    await spectator.shows('#hint', `Following ${MARKUP}`);
    assert.equal((await server.status()).spectators, 1);

    await player.say('<b>wasd</b>');
    for (const tab of [player, spectator]) await tab.shows('#chat-lines', `${MARKUP} <b>wasd</b>`);
    await server.api('say', { text: MARKUP });
    await player.shows('#chat-lines em', MARKUP);
    await spectator.holding('Tab', () => spectator.shows('#scores', MARKUP));
    await spectator.page.keyboard.press('f');
    await spectator.shows('#hint', 'Free camera');
    await spectator.shows('#tags', MARKUP);
    await spectator.holding('Space', () => spectator.reads('#altitude', (altitude) => altitude > 10));
    for (const tab of [player, spectator]) assert.equal(await tab.page.locator('img, #chat b').count(), 0);
    await server.sees(({ x, z }) => x === 0 && z === 0); // typing is not walking
});

test('the network panel adds lag and loss, and inputs flow while the page is stuck', async (t) => {
    const server = await Server.start(t);
    const relay = await Relay.start(t, server);
    const tab = await Tab.open(t, `http://127.0.0.1:${relay.port}/?quality=low`);
    await tab.shows('#activity', /./);
    await tab.page.keyboard.press('n');
    await tab.figure('Down', (rate) => rate > 0);

    const stuck = tab.page.evaluate(() => {
        for (const end = Date.now() + 3000; Date.now() < end;);
    });
    await new Promise((resolve) => setTimeout(resolve, 1500));
    const before = relay.bytesUp;
    await stuck;
    // Firefox passes a worker's WebSocket through the page's thread.
    assert.ok(IN_FIREFOX || relay.bytesUp > before + 200);

    await tab.page.fill('#added-lag', '300');
    await tab.page.fill('#added-loss', '30');
    await tab.figure('Round trip', (milliseconds) => milliseconds > 250);
    await tab.figure('Loss', (percent) => percent > 10);
});
