#!/usr/bin/env bash
# archives.sh VERSION [GODOT]: builds the client library for Linux and Windows, with its dependencies inside,
# and puts what a game's developer downloads in build/. Without a Godot, it leaves out the addon.
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD version=$1 godot=${2:-}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p build

# pack ARCHIVE FOLDER FILE...
pack() {
    local how=(czf "$root/build/$1")
    [[ $1 != *.zip ]] || how=(cf "$root/build/$1" --format=zip)
    (cd "$2" && cmake -E tar "${how[@]}" "${@:3}")
    echo "$root/build/$1"
}

for system in linux:tar.gz windows:zip; do
    ending=${system#*:} system=${system%:*}
    folder=grapnel-$version-$system-x86_64
    cmake --preset "$system" --log-level=WARNING -DGRAPNEL_GODOT="$godot" -DGRAPNEL_WERROR="${CI:-OFF}" >/dev/null
    cmake --build "build-$system" -j "$(nproc)" >/dev/null
    cmake --install "build-$system" --strip --component library --prefix "$stage/$folder" >/dev/null
    cp "build-$system"/*-license.txt "$stage/$folder"
    pack "$folder.$ending" "$stage" "$folder"
done

# meta FILE IMPORTER: Unity knows a file by its guid, which must be the same in every version.
meta() {
    printf 'fileFormatVersion: 2\nguid: %s\n%b\n' "$(md5sum <<<"grapnel/$1" | cut -c1-32)" "$2" >"$stage/package/$1.meta"
}

# plugin FILE SYSTEM PLATFORM
plugin() {
    local on='    second:\n      enabled: 1\n      settings:\n        CPU: x86_64'
    meta "Plugins/$1" "PluginImporter:\n  serializedVersion: 2\n  platformData:
  - first:\n      Any: \n    second:\n      enabled: 0
  - first:\n      Editor: Editor\n$on\n        DefaultValueInitialized: true\n        OS: $2
  - first:\n      Standalone: $3\n$on"
}

cp -r client_sim/csharp "$stage/package"
mkdir "$stage/package/Plugins" "$stage/package/Licenses~"
cp -L "$stage"/*-linux-*/lib*/libgrapnel.so "$stage"/*-windows-*/bin/grapnel.dll "$stage/package/Plugins"
cp build-linux/*-license.txt "$stage/package/Licenses~"
meta Plugins 'folderAsset: yes\nDefaultImporter:\n  externalObjects: {}'
plugin libgrapnel.so Linux Linux64
plugin grapnel.dll Windows Win64
pack "com.grapnel.client-$version.tgz" "$stage" package

[[ -n $godot ]] || exit 0
cp -r client_sim/godot/demo "$stage/godot"
cp -r build-{linux,windows}/godot/addons "$stage/godot"
cp build-linux/*-license.txt "$stage/godot/addons/grapnel"
strip "$stage"/godot/addons/grapnel/bin/*.so
x86_64-w64-mingw32-strip "$stage"/godot/addons/grapnel/bin/*.dll
mapfile -t files < <(ls "$stage/godot")
pack "grapnel-godot-$version.zip" "$stage/godot" "${files[@]}"
