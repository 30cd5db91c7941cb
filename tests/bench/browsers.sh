#!/usr/bin/env bash
# browsers.sh [SECONDS [ROUND_TRIP_MS [LOSS_PERCENT [PLAYERS]]]]: the same play by native clients and in a
# browser, over a real link between two network namespaces. It needs root. BROWSER=firefox takes Firefox.
set -euo pipefail
cd "$(dirname "$0")/../.."
servers=grapnel-server-$$ players=grapnel-players-$$ link=''
trap 'kill "$link" || true; ip netns delete "$servers"; ip netns delete "$players"' EXIT
ip netns add "$servers"
ip netns add "$players"
exec {out}< <(exec tests/bench/lossy_link.py "$servers" "$players" "${2:-150}" "${3:-5}")
link=$!
read -r -u "$out"
display=()
[[ ${BROWSER:-} != firefox ]] || display=(xvfb-run -a)
cd client_sim/web
ip netns exec "$players" "${display[@]}" node tests/bench/run.js "$servers" "${1:-60}" "${4:-8}"
