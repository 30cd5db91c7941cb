// Bundles the benchmark's two halves, and runs it.
import { buildSync } from 'esbuild';

const outfile = 'node_modules/.cache/measure.mjs';
const [worker] = buildSync({
    entryPoints: ['tests/bench/players.ts'],
    bundle: true,
    write: false,
    minify: true,
}).outputFiles;
buildSync({
    entryPoints: ['tests/bench/measure.ts'],
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    outfile,
});
process.env.PLAYERS_SOURCE = worker.text;
await import(`../../${outfile}`);
