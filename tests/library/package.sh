#!/usr/bin/env bash
# package.sh BUILD_DIR ADDRESS: takes the library in each way that a game can, and plays on that server.
set -euo pipefail
build=$1 address=$2
source=$(cd "$(dirname "$0")/../.." && pwd)
example=$source/client_sim/sdk/example
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
cd "$out"

fail() {
    echo "package: $*" >&2
    exit 1
}

quietly() {
    "$@" >log 2>&1 || fail "$* failed: $(cat log)"
}

# expect_none WHAT LINES
expect_none() {
    [[ -z $2 ]] || fail "$1: $2"
}

check_libraries() {
    local shared=$1/libgrapnel.so static=$1/libgrapnel.a declared
    declared=$(cc -E -P "$source/client_sim/sdk/include/grapnel.h" | grep -oP '\bgn_\w+(?=\()' | sort -u)
    expect_none "the shared library's names differ from the header's" \
        "$(diff <(echo "$declared") <(nm -D --defined-only -j "$shared" | sort))"
    expect_none "the archive's names differ from the header's" \
        "$(diff <(echo "$declared") <(nm -g --defined-only -j "$static" | sort))"
    expect_none "writable variables" \
        "$(nm -f sysv "$static" | grep -E '\|(\.t?(data|bss)|\*COM\*)' | grep -vF .data.rel.ro)"
    expect_none "other dependencies" \
        "$(objdump -p "$shared" | grep NEEDED | grep -vE ' (lib(enet|sodium|m|c)\.so|ld-linux)')"
}

from_a_prefix() {
    quietly cmake --install "$build" --component library --prefix installed
    mv installed "moved prefix"
    local prefix="$out/moved prefix" lib flags
    lib=$(dirname "$(find "$prefix" -name libgrapnel.a)")
    check_libraries "$lib"
    quietly cmake -S "$example" -B found -DCMAKE_PREFIX_PATH="$prefix"
    quietly cmake --build found

    export PKG_CONFIG_PATH=$lib/pkgconfig
    # shellcheck disable=SC2162 # pkg-config escapes the space
    read -a flags < <(pkg-config --cflags --libs grapnel)
    quietly cc -std=c99 -pedantic -Werror "$example/swing.c" "${flags[@]}" -Wl,-rpath,"$lib" -o by_pkg_config
    # A game with functions of its own that are named as ours are inside.
    printf 'void %s(void) { __builtin_trap(); }\n' world_step level_create stream_small udp_connect >game.c
    # shellcheck disable=SC2162
    read -a flags < <(pkg-config --cflags --libs --static grapnel)
    quietly cc "$example/swing.c" game.c "${flags[@]/#-lgrapnel/-l:libgrapnel.a}" -o with_clashing_names
    unset PKG_CONFIG_PATH
}

from_a_git_url() {
    mkdir repository only_two
    tar -C "$source" --exclude node_modules -c CMakeLists.txt shared protocol server client_sim tests |
        tar -C repository -x
    git -C repository init -q -b main
    git -C repository add .
    git -C repository -c user.name=test -c user.email=test@localhost commit -qm Grapnel
    cp "$(pkg-config --path libenet)" "$(pkg-config --path libsodium)" only_two

    # The game's own flags would change the simulation's bits, and the archive's names, if they got through.
    local theirs="-ffast-math -flto"
    PKG_CONFIG_LIBDIR=$out/only_two quietly cmake -S "$example" -B fetched -G "Unix Makefiles" \
        -DFETCHCONTENT_SOURCE_DIR_LUA="$build/_deps/lua-src" \
        -DGRAPNEL_GIT_URL="file://$out/repository" -DCMAKE_C_FLAGS="$theirs"
    quietly cmake --build fetched -j 2
    check_libraries fetched/_deps/grapnel-build/client_sim/sdk/package
    expect_none "the game's flags were changed" \
        "$(grep -E '^C_(FLAGS|DEFINES)' fetched/CMakeFiles/swing.dir/flags.make |
            grep -vxE "C_FLAGS = $theirs|C_DEFINES = ")"
    expect_none "the game's settings were changed" "$(grep '^CMAKE_BUILD_TYPE:STRING=.' fetched/CMakeCache.txt)"
    expect_none "other libraries were looked for" "$(grep -E '^\w+_LIBRARY:FILEPATH' fetched/CMakeCache.txt)"
    quietly cmake --install fetched --prefix game
    expect_none "more than the library was built or installed" \
        "$(find fetched/_deps/grapnel-build game -name 'grapnel-*' -type f -o -name server -o -name bin)"
}

(($(wc -l <"$example/swing.c") < 100)) || fail "the example has 100 lines or more"
from_a_prefix
from_a_git_url

programs=(found/swing found/swing_static by_pkg_config with_clashing_names fetched/swing fetched/swing_static)
for program in "${programs[@]}"; do
    timeout 120 "./$program" "$address" >"$program.log" 2>&1 || echo "exit status $?" >>"$program.log" &
done
wait
for program in "${programs[@]}"; do
    last=$(tail -n 1 "$program.log")
    echo "$program: $last"
    [[ $last =~ accepted\ [1-9][0-9]*\ hooks.*move\ ([0-9]+)\ m && ${BASH_REMATCH[1]} -ge 5 ]] ||
        fail "$program did not swing: $(cat "$program.log")"
done
