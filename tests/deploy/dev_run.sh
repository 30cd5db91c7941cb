#!/usr/bin/env bash
# ./dev run, on the programs as they are built. Stand-ins keep it from building or installing anything.
set -euo pipefail
build=$1
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/deploy/common.sh
source "$here/common.sh"
skip_without setsid

cp "$here/../../dev" "$here/../../CMakeLists.txt" .
ln -s "$build" build
mkdir tools
for tool in cmake dpkg-query npm; do
    printf '#!/bin/sh\necho installed\n' >"tools/$tool"
    chmod +x "tools/$tool"
done
PATH=$scratch/tools:$PATH

[[ $(./dev --version) == "Grapnel $(build/bin/grapnel-server --version | cut -d' ' -f2)" ]] ||
    fail "--version says $(./dev --version)"

# play PLAYERS [FLAGS]: in a process group of its own, which hears SIGINT, as under a terminal
play() {
    : >server.log
    setsid env --default-signal=INT ./dev run --level playground --data-dir data "${@:2}" >report 2>>server.log &
    server_pid=$!
    await_log " $1 players, "
}

# stop SIGNAL TARGET BOTS
stop() {
    local group=$server_pid
    kill "-$1" -- "$2"
    wait "$server_pid" || fail "SIG$1 gave the status $?: $(cat server.log)"
    server_pid=''
    ! kill -0 -- "-$group" 2>/dev/null || fail "SIG$1 left a process behind"
    grep -q "$3 of $3 got to play.* 0 disconnects" report || fail "the bots report $(cat report)"
    grep -q ' stopped$' server.log || fail "the end of the log was lost"
    ! grep 'name: bot' server.log || fail "bots crowd the log"
}

echo '{"port": 0, "web_port": 0, "admin_port": 0, "room_size": 5}' >small.json
play 4 --config small.json
grep -q "Play at http://$(logged_address 'play at http://')/" server.log || fail "there is no link"
build/bin/grapnel-bots --connect "$(logged_address 'listening on UDP ')" --count 1 --seed 2 >guest &
guest_pid=$!
await_log ' 5 players, '
kill "$guest_pid"
wait "$guest_pid" || fail "the bots left no place: $(cat guest)"
stop INT "-$server_pid" 4

for signal in TERM HUP; do
    BOTS=2 play 2 --port 0
    stop "$signal" "$server_pid" 2
done

: >server.log
setsid env --default-signal=INT ./dev run --port 0 --data-dir data >report 2>>server.log &
server_pid=$!
await_log 'Play at '
grep -q 'room for 10 .* level rooftops' server.log || fail "with no flags, it is not Skyline: $(cat server.log)"
kill -INT -- "-$server_pid"
wait "$server_pid"
server_pid=''

status=0
./dev run --level nowhere 2>server.log || status=$?
((status == 2)) || fail "a bad level gave the status $status"
grep -q 'no built-in level' server.log || fail "a bad level gave $(cat server.log)"
