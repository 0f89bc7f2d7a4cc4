"""`up` from bare hosts with one worker and with 22, on the tests' hosts and their stand-ins.

usage: sudo .venv/bin/python -m benchmarks.joining

A worker's RKE2 waits for as long as an install is taken to last. The server's starts at once.
"""

import time
from typing import Any

from rich.console import Console

from olympiad.deploy.downloads.cache import cache_folder
from olympiad.lab import supplies
from tests.lab.debian import installed
from tests.lab.hosts.venue import bare_hosts

INSTALL_SECONDS = 60


def measure(tool: str, count: int) -> float:
    console, workers = Console(stderr=True), [f"10.40.0.{120 + n}" for n in range(count)]
    folder, hosts = cache_folder() / "benchmark", ["control", *workers]
    venue: Any
    with bare_hosts(folder, supplies.gather(console), installed(console), hosts) as venue:
        venue.rke2(servers="control", timeout="10m")
        venue.workers(*workers)
        venue.olympiad("doctor", "--trust-new")
        for worker in workers:
            venue.machines[worker].run(f"echo {INSTALL_SECONDS} >/etc/delay")
        start = time.perf_counter()
        if tool == "olympiad":
            venue.olympiad("up", "--yes", "--no-wait").check_returncode()
        else:
            venue.run_pulumi("up", "--yes", "--skip-preview", OLYMPIAD_NO_WAIT="1")
        taken = time.perf_counter() - start
        assert all(venue.machines[worker].events("ready") for worker in workers)
        return taken


if __name__ == "__main__":
    for name in ("pulumi", "olympiad"):
        print(f"{name:10}", *(f"{n:3} in {measure(name, n):.0f} s" for n in (1, 22)), flush=True)
