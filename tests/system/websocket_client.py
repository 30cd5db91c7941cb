"""Sends one hello with Python's websockets library, and prints what comes of it.

Usage: websocket_client.py PORT HELLO_FILE [HEADER:VALUE...]
SOURCE_ADDRESS in the environment says which of this machine's addresses to call from.
"""
import asyncio
import os
import pathlib
import sys

import websockets

MESSAGE_PARTING = 18  # the words that come before a refusal


async def greet(port, hello_file, *headers):
    extra = [tuple(header.split(":", 1)) for header in headers]
    source = (os.environ.get("SOURCE_ADDRESS", "127.0.0.1"), 0)
    try:
        async with websockets.connect(f"ws://127.0.0.1:{port}/play", extra_headers=extra, local_addr=source) as socket:
            await socket.send(pathlib.Path(hello_file).read_bytes())
            while (kind := (await socket.recv())[0]) == MESSAGE_PARTING:
                pass
            print("message", kind)
            await socket.close(4001)
    except websockets.InvalidStatusCode as refusal:
        print("status", refusal.status_code)
    except websockets.ConnectionClosed as closed:
        print("closed", closed.code, closed.reason)


asyncio.run(asyncio.wait_for(greet(*sys.argv[1:]), 30))
