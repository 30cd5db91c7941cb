import type { TestContext } from 'node:test';

type Step = () => unknown;

const pending = new WeakMap<TestContext, Step[]>();

/** Last in, first out, so that a page closes before its server. Every step runs, even after one fails. */
export function cleanUp(t: TestContext, step: Step): void {
    const steps = pending.get(t) ?? [];
    if (steps.unshift(step) > 1) return;
    pending.set(t, steps);
    t.after(async () => {
        const failures: unknown[] = [];
        for (const next of steps)
            await Promise.resolve()
                .then(next)
                .catch((error: unknown) => failures.push(error));
        if (failures.length > 0) throw failures[0];
    });
}
