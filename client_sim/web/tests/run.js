// node tests/run.js [PATTERN]: runs the tests whose names match, against the programs and pages in build/.
import { buildSync } from 'esbuild';
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const resolveDir = fileURLToPath(new URL('.', import.meta.url));
const outfile = `${resolveDir}../node_modules/.cache/tests.mjs`;
const imports = readdirSync(resolveDir).flatMap((name) =>
    name.endsWith('.test.ts') ? `import './${name}';` : [],
);

// One program, so that all the tests share one browser.
buildSync({
    stdin: { contents: imports.join(''), resolveDir },
    bundle: true,
    platform: 'node',
    format: 'esm',
    packages: 'external',
    sourcemap: true,
    outfile,
});
const flags = [
    '--enable-source-maps',
    '--test-reporter=spec',
    `--test-name-pattern=${process.argv[2] ?? '.'}`,
];
const env = { GRAPNEL_ROOT: fileURLToPath(new URL('../../..', import.meta.url)), ...process.env };
process.exitCode = spawnSync(process.execPath, [...flags, outfile], { stdio: 'inherit', env }).status ?? 1;
