// A phone, with real touches.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CHROMIUM_ONLY, Tab } from './support/browser';
import { FLOOR, Server } from './support/server';

for (const viewport of [
    { width: 844, height: 390 },
    { width: 360, height: 740 },
]) {
    test(
        `two thumbs walk, look, jump, dash and swing at ${viewport.width} by ${viewport.height}`,
        CHROMIUM_ONLY,
        async (t) => {
            const server = await Server.start(
                t,
                { boxes: [FLOOR, { position: [0, 25, 0], size: [400, 1, 400] }] },
                '--game',
                'moves',
            );
            const tab = await Tab.open(t, `${server.url}?quality=low`, {
                device: { viewport, hasTouch: true, isMobile: true },
            });
            const driver = await tab.page.context().newCDPSession(tab.page);
            const fingers = new Map<number, { x: number; y: number }>();
            const touch = (id: number, x: number, y: number) => {
                const type = fingers.has(id) ? 'touchMove' : 'touchStart';
                return driver.send('Input.dispatchTouchEvent', {
                    type,
                    touchPoints: [...fingers.set(id, { x, y })].map(([key, at]) => ({ ...at, id: key })),
                });
            };
            const lift = () => {
                fingers.clear();
                return driver.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
            };
            const middle = async (selector: string) => {
                const { x, y, width, height } =
                    (await tab.page.locator(selector).boundingBox()) ?? assert.fail(selector);
                assert.ok(
                    Math.min(width, height) >= 44 &&
                        x >= 0 &&
                        y >= 0 &&
                        x + width <= viewport.width &&
                        y + height <= viewport.height,
                );
                return [x + width / 2, y + height / 2] as const;
            };
            const [stickX, stickY] = [70, viewport.height - 90];

            await tab.shows('#activity', /./);
            await tab.shows('#play', 'Tap to play');
            await tab.page.tap('#play');
            await touch(0, stickX, stickY);
            await touch(0, stickX + 60, stickY);
            await server.sees(({ x, z }) => x > 2 && Math.abs(z) < 0.2);
            await touch(1, ...(await middle('.pad[data-action="game dash"]')));
            await server.sees(({ z }) => z < -2);
            await lift();
            await touch(0, ...(await middle('.pad[data-action=jump]')));
            await tab.shows('#activity', /airborne/i);
            await lift();

            await touch(0, 0.6 * viewport.width, 230);
            await touch(0, 0.6 * viewport.width, 70);
            await lift();
            const [hookX, hookY] = await middle('.pad[data-action=hook]');
            await touch(0, hookX, hookY);
            await tab.shows('#activity', /roped|swinging/i);
            await touch(1, stickX, stickY);
            await touch(1, stickX, stickY - 60);
            await server.sees(({ y }) => y > 8);
            await touch(0, hookX - 100, hookY);
            await tab.page.waitForFunction(() => document.getElementById('heading')?.textContent !== '0');
            await tab.shows('#activity', /swinging/i);
            await lift();
            await tab.shows('#activity', /airborne|standing|running/i);

            await touch(0, ...(await middle('.pad[data-action=scores]')));
            await tab.shows('#scores', '1 player');
            await lift();
            await tab.page.tap('#touch-menu');
            await tab.shows('#menu', 'Spectate');
        },
    );
}
