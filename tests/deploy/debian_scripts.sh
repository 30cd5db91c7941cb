#!/usr/bin/env bash
# Runs the package's scripts with Debian's real helpers, in a mount namespace where systemd seems to run and the
# kernel's limits are plain files. It changes nothing outside its scratch folder.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
if [[ ${1:-} != --inside ]]; then
    unshare --map-root-user --mount true || { echo "skipped: there are no mount namespaces" && exit 77; }
    exec unshare --map-root-user --mount "$here/debian_scripts.sh" --inside
fi
debian=$here/../../deploy/debian
# shellcheck source=tests/deploy/common.sh
source "$here/common.sh"
skip_without deb-systemd-helper deb-systemd-invoke systemd-analyze

mkdir -p bin limits root/usr/sbin root/lib/systemd/system root/etc/systemd/system/multi-user.target.wants
mount -t tmpfs none /run
mkdir -p /run/systemd/system /run/sysctl.d
mount --bind limits /proc/sys/net/core
for folder in /etc/sysctl.d /usr/lib/sysctl.d; do
    [[ ! -d $folder ]] || mount -t tmpfs none "$folder"
done
for tool in systemctl getent install dpkg-statoverride; do
    printf '#!/bin/sh\necho %s "$@" >>"%s/calls"\n' "$tool" "$scratch" >"bin/$tool"
done
chmod +x bin/*
cp "$debian/grapnel.service" root/lib/systemd/system
export PATH=$scratch/bin:$PATH DPKG_ROOT=$scratch/root DPKG_MAINTSCRIPT_PACKAGE=grapnel

# expect ACTIONS SCRIPT ARGUMENT...: what the script has systemctl do to the service
expect() {
    : >calls
    sh "$debian/$2" "${@:3}"
    local actions
    actions=$(sed -n 's/^systemctl \(.*\) grapnel.service$/\1/p' calls)
    [[ $actions == "$1" ]] || fail "${*:2} did '$actions', not '$1'"
}

enabled=root/etc/systemd/system/multi-user.target.wants/grapnel.service
expect '' postinst configure ''
[[ ! -L $enabled ]] || fail "installing enabled the service"
expect try-restart postinst configure 0.1.0
[[ ! -L $enabled ]] || fail "upgrading enabled the service"
ln -s /lib/systemd/system/grapnel.service "$enabled"
expect '' prerm upgrade 0.2.0
expect stop prerm remove
expect '' postrm remove
[[ -L $enabled ]] || fail "removing forgot that the service was enabled"

printf '#!/bin/sh\nexit 101\n' >root/usr/sbin/policy-rc.d
chmod +x root/usr/sbin/policy-rc.d
expect '' postinst configure 0.1.0
expect '' prerm remove
expect '' postrm purge
[[ ! -L $enabled ]] || fail "a purge left the service enabled"

# expect_limits RECEIVE SEND RESULT
expect_limits() {
    echo "$1" >limits/rmem_max
    echo "$2" >limits/wmem_max
    "$debian/raise-socket-limits.sh"
    [[ "$(<limits/rmem_max) $(<limits/wmem_max)" == "$3" ]] || fail "$1 and $2 became $(cat limits/*), not $3"
}

expect_limits 212992 212992 '4194304 4194304'
expect_limits 26214400 212992 '26214400 4194304'
printf '# net.core.rmem_max = 1\nnet.core.wmem_max = 1048576\n' >/run/sysctl.d/10-operator.conf
expect_limits 212992 1048576 '4194304 1048576'
