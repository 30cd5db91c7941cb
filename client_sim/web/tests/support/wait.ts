import { setTimeout as sleep } from 'node:timers/promises';
import { inspect } from 'node:util';

/** Generous, since software WebGL on a busy machine can take seconds for a frame. */
export const DEADLINE_MS = 1000 * Number(process.env.GRAPNEL_TEST_PATIENCE ?? 60);

/** Reads until the value passes, and returns it. */
export async function until<T>(
    read: () => T | Promise<T>,
    passes: (value: T) => unknown = Boolean,
): Promise<T> {
    const failure = new Error();
    for (const deadline = Date.now() + DEADLINE_MS; ; await sleep(40)) {
        const value = await read();
        if (passes(value)) return value;
        failure.message = `${String(passes)} never held. The last value was ${inspect(value)}`;
        if (Date.now() > deadline) throw failure;
    }
}
