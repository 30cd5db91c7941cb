// grapnel.wasm has only the stock mechanics. It is given a replay of a match with tests/mechanic/dash.c.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { Client } from '../src/core/client';
import { Kind } from '../src/core/types';
import { cleanUp } from './support/clean_up';
import { ROOT } from './support/server';

test('a mechanic that this build lacks is read by name', (t) => {
    const folder = mkdtempSync(join(tmpdir(), 'grapnel-web-'));
    cleanUp(t, () => rmSync(folder, { recursive: true }));
    const path = join(folder, 'dash.replay');
    const env = { ...process.env, GRAPNEL_SAVE_REPLAY: path };
    execFileSync(join(ROOT, 'build/tests/mechanic_test'), { env, stdio: 'pipe' });
    const wasm = readFileSync(join(ROOT, 'build/share/grapnel/web/grapnel.wasm'));
    assert.ok(wasm.includes('boomerang_thrown') && !wasm.includes('dashed'));
    const client = Client.openReplay(new WebAssembly.Module(wasm), [readFileSync(path)]);

    const kind = client.kind('orb');
    assert.equal(client.kindName(kind), 'orb');
    assert.ok(client.fieldNames(kind).includes('takings'));
    assert.ok(client.fieldNames(Kind.Player).includes('dash.charges'));
    assert.deepEqual(
        ['dash', 'jump', 'fly'].map((name) => client.button(name)),
        [1 << 16, 1, 0],
    );

    // The player takes the first orb, waits a second, and dashes a second before the end.
    client.seek(1);
    const [player] = client.list(Kind.Player);
    const [orb] = client.list(kind);
    const state = () => [
        ...client.field(player, 'dash.charges'),
        ...client.field(orb, 'takings'),
        ...client.field(orb, 'hidden'),
    ];
    assert.deepEqual(client.body(orb)?.position, { x: 0, y: 1, z: -6 });
    assert.deepEqual(state(), [0, 0, 0]);
    client.seek(client.replayDuration() - 1.5);
    assert.deepEqual(state(), [1, 1, 1]);
    const start = client.field(player, 'position');

    client.update(0);
    client.update(1.5);
    assert.deepEqual(state(), [0, 1, 1]);
    assert.equal(start.length, 3);
    // The two are rounded to different steps.
    const from = client.field(player, 'dash.from');
    assert.ok(start.every((metres, axis) => Math.abs(metres - (from[axis] ?? NaN)) < 0.01));
    const event = client.pollEvent();
    assert.deepEqual([event?.type, event?.player], ['dashed', player]);
    for (const name of ['dash.wait', 'dash.nothing']) assert.deepEqual(client.field(player, name), []);
});
