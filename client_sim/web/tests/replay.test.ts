import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { inflateReplay } from '../src/worker/inflate';
import { Tab } from './support/browser';
import { SAMPLE_REPLAY, Server } from './support/server';

const sample = readFileSync(SAMPLE_REPLAY);

function open(tab: Tab, buffer: Buffer): Promise<void> {
    return tab.page.setInputFiles('#replay-file', {
        name: 'a.replay',
        mimeType: 'application/octet-stream',
        buffer,
    });
}

/** A zstd frame of `blocks` runs of zeros, each 128 KiB. */
function zeros(blocks: number, windowBits = 17): Buffer {
    const block = (last: boolean) => [last ? 3 : 2, 0, 0x10, 0];
    const runs = Array.from({ length: blocks }, (_, i) => block(i === blocks - 1));
    return Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, (windowBits - 10) << 3, ...runs.flat()]);
}

test('a replay inflates to the bytes that zstd gives, within a limit', async () => {
    const inflate = async (bytes: Buffer) =>
        Buffer.concat(await inflateReplay(new Blob([Uint8Array.from(bytes)]), 1));
    assert.deepEqual(await inflate(sample), execFileSync('zstd', ['-d'], { input: sample }));
    assert.equal((await inflate(zeros(8))).length, 1 << 20);
    await assert.rejects(inflate(zeros(9)), /more than 1 MiB/);
});

test('no damaged byte of a replay passes for play', async () => {
    const whole = execFileSync('zstd', ['-d'], { input: sample });
    for (let at = sample.length >> 1; at < sample.length; at += 97) {
        const damaged = Uint8Array.from(sample);
        damaged[at] ^= 0x10;
        const read = Buffer.concat(await inflateReplay(new Blob([damaged])));
        assert.deepEqual(read, whole.subarray(0, read.length));
    }
});

test('opens a replay with shadows on, and pauses, seeks and speeds it', async (t) => {
    const server = await Server.start(t);
    const tab = await Tab.open(t, `${server.url}?quality=medium`);
    await tab.shows('#activity', /./);
    await open(tab, sample);
    await tab.shows('#replay-time', '/ 0:09.7');
    await tab.shows('#hint', 'Following swinger');
    await tab.page.keyboard.press('p');
    await tab.shows('#replay-pause', 'Play');

    await tab.page.fill('#replay-position', '6.4');
    await tab.shows('#replay-time', '0:06.4 /');
    assert.equal(await tab.text('#altitude'), '1');
    await tab.page.fill('#replay-position', '2.5');
    await tab.shows('#replay-time', '0:02.5 /');
    assert.deepEqual([await tab.text('#activity'), await tab.text('#altitude')], ['SWINGING', '4']);
    await tab.page.keyboard.press(']');
    await tab.shows('#hint', 'Following fighter');
    assert.match(await tab.text('#replay-time'), /^0:02.5/);

    await tab.page.fill('#replay-position', '1.5');
    await tab.page.selectOption('#replay-speed', '4');
    await tab.shows('#replay-time', '0:01.5 /');
    await tab.shows('#replay-pause', 'Play');
    await tab.page.click('#replay-pause');
    await tab.shows('#chat-lines', '<b>hello</b>');
    await tab.shows('#replay-time', '0:09.7 /');
    await tab.shows('#replay-pause', 'Play');
    await tab.hides('#replay-warning');

    await tab.page.selectOption('#replay-speed', '0.1');
    await tab.page.click('#replay-pause');
    await tab.shows('#replay-time', /^0:00/);
    assert.equal(await tab.text('#chat-lines'), '');
});

test('a broken replay is explained and the match goes on, and one that breaks off says where', async (t) => {
    const server = await Server.start(t);
    const tab = await Tab.open(t, `${server.url}?quality=low`);
    await tab.shows('#activity', /./);
    const visitor = await server.visitor();
    const broken: [Buffer, RegExp][] = [
        [Buffer.alloc(0), /the file is empty/],
        [Buffer.from('<html>Not found</html>'), /not a replay/],
        [sample.subarray(0, 40), /cut short/],
        [zeros(1), /not a .*replay/],
        [zeros(100, 28), /window is over 8 MiB/],
    ];
    for (const [bytes, why] of broken) {
        await open(tab, bytes);
        await tab.shows('#notice', why);
        await tab.page.click('#notice-button');
        await tab.hides('#notice');
    }
    assert.equal((await server.visitor())?.number, visitor?.number);

    await open(tab, sample.subarray(0, Math.floor(0.8 * sample.length)));
    await tab.shows('#replay-time', /\/ 0:0[1-8]/);
    await tab.shows('#replay-warning', /breaks off at [1-8]\.\d s/);
});
