// A game's own art, judged by the picture. It is in pure colours that nothing built in has.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CHROMIUM_ONLY, MARKUP, Tab } from './support/browser';
import { FLOOR, Server } from './support/server';
import { cubes, Folder, paint, painted, sample, type Cube } from './support/studio';
import { until } from './support/wait';

const MAGENTA_PNG = Buffer.from(
    'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAIAAACQd1PeAAAADElEQVR4nGP4z/AfAAQAAf8iCjrwAAAAAElFTkSuQmCC',
    'base64',
);
const TEXTURED = {
    pbrMetallicRoughness: { baseColorTexture: { index: 0 } },
    extensions: { KHR_materials_unlit: {} },
};
const WALL: Cube = { material: TEXTURED, translation: [0, 5, -20], scale: [30, 10, 1] };
const WITH_PNG = { textures: [{ source: 0 }], images: [{ uri: 'my%20wall.png' }] };
const WITH_BASIS = {
    textures: [{ extensions: { KHR_texture_basisu: { source: 0 } } }],
    images: [{ uri: 'wall.ktx2' }],
};

const box = (color: Parameters<typeof paint>[0]) => cubes([{ material: paint(color) }]);

test('a level is drawn with its textures, its platforms move with their art, and its markers are not drawn', async (t) => {
    const nodes = [
        WALL,
        {
            name: 'door-platform',
            material: paint('green'),
            translation: [-6, 2, -12],
            scale: [3, 3, 1],
            extras: { driven: 1, path: [[12, 0, 0]] },
        },
        { material: paint('yellow'), translation: [0, 5, -12], extras: { kind: 'gem' }, scale: [2, 2, 2] },
        ...['wall-colonly', 'hill-trigger', 'draft-noimp'].map((name, i) => ({
            name,
            material: paint('blue'),
            translation: [3 * i - 3, 1, -6],
        })),
    ];
    const game = new Folder(t, {
        'game.lua': 'thing("gem", {})',
        'mode.lua':
            'game.on("press", function() game.platform("door"):move_to(1, 0.2) game.things()[1].present = false end)',
        'my wall.png': MAGENTA_PNG,
    });
    const file = game.save('yard.gltf', cubes(nodes, {}, WITH_PNG));
    const server = await Server.start(t, { meshes: [{ file }] }, '--game', game.path);
    const tab = await Tab.play(t, server.url);
    await tab.sees('yellow');
    const { magenta, green, blue } = await tab.colors();
    assert.ok(magenta.share > 0.05 && green.x < 0.4 && blue.share === 0);
    await tab.page.keyboard.press('1');
    await tab.sees('green', ({ x }) => x > 0.6);
    await tab.sees('yellow', ({ share }) => share === 0);
    await tab.hides('#troubles');
});

test('Draco, meshopt and Basis compression are all drawn', async (t) => {
    // The sample is 16 by 16 magenta pixels, as Basis Universal's encoder writes them in ETC1S.
    const game = new Folder(t, { 'wall.ktx2': sample('magenta.ktx2') });
    const meshes = [
        { file: game.save('basis.gltf', cubes([WALL], {}, WITH_BASIS)) },
        {
            file: game.save('draco.glb', painted(sample('skinned_flag_draco.glb'), 'green')),
            position: [-26, 0.1, 0],
        },
        {
            file: game.save('meshopt.glb', painted(sample('skinned_flag_packed.glb'), 'blue')),
            position: [26, 0.1, 0],
        },
    ];
    const tab = await Tab.play(t, (await Server.start(t, { meshes })).url);
    await tab.sees('magenta');
    const { green, blue } = await tab.colors();
    assert.ok(green.x < 0.5 && blue.x > 0.5);
});

test("a level's lamp lights it, under the sky that the game declares", async (t) => {
    const game = new Folder(t, {
        'game.lua': `look{ title = "${MARKUP}", sky = { top = "#00f", horizon = "#00f", light = 0 }, sun = { light = 0, pitch = -40 } }`,
    });
    const wall = { ...WALL, material: { pbrMetallicRoughness: { metallicFactor: 0 } } };
    const lamp = { translation: [0, 5, -16], extensions: { KHR_lights_punctual: { light: 0 } } };
    const lights = [{ type: 'point', color: [0, 1, 0], intensity: 40000 }];
    const file = game.save(
        'lit.gltf',
        cubes([wall, lamp], {}, { extensions: { KHR_lights_punctual: { lights } } }),
    );
    const tab = await Tab.open(
        t,
        `${(await Server.start(t, { meshes: [{ file }] }, '--game', game.path)).url}?quality=low`,
    );
    assert.ok(Math.abs((await tab.sees('green')).x - 0.5) < 0.05);
    await tab.sees('blue', ({ share }) => share > 0.2);
    await tab.shows('#title', new RegExp(MARKUP.slice(0, 10), 'i'));
    assert.equal(await tab.page.title(), MARKUP);
});

const DRESSED = `look{ teams = { { name = "Greens", color = "#00ff00" } } }
character("hero", { model = "hero.gltf", clips = { run = "Sprint" } })
character("ghost", "blue.gltf")
button("wave", { key = "KeyQ" })
ability("wave", { before_move = function(_, player, input) if input.pressed.wave then player:cue("wave") end end })`;

test('a player wears their model in their team colour, and it plays its clips', async (t) => {
    // The model faces +Z and the player -Z, so its +X is on the left of the picture.
    const parts = [
        { material: paint('blue', 'Team'), scale: [0.3, 1, 0.3] },
        { material: paint('magenta'), scale: [0.4, 0.4, 0.4] },
    ];
    const game = new Folder(t, {
        'game.lua': DRESSED,
        'mode.lua':
            'game.on("join", function(p) p.team = 1 end) game.on("press", function(p) p:show("_character", "ghost") end)',
        'hero.gltf': cubes(parts, { Idle: -0.8, Sprint: 0.8, wave: 1.8 }),
        'blue.gltf': box('blue'),
    });
    const tab = await Tab.play(
        t,
        (await Server.start(t, { boxes: [{ ...FLOOR, size: [4000, 1, 4000] }] }, '--game', game.path)).url,
    );
    await tab.sees('green');
    await tab.shows('#teams', 'Greens');
    await tab.sees('magenta', ({ x }) => x > 0.55);
    await tab.holding('w', () => tab.sees('magenta', ({ x }) => x < 0.45 && x > 0.3));
    await tab.page.keyboard.press('q');
    await tab.sees('magenta', ({ x }) => x < 0.3);
    await tab.sees('magenta', ({ x }) => x > 0.55);
    await tab.page.keyboard.press('1');
    await tab.sees('blue');
});

test('things, weapons and shots take their models, also in the first person', async (t) => {
    const game = new Folder(t, {
        'game.lua': `look{ camera = "first" } character("hero", "yellow.gltf") thing("gem", { model = "art\\\\green.gltf", size = 3 })
            weapon("wand", { speed = 2, model = "wand.gltf", shot_model = "blue.gltf" })`,
        'art/green.gltf': box('green'),
        'blue.gltf': box('blue'),
        'yellow.gltf': box('yellow'),
        'wand.gltf': cubes([{ material: paint('magenta'), scale: [0.1, 0.1, 0.4] }]),
    });
    const server = await Server.start(
        t,
        { things: [{ kind: 'gem', position: [-5, 1.5, -10] }] },
        '--game',
        game.path,
    );
    const tab = await Tab.play(t, server.url);
    await tab.sees('green', ({ x }) => x < 0.4);
    await tab.sees('magenta', ({ x, y }) => x > 0.55 && y > 0.6);
    await tab.page.keyboard.press('f');
    await tab.sees('blue');
    assert.equal((await tab.colors()).yellow.share, 0);
});

test('a character turns to shoot', async (t) => {
    const game = new Folder(t, {
        'game.lua': 'character("hero", "hero.gltf")',
        'hero.gltf': cubes([
            { material: paint('blue'), scale: [0.2, 1, 0.2] },
            { material: paint('magenta'), translation: [0.8, 0, 0], scale: [0.4, 0.4, 0.4] },
        ]),
    });
    const server = await Server.start(t, {}, '--game', game.path);
    const tab = await Tab.play(t, server.url);
    await tab.holding('s', () => tab.sees('magenta', ({ x }) => x > 0.6));
    await tab.holding('f', () => tab.sees('magenta', ({ x }) => x < 0.4));
});

test('missing and broken art is named and does no harm, and a saved file or a broken save shows at once', async (t) => {
    const lua = 'thing("gem", { model = "gem.gltf", size = 3 }) character("hero", "hero.glb")';
    const game = new Folder(t, { 'game.lua': lua, 'hero.glb': sample('blender_level.glb').subarray(0, 300) });
    const server = await Server.start(
        t,
        { things: [{ kind: 'gem', position: [0, 4, -10] }] },
        '--watch',
        '--game',
        game.path,
    );
    const tab = await Tab.play(t, server.url);
    await tab.shows(
        '#troubles',
        /gem.gltf is missing[^]*hero.glb could not be loaded|hero.glb could not be loaded[^]*gem.gltf is missing/,
    );
    await tab.holding('s', () => server.sees(({ z }) => z > 2));

    game.save('gem.gltf', box('green'));
    await tab.sees('green');
    game.save('gem.gltf', box('blue'));
    await tab.sees('blue');
    await server.sees(({ z }) => z > 2); // the match has gone on

    game.save('game.lua', `\nerror("${MARKUP}")`);
    await tab.shows('#troubles', `The last save was not taken up: game.lua:2: ${MARKUP}`);
    game.save('game.lua', 'thing("gem", {})');
    await tab.hides('#troubles');
});

test('play goes on under a progress bar, and the art then comes from the cache', CHROMIUM_ONLY, async (t) => {
    const game = new Folder(t, {
        'game.lua': '',
        'hero.gltf': box('green') + ' '.repeat(6 << 20),
    });
    const server = await Server.start(t, {}, '--game', game.path, '--watch');
    const tab = await Tab.open(t, `${server.url}?quality=low`);
    const driver = await tab.page.context().newCDPSession(tab.page);
    const throttle = (downloadThroughput: number) =>
        driver.send('Network.emulateNetworkConditions', {
            offline: false,
            latency: 0,
            downloadThroughput,
            uploadThroughput: -1,
        });
    await tab.shows('#activity', /./);
    await throttle(40000);
    game.save('game.lua', 'character("hero", "hero.gltf")');
    await tab.shows('#loading', 'Loading art');
    await tab.holding('w', () => server.sees(({ z }) => z < -2));
    await until(
        () => tab.page.locator('#loading-bar').evaluate((bar: HTMLProgressElement) => bar.value),
        (share) => share > 0 && share < 1,
    );
    await throttle(-1);
    await tab.sees('green');
    await tab.hides('#loading');

    await tab.page.reload();
    await tab.sees('green');
    const fetched = await tab.page.evaluate(() =>
        (performance.getEntriesByType('resource') as PerformanceResourceTiming[])
            .filter(({ name }) => name.includes('/art/'))
            .map(({ transferSize }) => transferSize),
    );
    assert.deepEqual(fetched, [0, 0]);
});

function countGraphics(): void {
    const counts: Record<string, number> = {};
    Object.assign(window, { counts });
    const calls = WebGL2RenderingContext.prototype as unknown as Record<
        string,
        (...parts: unknown[]) => unknown
    >;
    for (const kind of ['Buffer', 'Texture', 'Framebuffer', 'Renderbuffer', 'VertexArray', 'Program']) {
        for (const [verb, change] of Object.entries({ create: 1, delete: -1 })) {
            const real = calls[verb + kind];
            calls[verb + kind] = function (...parts) {
                counts[kind] = (counts[kind] ?? 0) + change;
                return real.apply(this, parts);
            };
        }
    }
}

test('ten changes of level leak no graphics memory', async (t) => {
    const game = new Folder(t, { 'my wall.png': MAGENTA_PNG });
    const lit = { material: {}, translation: [0, 1, -9] };
    const walls = { file: game.save('walls.gltf', cubes([WALL, lit], {}, WITH_PNG)) };
    const flag = {
        file: game.save('flag.glb', painted(sample('skinned_flag_packed.glb'), 'green')),
        position: [0, 0.1, -25],
    };
    const server = await Server.start(t);
    const tab = await Tab.play(t, server.url, { prepare: countGraphics });
    const counts = [];
    for (let round = 0; round < 6; round++) {
        for (const [mesh, color] of [
            [walls, 'magenta'],
            [flag, 'green'],
        ] as const) {
            await server.api('level', {
                level: server.saveLevel({ meshes: [mesh], platforms: [{ position: [3, 1, -5], size: 1 }] }),
            });
            await tab.sees(color);
        }
        counts.push(
            await tab.page.evaluate(() => ({
                ...(window as unknown as { counts: Record<string, number> }).counts,
            })),
        );
    }
    assert.ok(counts[0].Buffer > 10 && counts[0].Texture > 0);
    for (const [kind, first] of Object.entries(counts[0]))
        assert.ok(counts[5][kind] <= first + 2, `${kind}: ${JSON.stringify(counts)}`);
});
