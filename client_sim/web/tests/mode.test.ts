// A mode's values, messages and spare buttons, in the page.
import assert from 'node:assert/strict';
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { MARKUP, Tab } from './support/browser';
import { cleanUp } from './support/clean_up';
import { FLOOR, Server } from './support/server';
import { until } from './support/wait';

const ECHO = `
game.show("_secret", 1) game.show("time", { countdown = 3599 }) game.show("goal", { 0, 1, -20 })
game.on("press", function(player, button) player:show("pressed", button) end)
game.on("message", function(player, name, text) game.show("banner", text) player:send(name, #text) end)`;

test("shows a mode's text as text, and carries its buttons and messages", async (t) => {
    const folder = mkdtempSync(join(tmpdir(), 'grapnel-mode-'));
    cleanUp(t, () => Promise.resolve(rmSync(folder, { recursive: true })));
    writeFileSync(join(folder, 'echo.lua'), ECHO);
    const server = await Server.start(t, { boxes: [FLOOR] }, '--watch', '--mode', join(folder, 'echo.lua'));
    const tab = await Tab.play(t, server.url);
    await tab.page.keyboard.press('3');
    await tab.shows('#mode', /^\s*time\s+5\d:\d\d\s*pressed\s+3\s*$/);
    await until(() => tab.page.isVisible('#goal'));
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

    copyFileSync('../../server/rules/modes/deathmatch.lua', join(folder, 'echo.lua'));
    await tab.shows('#mode', /round\s+1 \/ 3\s*red\s+0\s*blue\s+0/);
});
