#!/usr/bin/env bash
# Makes the package, unpacks it in a scratch folder, and plays on what came out. It installs nothing.
set -euo pipefail
build=$1
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=tests/deploy/common.sh
source "$here/common.sh"
skip_without dpkg-shlibdeps file systemd-analyze curl jq

cpack --config "$build/CPackConfig.cmake" -B made
dpkg-deb --raw-extract made/grapnel_*.deb root
for package in libwebsockets-evlib-uv libenet7 libsodium23; do
    grep -q "^Depends:.* $package\b" root/DEBIAN/control || fail "it does not depend on $package"
done
[[ $(cd root && find etc -type f -printf '/%p\n') == "$(cat root/DEBIAN/conffiles)" ]] ||
    fail "the conffiles are not the files in /etc"
[[ -z $(find root -path '*/sysctl.d/*') ]] || fail "a file in sysctl.d would lower higher limits"
[[ -x root$(sed -n 's/^ExecStartPre=-+//p' root/usr/lib/systemd/system/grapnel.service) ]] ||
    fail "the package lacks what the unit runs first"
! file root/usr/bin/* | grep 'not stripped' || fail "the programs keep their symbols"

# Any remark fails, since a misspelt key is only a remark.
sed -E "s|^(Exec\w*=[-+]*)/usr/|\1$scratch/root/usr/|" root/usr/lib/systemd/system/grapnel.service >grapnel.service
remarks=$(systemd-analyze verify --recursive-errors=no ./grapnel.service 2>&1) || fail "$remarks"
[[ $remarks != *grapnel* ]] || fail "$remarks"
systemd-analyze security --offline=true --threshold=15 ./grapnel.service | tail -1

PATH=$scratch/root/usr/bin:$PATH
start_server grapnel-server --config root/etc/grapnel/server.json
grapnel-bots --connect "$(logged_address 'listening on UDP ')" --count 4 --seconds 120 --json >bots.json &
bots_pid=$!
for player in 1 2 3 4; do await_log "player $player joined"; done
grapnel-admin status --data-dir data
kill "$bots_pid"
wait "$bots_pid"
jq --exit-status '.connected == 4 and .disconnects == 0' bots.json || fail "the bots report $(cat bots.json)"
grapnel-sim --version
if [[ -d $build/share/grapnel/web ]]; then
    fetch "http://$(logged_address 'play at http://')/" | cmp - "$build/share/grapnel/web/index.html"
    fetch "http://$(logged_address 'operate at http://')/" | cmp - "$build/share/grapnel/operator/index.html"
fi
