import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MARKUP, PUBLIC_HOST, Tab } from './support/browser';
import { Relay } from './support/relay';
import { Server } from './support/server';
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
    await player.shows('#notice', 'Banned');
    await player.page.click('#notice-button');
    await operator.shows('#refusals', /banned\s+1/);
    await operator.shows('#bans', MARKUP);
    assert.equal(await page.locator('img').count(), 0);

    await press('Unban');
    await operator.shows('#outcome', 'Unbanned');
    await player.page.click('#notice-button');
    await operator.shows('#summary', '3 of 64 players');
});

test("the operator's page takes no token over plain HTTP off loopback", async (t) => {
    const server = await Server.start(t);
    const proxy = await Relay.start(t, server, false, server.ports.admin);
    const operator = await Tab.open(t, `http://${PUBLIC_HOST}:${proxy.port}/#token=${server.token}`);
    await operator.shows('#notice', 'not encrypted');
    await operator.hides('#notice-secret');
    await operator.hides('#dashboard');
});
