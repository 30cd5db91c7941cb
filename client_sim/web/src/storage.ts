// What the browser remembers. Storage can be blocked or edited, so nothing depends on it.
import { KEY_SIZE } from './core/types';

export interface Settings {
    name: string;
    quality: string;
    turnKeys: boolean;
    sensitivity: number;
    volume: number;
    /** Those that have been rebound, in the form of a query string. */
    keys: string;
}

type Store = 'localStorage' | 'sessionStorage';

/** The 1 is the format's version. */
const PREFIX = 'grapnel.1.';

function recall(store: Store, key: string): string | undefined {
    try {
        return window[store].getItem(PREFIX + key) ?? undefined;
    } catch {
        return undefined;
    }
}

function remember(store: Store, key: string, value: string): void {
    try {
        window[store].setItem(PREFIX + key, value);
    } catch {
        // It then lasts only as long as the page.
    }
}

export function loadSettings(): Settings {
    const setting = (key: keyof Settings) => recall('localStorage', key);
    const settings = {
        name: setting('name') ?? `Guest ${100 + Math.floor(900 * Math.random())}`,
        quality: setting('quality') ?? 'auto',
        turnKeys: setting('turnKeys') !== 'false',
        sensitivity: Number(setting('sensitivity')) || 1,
        volume: Math.min(Math.abs(Number(setting('volume') ?? 0.7)) || 0, 1),
        keys: setting('keys') ?? '',
    };
    saveSettings(settings);
    return settings;
}

export function saveSettings(settings: Partial<Settings>): void {
    for (const [key, value] of Object.entries(settings)) remember('localStorage', key, String(value));
}

/** A link's choice must not come back on a reload, once the person has made their own. */
export function forgetParameter(name: string): void {
    const url = new URL(location.href);
    url.searchParams.delete(name);
    history.replaceState(null, '', url);
}

/** The secret from which servers derive this player's lasting id. */
export function playerKey(): Uint8Array {
    const pairs = recall('localStorage', 'playerKey')?.match(/[0-9a-f]{2}/g);
    if (pairs?.length === KEY_SIZE) return Uint8Array.from(pairs, (pair) => parseInt(pair, 16));
    const key = crypto.getRandomValues(new Uint8Array(KEY_SIZE));
    remember(
        'localStorage',
        'playerKey',
        Array.from(key, (byte) => byte.toString(16).padStart(2, '0')).join(''),
    );
    return key;
}

export const adminToken = {
    load: () => recall('sessionStorage', 'adminToken'),
    save: (token: string) => remember('sessionStorage', 'adminToken', token),
};
