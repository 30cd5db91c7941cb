// Settings, text boxes and keys.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Tab } from './support/browser';
import { Server } from './support/server';
import { Folder } from './support/studio';
import { until } from './support/wait';

const focused = (tab: Tab) => tab.page.evaluate(() => document.activeElement?.id ?? '');

async function tabTo(tab: Tab, id: string): Promise<void> {
    for (let presses = 0; (await focused(tab)) !== id; presses++) {
        assert.ok(presses < 40, `Tab never reaches #${id}`);
        await tab.page.keyboard.press('Tab');
    }
}

test('a new name or quality costs a token holder nothing, and a new token is taken up', async (t) => {
    const game = new Folder(t, {
        'mode.lua':
            'game.on("press", function(p) p.score = 7 end) game.on("rename", function(p) game.show("new", p.name) end)',
    });
    const server = await Server.start(t, {}, '--require-token', '--game', game.path);
    const tokenFor = async (player_id: string) =>
        (await server.api<{ token: string }>('token', { player_id })).token;
    const tab = await Tab.open(t, `${server.url}?quality=low&name=ada#token=${await tokenFor('one')}`, {
        device: { deviceScaleFactor: 1 },
    });
    await tab.shows('#activity', /./);
    const before = await server.visitor();
    await tab.page.keyboard.press('1');
    await tab.page.keyboard.press('Escape');
    await tab.page.click('summary');
    await tab.page.selectOption('#quality', 'medium');
    await until(() =>
        tab.page
            .locator('#stage canvas')
            .evaluate((canvas: HTMLCanvasElement) => canvas.width === innerWidth),
    );

    await tab.page.fill('#name', 'Константин Константинов');
    await tab.page.keyboard.press('Enter');
    await tab.shows('#name-problem', '7 letters too long');
    await tab.page.fill('#name', 'Константин');
    await tab.page.keyboard.press('Enter');
    await tab.shows('#room-values', 'Константин');
    const after = await until(
        () => server.visitor(),
        (member) => member?.name === 'Константин',
    );
    assert.equal(after?.number, before?.number);
    await tab.page.click('#play');
    await tab.holding('Tab', () => tab.shows('#scores', /Константин\s+7/));
    assert.doesNotMatch(tab.page.url(), /name=|quality=/);

    await tab.page.evaluate((token) => (location.hash = `token=${token}`), await tokenFor('two'));
    await until(
        () => server.members(),
        (members) => members.length === 1 && members[0].player_id === 'two',
    );
});

test('a spectator stays one, whatever they press or change', async (t) => {
    const server = await Server.start(t);
    const tab = await Tab.open(t, `${server.url}?quality=low`);
    await tab.shows('#activity', /./);
    await tab.page.click('#role');
    await tab.shows('#hint', 'Free camera');
    await tab.page.click('summary');
    await tab.page.fill('#name', 'bo');
    await tab.page.selectOption('#quality', 'auto');
    await tab.page.click('#role');
    await tab.shows('#role', 'Spectate');
    await tab.page.click('#role');
    await tab.shows('#role', 'Join');
    await tab.page.keyboard.press('Enter');
    await tab.hides('#menu');
    await tab.holding('Space', () => tab.reads('#altitude', (altitude) => altitude > 15));
    assert.deepEqual(
        (await server.members()).map(({ name, spectator }) => [name, spectator]),
        [['bo', true]],
    );
});

test('a line that is too long or refused stays in the box, and one that fits arrives whole', async (t) => {
    const server = await Server.start(t);
    const tab = await Tab.play(t, server.url);
    const box = () => tab.page.inputValue('#chat-input');
    const say = async (text: string) => {
        if (await tab.page.isHidden('#chat-input')) await tab.page.keyboard.press('Enter');
        await tab.page.fill('#chat-input', text);
        await tab.page.keyboard.press('Enter');
        await until(
            async () => (await tab.page.isHidden('#chat-input')) || (await tab.text('#chat-problem')),
        );
    };
    await say('я'.repeat(165));
    await tab.shows('#chat-problem', '65 letters too long');
    assert.equal(await box(), 'я'.repeat(165));
    await say(`${'я'.repeat(99)}ю`);
    await tab.shows('#chat-lines', `${'я'.repeat(99)}ю`);
    await until(
        () => say('again').then(() => tab.text('#chat-problem')),
        (problem) => problem.includes('Not sent'),
    );
    assert.equal(await box(), 'again');
});

test('the keyboard alone works the menu, and changes a key for good', async (t) => {
    const server = await Server.start(t);
    const tab = await Tab.open(t, `${server.url}?quality=low`);
    await tab.shows('#primer', 'WASD moves');
    for (const key of 'hh') await tab.page.keyboard.press(key);
    await tab.shows('#menu', 'Click to play');

    await tabTo(tab, 'controls');
    await tab.page.keyboard.press('Enter');
    await tabTo(tab, 'key-forward');
    await tab.page.keyboard.press('Enter');
    await tab.shows('#key-forward', 'Press a key');
    await tab.page.keyboard.press('g');
    await tab.shows('#key-forward', 'G');
    await tab.shows('#key-grab', 'W');
    await tab.page.keyboard.press('Escape');
    await tab.hides('#help');
    assert.equal(await focused(tab), 'play');

    await tab.page.reload();
    await tab.shows('#primer', 'GASD moves');
    await tab.holding('g', () => server.sees(({ z }) => z < -2));
    await tab.shows('#resume', 'Esc menu');
});
