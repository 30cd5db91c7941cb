#!/usr/bin/env bash
# run.sh BUILD_DIR ADDRESS: compiles the C# binding with its tests, and runs them under Mono on that server.
# RUNTIME=dotnet runs them on .NET. PACKAGE and LIBRARY name other folders for the binding and its library.
set -euo pipefail
build=$1 address=$2
cd "$(dirname "$0")"
root=$(realpath ../..)
package=${PACKAGE:-$root/client_sim/csharp}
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

# Unity ignores whatever has no .meta file in a package from git or an archive.
find "$package" -mindepth 1 -name '*~' -prune -o ! -name '*.meta' -print | while read -r file; do
    grep -h '^guid: ' "$file.meta"
done >"$out/guids"
[[ -z $(sort "$out/guids" | uniq -d) ]]

if [[ ${RUNTIME:-} == dotnet ]]; then
    cp "$package"/Runtime/*.cs Program.cs ./*Tests.cs tests.csproj "$out"
    export DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1
    # It needs no packages, so its only source is a folder.
    dotnet build "$out/tests.csproj" --source "$out" --disable-build-servers --verbosity quiet --output "$out/bin"
    run=(dotnet bin/tests.dll)
else
    compile -debug -out:"$out/tests.exe" "$package"/Runtime/*.cs Program.cs ./*Tests.cs
    run=(mono --debug tests.exe)
fi
"$build/bin/grapnel-sim" compile yard.json "$out/yard.gnlevel"
zstd -dcq "$root/tests/samples/match_format_1.replay" >"$out/inflated.replay"
cd "$out"
LD_LIBRARY_PATH=${LIBRARY:-$build/lib} "${run[@]}" "$root/client_sim/sdk/include/grapnel.h" \
    yard.gnlevel inflated.replay "$address"
