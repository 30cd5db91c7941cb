#!/usr/bin/env bash
# Builds two long matches, one of them scripted, for five targets, and fails unless all give the same hashes.
# With --windows first, it compares a Windows build, under Wine, with the host's.
# Other arguments are more compiler flags: -ffp-contract=fast shows that the check can fail.
set -euo pipefail
cd "$(dirname "$0")/../.."
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

# The slowest first.
TARGETS=(aarch64 gcc-O0 wasm32 gcc-O3 clang)
if [[ ${1:-} == --windows ]]; then
    TARGETS=(windows gcc-O3)
    shift
fi
# This brings Lua's source, and the game as bytes.
cmake -B build-lint --log-level=WARNING -DGRAPNEL_WEB=OFF >/dev/null
FLAGS=(-std=c11 -ffp-contract=off -fno-math-errno -fno-strict-aliasing -Werror=implicit-function-declaration
    -Ishared -Ishared/engine -Ibuild-lint/tests -isystem build-lint/_deps/lua-src/src "$@")
SOURCES=(tests/determinism/*.c shared/engine/*/*.c shared/{mechanics,script}/*.c)

WASM=(--target=wasm32-wasi -Ishared/script/wasm '-Wl,--stack-first,-z,stack-size=1048576')

run_wasm() {
    local flags=(--no-warnings)
    node -e 'require("wasi")' 2>/dev/null || flags+=(--experimental-wasi-unstable-preview1)
    node "${flags[@]}" -e '
        const wasi = new (require("wasi").WASI)({version: "preview1", returnOnExit: true});
        const code = new WebAssembly.Module(require("fs").readFileSync(process.argv[1]));
        const lua = {
            try(...call) {
                try { instance.exports.lua_unwindable(...call); } catch (thrown) { if (thrown !== lua) throw thrown; }
            },
            throw() { throw lua; },
        };
        const instance = new WebAssembly.Instance(code, {wasi_snapshot_preview1: wasi.wasiImport, lua});
        process.exitCode = wasi.start(instance);
    ' "$1"
}

# In a prefix of its own, without the parts that Wine would offer to download.
run_windows() {
    export WINEPREFIX=$out/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
    wine "$1.exe" | tr -d '\r'
    wineserver --wait
}

build_and_run() {
    local program=$out/$1 compiler runner=env
    case $1 in
    gcc-O0) compiler=(gcc -O0) ;;
    gcc-O3) compiler=(gcc -O3) ;;
    clang) compiler=(clang -O2) ;;
    aarch64) compiler=(aarch64-linux-gnu-gcc -O2 -static) runner=qemu-aarch64 ;;
    wasm32) compiler=(clang -O2 "${WASM[@]}") runner=run_wasm ;;
    windows) compiler=(x86_64-w64-mingw32-gcc -O2) runner=run_windows ;;
    esac
    "${compiler[@]}" "${FLAGS[@]}" "${SOURCES[@]}" -lm -o "$program"
    "$runner" "$program" >"$program.log"
    sed -n 's/^hash //p' "$program.log" >"$program.hash"
}

for target in "${TARGETS[@]}"; do
    # A failure shows below, as a missing hash.
    while (($(jobs -rp | wc -l) >= $(nproc))); do wait -n || true; done
    build_and_run "$target" &
done
wait

hashes=()
for target in "${TARGETS[@]}"; do
    hash=$(cat "$out/$target.hash" 2>/dev/null) || true
    printf '%-8s %s\n' "$target" "${hash:=failed}"
    hashes+=("$hash")
done
for hash in "${hashes[@]}"; do
    [[ $hash != failed && $hash == "${hashes[0]}" ]] && continue
    echo "determinism: the targets do not agree" >&2
    exit 1
done
