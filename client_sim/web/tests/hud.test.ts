// The HUD that a game gets with no code, and its own on top.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MARKUP, Tab } from './support/browser';
import { Server } from './support/server';
import { Folder } from './support/studio';
import { until } from './support/wait';

const GAME = `look{ teams = { { name = "${MARKUP}" } } }
weapon("rifle", { clip = 30, ammo = 90, label = "${MARKUP}" }) weapon("knife", {}) weapon("bfg", { given = false })
thing("flag", { label = "${MARKUP}", state = { team = 1 } })
button("dash", { key = "KeyQ", label = "Dash" })
ability("dash", { state = { wait = 0 }, before_move = function(self, _, input)
  if input.pressed.dash then self.wait = 7 end
end })
ability("jet", { label = "Fuel", gauge = "fuel", state = { fuel = 4 }, before_move = function(self, _, input)
  if input.pressed.jump then self.fuel = 1 end
end })`;

const style = (tab: Tab, selector: string, property: string) =>
    tab.page
        .locator(selector)
        .evaluate((found: HTMLElement, name) => found.style.getPropertyValue(name), property);

test("shows ammo, weapons, cooldowns, teams and markers, and a game's text stays text", async (t) => {
    const game = new Folder(t, {
        'game.lua': GAME,
        'mode.lua': 'game.on("join", function(p) p.team = 1 end) game.show("base", vec(-50, 1, 0))',
    });
    const server = await Server.start(
        t,
        { things: [{ kind: 'flag', position: [0, 1, -20] }] },
        '--game',
        game.path,
    );
    const tab = await Tab.play(t, server.url);
    await tab.shows('#weapon', `${MARKUP} · 30 / 60`);
    assert.deepEqual(await tab.page.locator('#weapons li').allTextContents(), [`${MARKUP}90`, 'knife']);
    await tab.shows('#teams .own', MARKUP);
    await tab.holding('Tab', () => tab.shows('#scores', /Name\s+Score[^]*<img[^]*ada/));

    await tab.page.keyboard.press('q');
    await tab.shows('#meters', /Q\s+Dash\s+7\.0\s+Fuel/);
    await tab.page.keyboard.press('Space');
    await until(
        () => style(tab, '#meters li:last-child', '--share'),
        (share) => share === '25%',
    );

    await tab.shows('.marker:not(.away)', `${MARKUP} 20 m`);
    await tab.shows('.marker.away', 'base 50 m');
    assert.ok(Math.cos(parseFloat(await style(tab, '.marker.away', '--bearing'))) < -0.99);
    await tab.look(-90, 0);
    await tab.shows('.marker:not(.away)', 'base');
    assert.ok(Math.cos(parseFloat(await style(tab, '.marker.away', '--bearing'))) > 0.99);
    assert.equal(await tab.page.locator('img').count(), 0);
});

const SCRIPT = `import { shout } from './lib/shout.js';
export default function (grapnel) {
    const line = Object.assign(grapnel.root.appendChild(document.createElement('p')), { className: 'mine' });
    let reply = '';
    grapnel.on('message', ({ text }) => (reply = text));
    grapnel.on('cue', ({ name }) => grapnel.send('heard', name));
    grapnel.onFrame(({ me, things, values }) => {
        line.textContent = [shout(me.name), grapnel.field(things[0].id, 'flag.team'), grapnel.tuning('gravity'), values.round, reply].join();
    });
}`;

test("runs a game's own script and styles, and takes up a saved one", async (t) => {
    const game = new Folder(t, {
        'game.lua': 'thing("flag", { state = { team = 2 } })',
        'mode.lua': 'game.show("round", 3) game.on("message", function(p, _, text) p:send("echo", text) end)',
        'web/hud.js': SCRIPT,
        'web/lib/shout.js': 'export const shout = (text) => text.toUpperCase();',
        'web/hud.css': '.mine { color: rgb(1, 2, 3) }',
    });
    const server = await Server.start(
        t,
        { things: [{ kind: 'flag', position: [0, 1, -20] }] },
        '--watch',
        '--game',
        game.path,
    );
    const tab = await Tab.play(t, server.url, { expected: /oops|Error/ });
    await tab.shows('.mine', 'ADA,2,20,3,');
    await until(
        () => tab.page.locator('.mine').evaluate((line) => getComputedStyle(line).color),
        (color) => color === 'rgb(1, 2, 3)',
    );
    await tab.page.keyboard.press('Space');
    await tab.shows('.mine', /,(jump|land)$/);

    game.save(
        'web/hud.js',
        'export default (grapnel) => grapnel.onFrame(() => { throw new Error("oops"); });',
    );
    await tab.shows('#troubles', 'web/hud.js: oops');
    assert.equal(await tab.page.locator('.mine').count(), 0);
    await tab.holding('w', () => server.sees(({ z }) => z < -1));
    assert.match(await (await fetch(`${server.url}grapnel.d.ts`)).text(), /interface Grapnel/);
});

test("a race's finisher sees who won, and the results", async (t) => {
    const game = new Folder(t, {
        'config.json': '{"mode": "race", "mode_settings": {"countdown": 1, "grace": 1, "results": 60}}',
    });
    const server = await Server.start(
        t,
        { checkpoints: [{ position: [0, 1, -6], size: 3 }] },
        '--game',
        game.path,
    );
    const tab = await Tab.play(t, server.url);
    const idler = await Tab.open(t, `${server.url}?quality=low`);
    await idler.shows('#own-values', 'lap');
    await tab.holding('w', () => tab.shows('#banner', 'ada wins'));
    await tab.shows('#results', /^ada, \d+\.\d\d s$/);
    await idler.shows('#own-values', 'did not finish');
});

test('a wide name leaves the scores in sight, and chat keeps off the crosshair', async (t) => {
    const server = await Server.start(t);
    const tab = await Tab.open(t, `${server.url}?quality=low&name=${'﷽'.repeat(10)}`);
    await tab.shows('#activity', /./);
    const edge = (selector: string) =>
        tab.page
            .locator(selector)
            .last()
            .evaluate((found) => found.getBoundingClientRect().right);
    await tab.holding('Tab', async () => {
        await tab.shows('#scores', /#\s+Name\s+Score/);
        assert.ok((await edge('#scores td:last-child')) < (await edge('#scores')));
    });
    for (let i = 0; i < 8; i++) await server.api('say', { text: `${i}${'W'.repeat(199)}` });
    await tab.shows('#chat-lines', '7W');
    assert.ok((await edge('#chat-lines li')) < (await edge('#crosshair')) - 30);
});
