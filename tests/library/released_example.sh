#!/usr/bin/env bash
# released_example.sh LIBRARY_DIR ADDRESS: a game that was built with the release's header gets today's library.
set -euo pipefail
lib=$1 address=$2
release=$(dirname "$0")/../samples/release_0.1
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

# By the file name that such a game asks the loader for.
cc -std=c99 -I"$release" "$release/swing.c" -L"$lib" -l:libgrapnel.so.0 -o "$out/swing"
LD_LIBRARY_PATH=$lib timeout 120 "$out/swing" "$address" | tee "$out/log"
grep -qx hook_attached "$out/log"
grep -qE 'in city, which has [1-9][0-9]* triangles' "$out/log"
grep -qE 'accepted [1-9][0-9]* hooks and saw us move ([5-9]|[1-9][0-9]{1,2}) m' "$out/log"
