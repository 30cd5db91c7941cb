#!/usr/bin/env bash
# check.sh GODOT [PART...]: plays the archives in build/ on real servers. The parts are godot, windows and dotnet.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD here=$PWD/tests/engines godot=$1
shift
work=$(mktemp -d) server=''
trap 'stop_server; rm -rf "$work"' EXIT
export XDG_DATA_HOME=$work/home XDG_CONFIG_HOME=$work/home XDG_CACHE_HOME=$work/home

fail() {
    echo "engines: $*" >&2
    exit 1
}

stop_server() {
    [[ -z $server ]] || { kill "$server" && wait "$server"; } || true
    server=''
}

# Sets address and web_url.
start_server() {
    stop_server
    build/bin/grapnel-server --bind 127.0.0.1 --port 0 --web-port 0 --admin-port 0 --data-dir "$work/data" "$@" \
        2>"$work/server.log" &
    server=$!
    until address=$(grep -oP 'listening on UDP \K[0-9.]+:[0-9]+' "$work/server.log"); do
        kill -0 "$server" || fail "$(cat "$work/server.log")"
        sleep 0.1
    done
    web_url=$(grep -oP 'play at \K\S+' "$work/server.log")
}

# run_godot LAST_LINE ARGUMENT...: Godot exits with 0 after a script's error, so its output decides.
run_godot() {
    timeout 300 xvfb-run -a "$godot" --path "$work/demo" --audio-driver Dummy "${@:2}" >"$work/godot.log" 2>&1 || true
    grep '^ok ' "$work/godot.log" || true
    # The editor looks for Vulkan, which a machine without a GPU lacks.
    if grep -vE 'VK_KHR|"err != OK"' "$work/godot.log" | grep -E 'FAILED|ERROR|leaked|Grapnel could not' ||
        ! grep -q "$1" "$work/godot.log"; then
        fail "$(cat "$work/godot.log" "$work/server.log")"
    fi
}

check_godot() {
    cmake -E make_directory "$work/demo"
    (cd "$work/demo" && cmake -E tar xf "$root"/build/grapnel-godot-*.zip)
    cp "$here/play.gd" "$work/demo"
    run_godot Godot --headless --import
    build/bin/grapnel-sim compile "$here/flat.json" "$work/flat.gnlevel" --game skyline >/dev/null
    # No round may start and move the player, nor any bot kill them, in the middle of a check.
    echo '{"mode_settings": {"warm_up": 600}, "tuning": {"health": {"max": 10000}}}' >"$work/calm.json"
    start_server --game skyline --config "$work/calm.json"
    run_godot 'ok be_refused' --resolution 960x540 --script play.gd -- "$address" "$web_url" "$root/build/godot.png" \
        "$work/flat.gnlevel" "$root/build/bin/grapnel-admin" --data-dir "$work/data" level "$here/flat.json"
    echo "Its screenshot is build/godot.png"

    mkdir "$work/demo/addons/check"
    cp "$here/editor.gd" "$work/demo/addons/check"
    printf '[plugin]\nname="check"\ndescription=""\nauthor=""\nversion=""\nscript="editor.gd"\n' \
        >"$work/demo/addons/check/plugin.cfg"
    printf '[editor_plugins]\nenabled=PackedStringArray("res://addons/check/plugin.cfg")\n' >>"$work/demo/project.godot"
    run_godot 'ok help' --editor
    grep -q 'ok reload' "$work/godot.log" || fail "the node did not survive a reload"
    clang-tidy -p build-linux --quiet client_sim/godot/src/*.c 2>&1 | sed '/ warnings\{0,1\} generated\.$/d'
}

check_windows() {
    (cd "$work" && cmake -E tar xf "$root"/build/grapnel-*-windows-x86_64.zip &&
        cmake -E tar xf "$root"/build/grapnel-godot-*.zip)
    local library=("$work"/grapnel-*-windows-x86_64)
    if x86_64-w64-mingw32-objdump -p "${library[0]}/bin/grapnel.dll" "$work/addons/grapnel/bin/grapnel_godot.dll" |
        grep 'DLL Name' | grep -viE ' (kernel32|advapi32|msvcrt|ws2_32|winmm)\.dll'; then
        fail "those are not part of Windows"
    fi
    x86_64-w64-mingw32-gcc "$here/dash.c" -I"${library[0]}/include" "${library[0]}/bin/grapnel.dll" \
        -l:libwinpthread.a -o "${library[0]}/bin/dash.exe"
    start_server --game moves
    export WINEPREFIX=$work/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
    wine "${library[0]}/bin/dash.exe" "$address"
    wineserver --wait
    echo "ok windows"
}

check_dotnet() {
    tar -xzf build/com.grapnel.client-*.tgz -C "$work"
    for runtime in mono dotnet; do
        start_server --mode tests/library/echo.lua
        PACKAGE=$work/package LIBRARY=$work/package/Plugins RUNTIME=$runtime tests/csharp/run.sh "$root/build" "$address"
        echo "ok $runtime"
    done
}

(($#)) || set -- godot windows dotnet
for part; do
    [[ $part =~ ^(godot|windows|dotnet)$ ]] || fail "there is no part '$part'"
    "check_$part"
done
