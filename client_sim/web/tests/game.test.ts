// A game that the page was built without: its buttons, and its moves predicted.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { MARKUP, Tab } from './support/browser';
import { Server } from './support/server';
import { Folder } from './support/studio';

test('predicts the sample moves, and lists their keys', async (t) => {
    const server = await Server.start(t, {}, '--game', 'moves');
    const tab = await Tab.play(t, server.url);
    await tab.page.keyboard.press('h');
    await tab.shows('#help-rows', /Dash\s+Q\s+B/);
    assert.doesNotMatch(await tab.text('#help-rows'), /Turn 45/);
    await tab.page.keyboard.press('q');
    await server.sees(({ z }) => z < -3);
    await tab.holding('t', () => server.sees(({ y }) => y > 3));
    await tab.assertExactPrediction();
});

test("shows a game's weapons, and predicts their ammo", async (t) => {
    const server = await Server.start(t, {}, '--game', 'arena');
    const tab = await Tab.play(t, server.url);
    await tab.shows('#weapon', 'rifle · 30');
    await tab.page.keyboard.press('3');
    await tab.shows('#weapon', 'rocket · 5');
    await tab.holding('f', () => tab.shows('#weapon', /rocket · [0-4]/));
    await tab.holding('Tab', () => tab.shows('#scores-title', '· 1 player'));
    await tab.assertExactPrediction();
});

const FLAWED = `button("boom", { label = "${MARKUP}" })
ability("boom", { state = { n = 0 }, before_move = function(self, player, input)
  if input.held.boom then error("${MARKUP}") end
end })`;

test('takes up a saved game, and names its errors and its mismatches', async (t) => {
    const game = new Folder(t, {
        'game.lua': '',
        'mode.lua': 'game.on("press", function(p) p.abilities.boom.n = 1 end)',
    });
    const server = await Server.start(t, {}, '--watch', '--game', game.path);
    const tab = await Tab.play(t, server.url);
    await tab.page.keyboard.press('h');
    await tab.shows('#help-rows', /Turn 45/);
    game.save('game.lua', FLAWED);
    await tab.shows('#help-rows', `${MARKUP}\tQ`);
    await tab.page.keyboard.press('n');
    await tab.holding('q', () => tab.shows('#network-figures', `game.lua:3: ${MARKUP}`));
    await tab.page.keyboard.press('1');
    await tab.shows('#network-figures', /last in\s+boom\.n/);
});
