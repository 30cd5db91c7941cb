// Pages in a real Chromium or Firefox, seen and driven as a person would.
import assert from 'node:assert/strict';
import { after, type TestContext } from 'node:test';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { cleanUp } from './clean_up';
import { measureColors, type Patch, type PureColor } from './colors';
import { IN_FIREFOX, launch } from './launch';
import { DEADLINE_MS, until } from './wait';

export { IN_FIREFOX, launch, PUBLIC_HOST } from './launch';

export const MARKUP = '<img src=x onerror=alert(1)>';

const VIEWPORT = { width: 640, height: 400 };
const MOUSE_DEGREES_PER_PIXEL = 0.12;

/** The options of a test that needs what only Chromium's own protocol gives. */
export const CHROMIUM_ONLY = { skip: IN_FIREFOX && 'it needs Chromium' };

let shared: Promise<Browser> | undefined;

after(async () => (await shared)?.close());

/** Drawing in software would otherwise take every core, for frames that no test looks at. */
function slowFrames(): void {
    const request = requestAnimationFrame.bind(window);
    window.requestAnimationFrame = (draw) => window.setTimeout(() => request(draw), 40);
}

export interface TabOptions {
    /** Console errors that the test provokes. Any other fails it. */
    expected?: RegExp;
    browser?: Browser;
    device?: BrowserContextOptions;
    /** Runs in the page before its own scripts. */
    prepare?: () => void;
}

export class Tab {
    private readonly pointer = { x: VIEWPORT.width - 150, y: VIEWPORT.height - 10 };

    private constructor(readonly page: Page) {}

    static async open(t: TestContext, url: string, options: TabOptions = {}): Promise<Tab> {
        const browser = options.browser ?? (await (shared ??= launch()));
        const page = await browser.newPage({
            viewport: VIEWPORT,
            deviceScaleFactor: 0.5,
            ignoreHTTPSErrors: true,
            ...options.device,
        });
        const errors: string[] = [];
        page.setDefaultTimeout(DEADLINE_MS);
        page.on('pageerror', ({ message }) => {
            if (!options.expected?.test(message)) errors.push(message);
        });
        page.on('dialog', () => errors.push('a script from a player ran'));
        page.on('console', (message) => {
            if (message.type() === 'error' && !options.expected?.test(message.text()))
                errors.push(message.text());
        });
        page.on('request', (request) => {
            if (/^(http|ws)/.test(request.url()) && new URL(request.url()).hostname !== new URL(url).hostname)
                errors.push(`it fetched ${request.url()}`);
        });
        cleanUp(t, async () => {
            await page.close();
            assert.deepEqual(errors, []);
        });
        await page.addInitScript(slowFrames);
        if (options.prepare) await page.addInitScript(options.prepare);
        await page.goto(url);
        return new Tab(page);
    }

    /** Joins, and takes the mouse. */
    static async play(t: TestContext, url: string, options?: TabOptions): Promise<Tab> {
        const tab = await Tab.open(t, `${url}?quality=low&name=ada`, options);
        await tab.shows('#activity', /./);
        await tab.page.mouse.click(tab.pointer.x, tab.pointer.y);
        await until(() => tab.page.evaluate(() => document.pointerLockElement !== null));
        return tab;
    }

    /** Empty if it is hidden. */
    text(selector: string): Promise<string> {
        return this.page.evaluate((wanted) => {
            const found = document.querySelector<HTMLElement>(wanted);
            return found?.checkVisibility() ? found.innerText : '';
        }, selector);
    }

    async shows(selector: string, wanted: RegExp | string): Promise<void> {
        await until(
            () => this.text(selector),
            (text) => (typeof wanted === 'string' ? text.includes(wanted) : wanted.test(text)),
        );
    }

    async hides(selector: string): Promise<void> {
        await until(() => this.page.isHidden(selector));
    }

    /** The game's time says nothing of the page's, which may be stuck compiling shaders. */
    async draws(frames: number): Promise<void> {
        for (let left = frames; left > 0; left--)
            await this.page.evaluate(() => new Promise((drawn) => requestAnimationFrame(drawn)));
    }

    reads(selector: string, passes: (value: number) => boolean): Promise<number> {
        return until(async () => parseFloat(await this.text(selector)), passes);
    }

    /** A line of the network panel, which must be open. */
    figure(name: string, passes: (value: number) => boolean = Number.isFinite): Promise<number> {
        const read = async () => (await this.text('#network-figures')).split('\n');
        return until(() => read().then((lines) => parseFloat(lines[lines.indexOf(name) + 1])), passes);
    }

    /** How much of the picture has each of a few pure colours, and where its middle is. All are from 0 to 1. */
    async colors(): Promise<Record<PureColor, Patch>> {
        const picture = (
            await this.page.screenshot({ style: '#hud, .panel { visibility: hidden }' })
        ).toString('base64');
        return this.page.evaluate(measureColors, picture);
    }

    async sees(color: PureColor, passes = ({ share }: Patch) => share > 0.002): Promise<Patch> {
        return until(async () => (await this.colors())[color], passes);
    }

    async look(rightDegrees: number, upDegrees: number): Promise<void> {
        const [movementX, movementY] = [
            rightDegrees / MOUSE_DEGREES_PER_PIXEL,
            -upDegrees / MOUSE_DEGREES_PER_PIXEL,
        ];
        // Firefox's driver cannot move the mouse beyond the window.
        if (IN_FIREFOX)
            await this.page.evaluate((moved) => dispatchEvent(new MouseEvent('mousemove', moved)), {
                movementX,
                movementY,
            });
        else await this.page.mouse.move((this.pointer.x += movementX), (this.pointer.y += movementY));
    }

    async holding(key: string, during: () => Promise<unknown>): Promise<void> {
        await this.page.keyboard.down(key);
        await during();
        await this.page.keyboard.up(key);
    }

    async say(line: string): Promise<void> {
        await this.page.keyboard.press('Enter');
        await this.page.keyboard.type(line);
        await this.page.keyboard.press('Enter');
    }

    /** The server checks every predicted tick against its own bits. */
    async assertExactPrediction(): Promise<void> {
        await this.page.keyboard.press('n');
        const ticks = await this.figure('Ticks predicted', (count) => count > 60);
        await this.figure('Ticks predicted', (count) => count > ticks);
        assert.equal(await this.figure('· mismatch'), 0);
        assert.equal(await this.figure('· refused hook'), 0);
    }
}
