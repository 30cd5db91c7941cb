#!/bin/sh
# Grapnel asks for socket buffers of 4 MiB, so that a burst of datagrams can wait for the next tick. These limits
# are ceilings: a socket that does not ask gets no more than before. A file in sysctl.d would also lower them.
set -e
wanted=4194304
for name in rmem_max wmem_max; do
    if systemd-analyze cat-config sysctl.d | grep -Eq "^[[:space:]]*-?net[./]core[./]${name}[[:space:]]*="; then
        continue # the operator has chosen
    fi
    [ "$(cat "/proc/sys/net/core/$name")" -ge "$wanted" ] || echo "$wanted" >"/proc/sys/net/core/$name"
done
