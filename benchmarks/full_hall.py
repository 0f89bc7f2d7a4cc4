"""From nothing to a hall in which every seat has run a cell and been checked: time and memory.

usage: sudo .venv/bin/python benchmarks/full_hall.py [SEATS]
"""

import os
import re
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

from gate import measure_latency, measure_round
from rich.console import Console

from olympiad.config.quantities import GIB
from olympiad.downloads.shelf import cache_folder
from olympiad.lab import host, supplies
from olympiad.lab.cluster import Lab
from olympiad.lab.event import LabEvent
from olympiad.lab.hardware import Hardware
from olympiad.visit import Visit


def available_memory() -> int:
    (kibibytes,) = re.findall(r"MemAvailable: +(\d+)", Path("/proc/meminfo").read_text())
    return int(kibibytes) * 1024


def measure(lab: Lab, seats: int) -> None:
    gathered, hardware = supplies.gather(Console(stderr=True)), Hardware.for_seats(seats)
    event, free = LabEvent(lab), available_memory()

    @contextmanager
    def step(name: str) -> Iterator[None]:
        start = time.monotonic()
        yield
        used = (free - available_memory()) / GIB
        print(f"{name:40} {time.monotonic() - start:5.0f} s {used:5.1f} GiB", flush=True)

    with step("Kubernetes up"):
        lab.start(gathered, owner=os.getpid())
        hardware.advertise(lab)
    event.prepare(hardware, seats)
    with step(f"pulumi up, until {seats} seats are Ready"):
        event.pulumi.up(progress=lambda news: print(f"  {news}", file=sys.stderr))
    outputs = event.outputs()

    visits: dict[str, Visit] = {}
    with ExitStack() as kept_open:

        def run_a_cell(seat: str) -> None:
            visit = event.visit(outputs["seats"][seat])
            visits[seat] = visit
            assert visit.log_in(outputs["passwords"][seat]), seat
            kernel = kept_open.enter_context(visit.kernel())
            assert kernel.run("import os; print(os.environ['SEAT'])") == seat

        with step("all log in at once and run a cell"), ThreadPoolExecutor(seats) as threads:
            list(threads.map(run_a_cell, outputs["seats"]))
        nodes = lab.kubectl("get", "pods", "-n", "olympiad", "-o", "jsonpath={..spec.nodeName}")
        print("seats on each worker:", *Counter(nodes.split()).values())

    with step("olympiad check"):
        command = [sys.executable, "-m", "olympiad", "check", "-C", str(event.folder)]
        print(subprocess.run(command, capture_output=True, text=True).stdout, file=sys.stderr)
    measure_latency(event, visits["seat-01"])
    measure_round(event, visits)


if __name__ == "__main__":
    if reason := host.obstacle():
        sys.exit(reason)
    lab = Lab(cache_folder() / "benchmark")
    try:
        measure(lab, seats=int(sys.argv[1]) if sys.argv[1:] else 66)
    finally:
        lab.remove()
