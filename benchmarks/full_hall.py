"""A full hall at work: its memory, all logging in at once, `check`, `rehearse` and a round.

usage: sudo .venv/bin/python -m benchmarks.full_hall [SEATS]
"""

import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil

from benchmarks.gate import measure_latency, measure_round
from benchmarks.rig import OLYMPIAD, await_answer, cost, logins, new_event
from olympiad.config.stack.values.quantities import GIB
from olympiad.lab.event import LabEvent
from olympiad.staff.client.visit import Visit

FREE = psutil.virtual_memory().available


@contextmanager
def step(name: str) -> Iterator[None]:
    start = time.monotonic()
    yield
    used = (FREE - psutil.virtual_memory().available) / GIB
    print(f"{name:40} {time.monotonic() - start:5.0f} s {used:5.1f} GiB", flush=True)


def measure(event: LabEvent) -> None:
    with step("olympiad up"):
        cost(event, [*OLYMPIAD, "up", "--yes"])
    every = logins(event)
    visits: dict[str, Visit] = {}
    with ExitStack() as kept_open:

        def run_a_cell(seat: str) -> None:
            visits[seat] = await_answer(event, every[seat])
            kernel = kept_open.enter_context(visits[seat].kernel())
            assert kernel.run("import os; print(os.environ['SEAT'])") == seat

        with step("all log in at once and run a cell"), ThreadPoolExecutor(len(every)) as threads:
            list(threads.map(run_a_cell, every))

    for command in (["check"], ["rehearse", "--for=2m", f"--plot={Path.cwd()}/rehearsal.svg"]):
        with step(f"olympiad {command[0]}"):
            subprocess.run([*OLYMPIAD, *command, "-C", event.folder], stdout=sys.stderr)
    measure_latency(event, visits["seat-01"])
    measure_round(event, visits)


if __name__ == "__main__":
    with new_event(int(sys.argv[1]) if sys.argv[1:] else 66) as prepared:
        measure(prepared)
