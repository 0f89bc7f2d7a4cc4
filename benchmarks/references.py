"""How long manuals take to push, and how their server bears a full hall.

usage: sudo .venv/bin/python -m benchmarks.references MANUAL...

Each MANUAL is a folder or a zip that Sphinx made, such as /usr/share/doc/python3/html. The readers
use the first. Each has one connection and an empty cache, and they all go through Traefik.
"""

import asyncio
import re
import ssl
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from statistics import median
from urllib.parse import urljoin, urlsplit

import psutil

from benchmarks.rig import OLYMPIAD, cost, logins, new_event
from olympiad.cluster.kube import Access
from olympiad.cluster.orders import give_order
from olympiad.lab.event import LabEvent
from olympiad.marshal.clock.model.orders import Start
from olympiad.marshal.references.model.catalogue import HOST

READERS, ROUNDS = 462, ("quiet", "busy")


class Readers:
    """They speak HTTP by hand, since a client library would take more CPU than the server."""

    def __init__(self, event: LabEvent, origin: str) -> None:
        self._address = urlsplit(origin)
        self._trust = ssl.create_default_context(cafile=event.authority)
        self.received = 0

    async def read(self, paths: Sequence[str]) -> float:
        """The seconds that one reader needs for these files."""
        start, host = time.perf_counter(), self._address.hostname
        reader, writer = await asyncio.open_connection(
            "127.0.0.1", self._address.port, ssl=self._trust, server_hostname=host, limit=2**20
        )
        for path in paths:
            writer.write(f"GET {path} HTTP/1.1\r\nHost: {self._address.netloc}\r\n\r\n".encode())
            head = await reader.readuntil(b"\r\n\r\n")
            assert head.startswith(b"HTTP/1.1 200"), (path, head)
            length = int(re.findall(rb"(?i)content-length: (\d+)", head)[0])
            await reader.readexactly(length)
            self.received += length
        writer.close()
        return time.perf_counter() - start

    async def together(self, paths: Sequence[str]) -> list[float]:
        return await asyncio.gather(*(self.read(paths) for _ in range(READERS)))


def server() -> psutil.Process:
    named = (it for it in psutil.process_iter(["cmdline"]) if it.info["cmdline"])
    return next(it for it in named if it.info["cmdline"][-2:] == ["olympiad.marshal", "references"])


def files_of(event: LabEvent, page: str) -> list[str]:
    """A page's path, and those of the scripts and styles that it loads from its manual."""
    shelf = event.lab.share / "marshal/references"
    named = re.findall(r'"([^":]+\.(?:css|js))[?"]', (shelf / page[1:]).read_text())
    paths = dict.fromkeys(urljoin(page, each) for each in named)
    return [page, *(path for path in paths if (shelf / path[1:]).exists())]


def crowd(readers: Readers, what: str, paths: Sequence[str]) -> None:
    readers.received = 0
    alone, before = asyncio.run(readers.read(paths)), sum(server().cpu_times()[:2])
    size = readers.received
    seconds = asyncio.run(readers.together(paths))
    print(
        f"{what}, {len(paths)} files of {size / 1e6:.2f} MB: one reader {alone:.2f} s; "
        f"{READERS} at once, median {median(seconds):.1f} s, "
        f"last {max(seconds):.1f} s. The server used {sum(server().cpu_times()[:2]) - before:.1f} "
        f"s of CPU and has {server().memory_info().rss / 2**20:.0f} MiB"
    )


async def cut_after(event: LabEvent, readers: Readers, name: str, paths: Sequence[str]) -> float:
    """The seconds from a deadline until the home is cut, while all readers load these files."""
    start = Start(round=name, seconds=10)
    state, _ = await give_order(Access.from_file(event.lab.kubeconfig), start)
    deadline = state.recorded.started_rounds[-1].nominal
    records = f"marshal/history/*/cuts/{name}-*/cut.json", f"marshal/history/*/pinned/{name}-*"

    async def read_on() -> None:
        while paths:
            await readers.read(paths)

    reading = [asyncio.create_task(read_on()) for _ in range(READERS)]
    while not any(path for each in records for path in event.lab.share.glob(each)):
        await asyncio.sleep(0.02)
    late = time.time() - deadline
    for each in reading:
        each.cancel()
    return late


def measure(event: LabEvent, manuals: Sequence[Path]) -> None:
    event.set(rounds=[{"name": name, "duration": "1h", "reset": False} for name in ROUNDS])
    cost(event, [*OLYMPIAD, "up", "--yes"])
    (login,) = logins(event).values()
    (folder := event.folder / "references").mkdir()
    for number, manual in enumerate(manuals):
        (folder / f"{number}{manual.suffix * manual.is_file()}").symlink_to(manual.resolve())
        first, again = (cost(event, [*OLYMPIAD, "push"]) for _ in range(2))
        there = (event.lab.share / f"marshal/references/{number}").rglob("*")
        sizes = [each.stat().st_size for each in there if each.is_file()]
        print(
            f"{manual}: {len(sizes):,} files of {sum(sizes) / 1e6:.0f} MB pushed in "
            f"{first.seconds:.1f} s and {first.memory / 2**20:.0f} MiB; again {again.seconds:.1f} s"
        )
    readers = Readers(event, login.url.replace("seat-01", HOST))
    search = files_of(event, "/0/search.html")
    search += {"/0/searchindex.js"} - {*search}
    crowd(readers, "a further page", ["/0/index.html"])
    crowd(readers, "the first page", files_of(event, "/0/index.html"))
    crowd(readers, "the search page", search)
    for name, paths in zip(ROUNDS, ([], search), strict=True):
        late = asyncio.run(cut_after(event, readers, name, paths))
        print(f"{name}: the home is cut {late:.2f} s after the deadline")


if __name__ == "__main__":
    if not (given := [*map(Path, sys.argv[1:])]) or not all(map(Path.exists, given)):
        sys.exit(__doc__)
    with new_event(1) as lab_event:
        measure(lab_event, given)
