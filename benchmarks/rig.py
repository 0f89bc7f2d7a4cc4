"""What the benchmarks share: a lab, and a command's time and memory."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from rich.console import Console

from olympiad.downloads.shelf import cache_folder
from olympiad.lab import host, supplies
from olympiad.lab.cluster import Lab
from olympiad.lab.event import LabEvent
from olympiad.lab.hardware import Hardware

Command = Sequence[str | Path]
OLYMPIAD = (sys.executable, "-m", "olympiad")


class Cost(NamedTuple):
    seconds: float
    memory: int
    """The most that its processes held together, in bytes."""


@contextmanager
def new_event(seats: int) -> Iterator[LabEvent]:
    """On a new cluster, with nothing deployed."""
    if reason := host.obstacle():
        sys.exit(reason)
    lab, hardware = Lab(cache_folder() / "benchmark"), Hardware.for_seats(seats)
    try:
        lab.remove()
        lab.start(supplies.gather(Console(stderr=True)), owner=os.getpid())
        hardware.advertise(lab)
        (event := LabEvent(lab)).prepare(hardware, seats)
        yield event
    finally:
        lab.remove()


def cost(event: LabEvent, command: Command, env: Mapping[str, str] | None = None) -> Cost:
    env, most, ended = {**event.pulumi.environment, **(env or {})}, 0, threading.Event()
    env.pop("PYTHONDONTWRITEBYTECODE", None)

    def weigh() -> None:
        nonlocal most
        while not ended.wait(0.5):
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                most = max(most, sum(each.memory_info().rss for each in family))

    start = time.perf_counter()
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    process = psutil.Popen(command, cwd=event.folder, env=env, stdin=subprocess.DEVNULL, **output)
    threading.Thread(target=weigh).start()
    said = process.communicate()[0]
    ended.set()
    if process.returncode:
        sys.exit(f"{command} failed:\n{said[-3000:]}")
    return Cost(time.perf_counter() - start, most)
