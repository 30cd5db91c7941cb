#!/usr/bin/env bash
# with_sound.sh COMMAND...: runs it with a sound server of its own, which plays into nothing.
set -euo pipefail
folder=$(mktemp -d)
export PULSE_SERVER=unix:$folder/socket
PULSE_RUNTIME_PATH=$folder HOME=$folder pulseaudio -n --exit-idle-time=-1 --log-level=0 -L module-null-sink \
    -L "module-native-protocol-unix socket=$folder/socket auth-anonymous=1" 2>/dev/null &
trap 'kill $!; wait; rm -rf "$folder"' EXIT
"$@"
