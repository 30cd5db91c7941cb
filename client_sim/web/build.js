// node build.js OUT: bundles both pages into OUT/web and OUT/operator.
// CMake installs the packages in its own tree and runs this from there, so they are found from the working folder.
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const packages = resolve('node_modules');
const source = fileURLToPath(new URL('.', import.meta.url));
const esbuild = createRequire(`${packages}/`)('esbuild');

const PAGES = {
    web: {
        scripts: {
            main: 'src/main.ts',
            worker: 'src/worker/main.ts',
            basis_worker: 'src/art/basis_worker.ts',
        },
        copied: [
            'draco/gltf/draco_wasm_wrapper.js',
            'draco/gltf/draco_decoder.wasm',
            'basis/basis_transcoder.js',
            'basis/basis_transcoder.wasm',
        ],
        bundled: ['three', 'fzstd', 'xxhash-wasm', '@noble/ciphers', '@noble/curves', '@noble/hashes'],
    },
    operator: { scripts: { main: 'src/operator/main.ts' }, copied: [], bundled: [] },
};

const DECODERS =
    'The decoders that three ships: Draco and Basis Universal, under the Apache License 2.0, and meshoptimizer, under the MIT License.';

function licenceOf(name) {
    const file = readdirSync(join(packages, name)).find((each) => each.startsWith('LICENSE'));
    return `${name}\n\n${readFileSync(join(packages, name, file), 'utf8')}`;
}

for (const [page, { scripts, copied, bundled }] of Object.entries(PAGES)) {
    const outdir = resolve(process.argv[2], page);
    esbuild.buildSync({
        absWorkingDir: source,
        entryPoints: { ...scripts, style: `pages/${page}/style.css` },
        nodePaths: [packages],
        loader: { '.glsl': 'text' },
        target: ['chrome111', 'firefox115', 'safari16.4'],
        format: 'esm',
        bundle: true,
        minify: true,
        outdir,
    });
    copyFileSync(join(source, 'pages', page, 'index.html'), join(outdir, 'index.html'));
    copyFileSync(join(source, 'pages/icon.svg'), join(outdir, 'icon.svg'));
    for (const file of copied)
        copyFileSync(join(packages, 'three/examples/jsm/libs', file), join(outdir, basename(file)));
    if (bundled.length > 0)
        writeFileSync(join(outdir, 'licenses.txt'), [...bundled.map(licenceOf), DECODERS].join('\n\n'));
}
copyFileSync(join(source, 'src/grapnel.d.ts'), resolve(process.argv[2], 'web/grapnel.d.ts'));
