# shellcheck shell=bash
# A scratch folder and a server in it, which both go when the script ends.
scratch=$(mktemp -d)
server_pid=''
trap '[[ -z $server_pid ]] || kill "$server_pid"; wait; rm -rf "$scratch"' EXIT
cd "$scratch" || exit

fail() {
    echo "failed: $*" >&2
    exit 1
}

skip_without() {
    local tool
    for tool in "$@"; do
        command -v "$tool" >/dev/null || { echo "skipped: there is no $tool" && exit 77; }
    done
}

await_log() {
    for _ in {1..600}; do
        grep -q "$1" server.log && return
        sleep 0.1
    done
    fail "the server never logged '$1': $(cat server.log)"
}

# start_server PROGRAM [FLAGS]: on free loopback ports, with its data in ./data
start_server() {
    : >server.log
    "$@" --bind 127.0.0.1 --port 0 --web-port 0 --admin-port 0 --data-dir data 2>>server.log &
    server_pid=$!
    await_log 'listening on UDP'
}

# The address that follows these words in the log.
logged_address() {
    sed -n "s|.*$1\(127\.0\.0\.1:[0-9]*\).*|\1|p" server.log
}

fetch() {
    curl --fail --silent --show-error --noproxy '*' "$@"
}
