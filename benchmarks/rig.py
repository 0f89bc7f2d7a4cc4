"""What the benchmarks share: a lab, its seats, and a command's time and memory."""

import os
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import NamedTuple

import httpx2
import psutil
from rich.console import Console

from olympiad.config.stack.stackfile import read_plan
from olympiad.deploy.downloads.cache import cache_folder
from olympiad.deploy.engine.workspace import Workspace
from olympiad.lab import host, supplies
from olympiad.lab.cluster import Lab
from olympiad.lab.event import LabEvent
from olympiad.lab.hardware import Hardware
from olympiad.staff.client.visit import Visit

Command = Sequence[str | Path]
OLYMPIAD = (sys.executable, "-m", "olympiad")


class Login(NamedTuple):
    url: str
    password: str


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
        lab.start(supplies.gather(Console(stderr=True)), owner=os.getpid(), cards=hardware.cards)
        (event := LabEvent(lab)).prepare(hardware, seats)
        yield event
    finally:
        lab.remove()


def logins(event: LabEvent) -> dict[str, Login]:
    keys = Workspace(event.stack_file, event.pulumi.environment).keyring().logins
    return {s.id: Login(s.url, keys.password(s.home)) for s in read_plan(event.stack_file).seats}


def await_answer(event: LabEvent, login: Login) -> Visit:
    """Until JupyterLab itself answers a contestant who has logged in."""
    visit, is_in = event.visit(login.url), False
    while True:
        with suppress(httpx2.TransportError):
            is_in = is_in or visit.log_in(login.password)
            if visit.request("GET", "/api", timeout=2).is_success:
                return visit
        time.sleep(0.25)


def cost(event: LabEvent, command: Command) -> Cost:
    env, most, ended = event.pulumi.environment, 0, threading.Event()
    env.pop("PYTHONDONTWRITEBYTECODE", None)

    def weigh() -> None:
        nonlocal most
        while not ended.wait(0.5):
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                most = max(most, sum(each.memory_info().rss for each in family))

    start = time.perf_counter()
    process = psutil.Popen(
        command, cwd=event.folder, env=env, stdout=PIPE, stderr=STDOUT, text=True
    )
    threading.Thread(target=weigh, daemon=True).start()  # It must not outlive a Ctrl-C.
    said = process.communicate()[0]
    ended.set()
    if process.returncode:
        sys.exit(f"{command} failed:\n{said[-3000:]}")
    return Cost(time.perf_counter() - start, most)
