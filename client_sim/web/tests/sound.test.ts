// What reaches the speakers.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Tab } from './support/browser';
import { FLOOR, Server } from './support/server';
import { Folder, silence } from './support/studio';
import { until } from './support/wait';

interface Ears {
    played: { seconds: number; right?: number }[];
    loudness(): number;
}

function listen(): void {
    const played: Ears['played'] = [];
    let right: number | undefined;
    let meter: AnalyserNode | undefined;
    const nodes = AudioNode.prototype as unknown as {
        connect: (this: AudioNode, to: AudioNode) => AudioNode;
    };
    const sources = AudioBufferSourceNode.prototype as { start: (this: AudioBufferSourceNode) => void };
    const [{ connect }, { start }] = [nodes, sources];
    nodes.connect = function (to) {
        if (to instanceof PannerNode) right = to.positionX.value;
        if (to instanceof AudioDestinationNode) connect.call(this, (meter = new AnalyserNode(to.context)));
        return connect.call(this, to);
    };
    sources.start = function () {
        played.push({ seconds: this.buffer?.duration ?? 0, right });
        right = undefined;
        start.call(this);
    };
    const loudness = () => {
        const samples = new Float32Array(2048);
        meter?.getFloatTimeDomainData(samples);
        return Math.max(...samples);
    };
    Object.assign(window, { ears: { played, loudness } });
}

const lasting = (tab: Tab, seconds: number) =>
    tab.page.evaluate(
        (wanted) =>
            (window as unknown as { ears: Ears }).ears.played.filter(
                (sound) => Math.abs(sound.seconds - wanted) < 0.005,
            ),
        seconds,
    );
const loudness = (tab: Tab) => tab.page.evaluate(() => (window as unknown as { ears: Ears }).ears.loudness());

test("a game's files play on its cues, from where they happen", async (t) => {
    const game = new Folder(t, {
        'game.lua': `sound("jump", "jump.wav") sound("won", { file = "won.wav" }) weapon("zap", { sound = "zap.wav" })`,
        'mode.lua': 'game.on("press", function() game.send("won") end)',
        'jump.wav': silence(0.51),
        'won.wav': silence(0.62),
        'zap.wav': silence(0.73),
    });
    const spawns = [{ position: [0, 0.91, 0] }, { position: [-12, 0.91, 0] }];
    const server = await Server.start(t, { spawns }, '--game', game.path);
    const tab = await Tab.play(t, server.url, { prepare: listen });
    const { x } = await server.sees(({ y }) => y > 0);
    for (const [key, seconds] of [
        ['Space', 0.51],
        ['1', 0.62],
        ['f', 0.73],
    ] as const) {
        const [own] = await until(
            () => tab.page.keyboard.press(key).then(() => lasting(tab, seconds)),
            (sounds) => sounds.length,
        );
        assert.equal(own.right, undefined);
    }
    const other = await Tab.open(t, `${server.url}?quality=low`);
    await other.shows('#activity', /./);
    await other.page.keyboard.press('Space');
    const heard = await until(async () => (await lasting(tab, 0.51)).find(({ right }) => right));
    assert.ok(Math.abs((heard?.right ?? 0) - (x < -6 ? 12 : -12)) < 1);
});

test('wind is heard at speed, as loudly as the volume says', async (t) => {
    const server = await Server.start(t, { boxes: [FLOOR], spawns: [{ position: [0, 9000, 0] }] });
    const tab = await Tab.play(t, server.url, { prepare: listen });
    await until(
        () => loudness(tab),
        (peak) => peak > 0.01,
    );
    await tab.page.evaluate(() => document.exitPointerLock());
    await tab.page.click('summary');
    await tab.page.fill('#volume', '0');
    await until(
        () => loudness(tab),
        (peak) => peak === 0,
    );
    await tab.reads('#speed', (speed) => speed > 20);
    await tab.page.reload();
    assert.equal(await tab.page.inputValue('#volume'), '0');
});
