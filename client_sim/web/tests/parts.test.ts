// Parts that can be checked without a browser.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { decompress } from 'fzstd';
import { Vector3 } from 'three';
import { Client } from '../src/core/client';
import * as structs from '../src/core/structs';
import { BUTTONS, CloseReason, Kind, SPARE_BUTTONS, State, ValueType, VolumeKind } from '../src/core/types';
import type { Intent } from '../src/messages';
import { ropePoints } from '../src/scene/rope_curve';
import { CameraRig } from '../src/worker/camera';
import { Census } from '../src/worker/census';
import { ROOT, SAMPLE_REPLAY } from './support/server';

const snakeCase = (name: string) => name.replace(/(?<=.)[A-Z]/g, '_$&').toLowerCase();

test('the structs and enums agree with grapnel.h, says the compiler', () => {
    const claims = Object.entries(structs).flatMap(([name, { offsets }]) =>
        Object.entries(offsets).map(
            ([member, at]) =>
                `offsetof(gn_${name === 'options' ? 'client_options' : snakeCase(name)}, ${snakeCase(member)}) == ${at}`,
        ),
    );
    const named = [...BUTTONS.slice(0, -SPARE_BUTTONS.length), 'spare'];
    const buttons = Object.fromEntries(named.map((name, bit) => [name, 1 << bit]));
    claims.push(`GN_SPARE_BUTTONS == ${SPARE_BUTTONS.length}`);
    for (const [prefix, values] of Object.entries({
        STATE: State,
        KIND: Kind,
        VOLUME: VolumeKind,
        VALUE: ValueType,
        CLOSE: CloseReason,
        BUTTON: buttons,
    }))
        for (const [name, value] of Object.entries(values))
            if (typeof value === 'number')
                claims.push(`GN_${prefix}_${snakeCase(name).toUpperCase()} == ${value}`);
    assert.ok(claims.length > 100);
    const input = ['#include "grapnel.h"', ...claims.map((claim) => `_Static_assert(${claim}, "");`)].join(
        '\n',
    );
    execFileSync(
        'clang',
        ['--target=wasm32-wasi', '-fsyntax-only', `-I${ROOT}/client_sim/sdk/include`, '-xc', '-'],
        { input },
    );
});

test('the camera stays on this side of a wall, and above the ground', () => {
    const module = new WebAssembly.Module(readFileSync(join(ROOT, 'build/share/grapnel/web/grapnel.wasm')));
    const client = Client.openReplay(module, [decompress(readFileSync(SAMPLE_REPLAY))]);
    client.seek(2);
    client.update(0);
    // The playground has a wall 4 m high whose face is at z = 25.9.
    const subject = { ...new Census(client).take(0).players[0], position: { x: 4, y: 0.9, z: 24.5 } };
    const eye = (yaw: number, pitch: number) =>
        new CameraRig(client).place({ controls: { yaw, pitch } } as Intent, subject, Infinity).position;
    assert.ok(eye(180, 0).z < 20.5);
    for (let yaw = -50; yaw <= 50; yaw += 10) assert.ok(eye(yaw, 0).z > 24.5 && eye(yaw, 0).z < 25.75);
    for (let pitch = 0; pitch <= 85; pitch += 5) assert.ok(eye(180, pitch).y > 0.15);
});

test('a slack rope hangs about as long as it is, and a taut one is straight', () => {
    for (const slack of [0, 0.2, 2, 15]) {
        const points = ropePoints([new Vector3(0, 9, 9), new Vector3(), new Vector3(10, 0, 0)], slack).slice(
            1,
        );
        const length = points
            .slice(1)
            .reduce((sum, point, i) => sum + new Vector3().copy(point).distanceTo(points[i]), 0);
        assert.ok(
            Math.abs(length - 10 - slack) <= 0.25 * slack + 1e-9,
            `${length} m for ${slack} m of slack`,
        );
        assert.ok(points.every(({ y }) => y <= 0));
    }
});
