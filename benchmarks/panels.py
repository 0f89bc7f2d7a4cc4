"""What one gate adds to a request while it serves every open panel of a large hall.

usage: .venv/bin/python -m benchmarks.panels [PANELS]

The gate is real, in its own process on the loopback, and is asked as Traefik asks it. A hall of
that size has a gate on each of many workers. Each panel asks for the time every second, and has one
request to its seat checked every two. They run in a third process, so that the timed questions do
not wait for them.
"""

import asyncio
import multiprocessing
import sys
import time
from collections.abc import Awaitable, Callable
from multiprocessing.connection import Connection
from statistics import quantiles
from unittest.mock import patch

from tornado.netutil import bind_sockets

from olympiad.marshal import kube
from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.hall.model.keys import FIRST, Keys
from olympiad.marshal.hall.model.protocol import COOKIE
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.messages.model.board import config_map
from olympiad.marshal.web.server import Gate, http_server, shorten_pauses

KEYS, SECONDS = Keys("secret"), 20


def serve(seats: list[str], port: Connection) -> None:
    async def forever() -> None:
        with patch.object(kube, "keep_doing"):  # There is no API server to follow.
            gate = Gate(view := View("worker"), KEYS)
        places = {seat: Place(seat, True, 0) for seat in seats}
        spec = HallSpec("Final", "hall.test", 443, places, (), Keeping(1, 1, 1))
        view.state = State(spec, (start_order(Round("final", 3600), time.time(), 0),))
        said = []
        for number in range(50):
            said.append(view.messages.board.announce(f"Number {number}", None, "jury", time.time()))
        view.messages.hear({each["id"]: config_map(each) for each in said})
        (socket,) = bind_sockets(0, "127.0.0.1")
        http_server(gate).add_socket(socket)
        shorten_pauses()
        port.send(socket.getsockname()[1])
        await asyncio.Event().wait()

    asyncio.run(forever())


async def connect(port: int, seat: str) -> Callable[[str], Awaitable[None]]:
    link = await asyncio.open_connection("127.0.0.1", port)
    headers = f"Host: gate\r\nX-Forwarded-Host: {seat}.hall.test\r\nX-Forwarded-Uri: /api\r\n"
    headers += f"Cookie: {COOKIE}={KEYS.cookie(seat, FIRST)}\r\n"

    async def get(path: str) -> None:
        nonlocal link
        reader, writer = link
        writer.write(f"GET {path} HTTP/1.1\r\n{headers}\r\n".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        if not head.startswith(b"HTTP/1.1 200"):
            sys.exit(head.decode())
        await reader.readexactly(int(head.partition(b"Content-Length:")[2].split()[0]))
        if b"Connection: close" in head:
            writer.close()
            link = await asyncio.open_connection("127.0.0.1", port)

    return get


async def panel(port: int, seat: str, delay: float) -> None:
    get, turn = await connect(port, seat), 0
    await asyncio.sleep(delay)
    while True:
        await get("/_olympiad/now?words=en")
        await asyncio.sleep(0.5)
        if (turn := turn + 1) % 2:
            await get("/ask")
        await asyncio.sleep(0.5)


def keep_open(port: int, seats: list[str]) -> None:
    async def forever() -> None:
        await asyncio.gather(*(panel(port, s, 2 * n / len(seats)) for n, s in enumerate(seats)))

    asyncio.run(forever())


async def measure(port: int, seats: list[str]) -> None:
    panels = multiprocessing.Process(target=keep_open, args=(port, seats), daemon=True)
    panels.start()
    await asyncio.sleep(3)
    get = await connect(port, "seat-01")
    times, end = [], time.monotonic() + SECONDS
    while time.monotonic() < end:
        start = time.perf_counter()
        await get("/ask")
        times.append((time.perf_counter() - start) * 1000)
        await asyncio.sleep(0.01)
    assert panels.is_alive() or not seats, "a panel failed"
    panels.kill()
    ranks = quantiles(times, n=100)
    print(f"{len(seats):4} panels: median {ranks[49]:.2f} ms, 99th percentile {ranks[98]:.2f} ms")


if __name__ == "__main__":
    hall = [f"seat-{number + 1:02}" for number in range(int(sys.argv[1]) if sys.argv[1:] else 660)]
    ours, theirs = multiprocessing.Pipe()
    multiprocessing.Process(target=serve, args=(hall, theirs), daemon=True).start()
    address = ours.recv()
    for open_panels in ([], hall):
        asyncio.run(measure(address, open_panels))
