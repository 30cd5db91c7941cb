#!/usr/bin/env python3
"""lossy_link.py NAMESPACE NAMESPACE ROUND_TRIP_MS LOSS_PERCENT

Joins two network namespaces, as 10.77.0.1 and 10.77.0.2, by a link that delays and loses IP packets. So the
fault lies below TCP, QUIC and ENet alike. It prints "up", and runs until it is stopped.
"""
import collections
import fcntl
import os
import random
import select
import struct
import subprocess
import sys
import time

TUNSETIFF, IFF_TUN_WITHOUT_HEADER = 0x400454CA, 0x1001


def open_end(namespace: str, number: int) -> int:
    name = f"link{os.getpid()}.{number}"
    end = os.open("/dev/net/tun", os.O_RDWR)
    fcntl.ioctl(end, TUNSETIFF, struct.pack("16sH", name.encode(), IFF_TUN_WITHOUT_HEADER))
    subprocess.run(["ip", "link", "set", name, "netns", namespace], check=True)
    for command in (f"address add 10.77.0.{number}/24 dev {name}", f"link set {name} up", "link set lo up"):
        subprocess.run(["ip", "-n", namespace, *command.split()], check=True)
    return end


def main() -> None:
    ends = [open_end(namespace, number) for number, namespace in enumerate(sys.argv[1:3], 1)]
    delay, loss = float(sys.argv[3]) / 2000, float(sys.argv[4]) / 100
    chance = random.Random(1)
    on_the_way: collections.deque[tuple[float, int, bytes]] = collections.deque()
    print("up", flush=True)
    while True:
        wait = max(on_the_way[0][0] - time.monotonic(), 0) if on_the_way else None
        for end in select.select(ends, [], [], wait)[0]:
            packet = os.read(end, 65536)
            if chance.random() >= loss:
                on_the_way.append((time.monotonic() + delay, ends[end == ends[0]], packet))
        while on_the_way and on_the_way[0][0] <= time.monotonic():
            os.write(*on_the_way.popleft()[1:])


main()
