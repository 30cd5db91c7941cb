// node build.js OUT: bundles both pages into OUT/web and OUT/operator.
// CMake installs the packages in its own tree and runs this from there, so they are found from the working folder.
import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const packages = resolve('node_modules');
const source = fileURLToPath(new URL('.', import.meta.url));
const esbuild = createRequire(`${packages}/`)('esbuild');

const PAGES = {
    web: {
        scripts: { main: 'src/main.ts', worker: 'src/worker/main.ts' },
        bundled: ['three', 'fzstd', '@noble/ciphers', '@noble/curves', '@noble/hashes'],
    },
    operator: { scripts: { main: 'src/operator/main.ts' }, bundled: [] },
};

for (const [page, { scripts, bundled }] of Object.entries(PAGES)) {
    const outdir = resolve(process.argv[2], page);
    esbuild.buildSync({
        absWorkingDir: source,
        entryPoints: { ...scripts, style: `pages/${page}/style.css` },
        nodePaths: [packages],
        loader: { '.glsl': 'text' },
        target: ['chrome111', 'firefox115', 'safari16.4'],
        bundle: true,
        minify: true,
        outdir,
    });
    copyFileSync(join(source, 'pages', page, 'index.html'), join(outdir, 'index.html'));
    copyFileSync(join(source, 'pages/icon.svg'), join(outdir, 'icon.svg'));
    const licences = bundled.map(
        (name) => `${name}\n\n${readFileSync(join(packages, name, 'LICENSE'), 'utf8')}`,
    );
    if (licences.length > 0) writeFileSync(join(outdir, 'licenses.txt'), licences.join('\n\n'));
}
