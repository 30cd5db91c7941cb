// A mode's values, messages and spare buttons, in the page.
import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { MARKUP, Tab } from './support/browser';
import { cleanUp } from './support/clean_up';
import { FLOOR, Server } from './support/server';
import { until } from './support/wait';

const ECHO = `
game.show("_secret", 1)
game.on("press", function(player, button) player:show("pressed", button) end)
game.on("message", function(player, name, text) game.show("banner", text) player:send(name, #text) end)`;

test("shows a mode's text as text, and carries its buttons and messages", async (t) => {
    const folder = mkdtempSync(join(tmpdir(), 'grapnel-mode-'));
    cleanUp(t, () => Promise.resolve(rmSync(folder, { recursive: true })));
    writeFileSync(join(folder, 'echo.lua'), ECHO);
    const server = await Server.start(t, { boxes: [FLOOR] }, '--mode', join(folder, 'echo.lua'));
    const tab = await Tab.play(t, server.url);
    await tab.page.keyboard.press('3');
    await tab.shows('#mode', /^\s*pressed\s+3\s*$/);
    const reply = await tab.page.evaluate(
        (text) =>
            new Promise((resolve) => {
                addEventListener('grapnel:message', (event) => resolve((event as CustomEvent).detail));
                dispatchEvent(new CustomEvent('grapnel:send', { detail: { name: 'echo', text } }));
            }),
        MARKUP,
    );
    assert.deepEqual(reply, { name: 'echo', text: String(MARKUP.length) });
    await tab.shows('#banner', MARKUP);
});

test('runs a race', async (t) => {
    const checkpoints = [{ position: [0, 1, -6], size: [40, 4, 2] }];
    const server = await Server.start(
        t,
        { boxes: [FLOOR], spawns: [{ position: [0, 1, 0] }], checkpoints },
        '--mode',
        'race',
    );
    const tab = await Tab.play(t, server.url);
    await tab.shows('#mode', /time\s+\d:\d\d[^]*checkpoint\s+0 \/ 1/);
    await until(() => tab.page.isVisible('#goal'));
    await tab.holding('w', () => tab.shows('#room-values', /record\s+[\d.]+ s, ada/));
});
