#!/usr/bin/env bash
# run.sh BUILD_DIR ADDRESS: compiles the C# binding with its tests, and runs them under Mono on that server.
set -euo pipefail
build=$1 address=$2
cd "$(dirname "$0")"
root=$(realpath ../..)
package=$root/client_sim/csharp
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
if ! command -v mcs >/dev/null; then
    echo "Mono is missing: install mono-mcs" >&2
    exit 1
fi

compile() {
    mcs -unsafe -warnaserror -codepage:utf8 -langversion:7 "$@"
}

# As Unity lays it out: the package is one assembly, and the sample sees only what is public.
compile -t:library -nowarn:626,824 -out:"$out/UnityEngine.dll" UnityStandIns.cs
compile -t:library -d:UNITY_5_3_OR_NEWER -r:"$out/UnityEngine.dll" -out:"$out/Grapnel.dll" "$package"/Runtime/*.cs
compile -t:library -r:"$out/UnityEngine.dll,$out/Grapnel.dll" -out:"$out/Sample.dll" "$package"/Samples~/*/*.cs

compile -debug -out:"$out/tests.exe" "$package"/Runtime/*.cs Program.cs ./*Tests.cs
"$build/bin/grapnel-sim" compile yard.json "$out/yard.gnlevel"
zstd -dcq "$root/tests/samples/match_format_1.replay" >"$out/inflated.replay"
cd "$out"
LD_LIBRARY_PATH=$build/lib mono --debug tests.exe "$root/client_sim/sdk/include/grapnel.h" \
    yard.gnlevel inflated.replay "$address"
