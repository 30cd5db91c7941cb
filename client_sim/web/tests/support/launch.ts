// Starts the Chromium or the Firefox that this machine has.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, firefox, type Browser } from 'playwright-core';

/** A name for loopback that pages cannot tell from a public host's. */
export const PUBLIC_HOST = 'game.test';
export const IN_FIREFOX = process.env.BROWSER === 'firefox';

function find(variable: string, ...names: string[]): string {
    const onPath = (process.env.PATH ?? '')
        .split(delimiter)
        .flatMap((folder) => names.map((name) => join(folder, name)));
    const path = process.env[variable] ?? onPath.find((each) => existsSync(each));
    assert.ok(path, `${names[0]} is not on the PATH, and ${variable} does not name it`);
    return path;
}

export function launch({ webGl = true, reaches = '127.0.0.1' } = {}): Promise<Browser> {
    // Its WebGL needs a display.
    if (IN_FIREFOX)
        return firefox.launch({
            channel: 'moz-firefox',
            executablePath: find('FIREFOX', 'firefox-esr', 'firefox'),
            headless: false,
            firefoxUserPrefs: {
                'network.dns.localDomains': PUBLIC_HOST,
                'network.proxy.type': 0,
                'webgl.disabled': !webGl,
            },
        });
    const [executablePath, flags] = [find('CHROMIUM', 'chromium'), webGl ? [] : ['--disable-3d-apis']];
    const network = [
        '--no-proxy-server',
        `--host-resolver-rules=MAP ${PUBLIC_HOST} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE ${reaches}`,
    ];
    return chromium.launch({
        executablePath,
        args: ['--use-angle=swiftshader', '--enable-unsafe-swiftshader', ...network, ...flags],
    });
}
