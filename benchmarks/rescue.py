"""How long after a worker's death its seats can run a cell again.

usage: sudo .venv/bin/python -m benchmarks.rescue [RUNS]
"""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from benchmarks.rig import OLYMPIAD, Login, await_answer, cost, logins, new_event
from olympiad.lab import faults

SEATS, WORKER = 6, "worker-3"
CASES = {
    "left to itself": None,
    "node evacuate": [],
    "node evacuate --off": ["--off"],
}


def measure(options: list[str] | None) -> float:
    with new_event(SEATS) as event, ThreadPoolExecutor() as threads:
        cost(event, [*OLYMPIAD, "up", "--yes"])
        there = ("-n", "olympiad", f"--field-selector=spec.nodeName={WORKER}", "-o", "name")
        pods = event.lab.kubectl("get", "pods", *there)
        victims = [login for seat, login in logins(event).items() if seat in pods]

        def run_a_cell(login: Login) -> float:
            with closing(await_answer(event, login)) as visit, visit.kernel() as kernel:
                assert kernel.run("print(6 * 7)") == "42"
                return time.perf_counter()

        faults.power_off(event.lab, WORKER)
        start = time.perf_counter()
        if options is not None:
            command = [*OLYMPIAD, "node", "evacuate", WORKER, *options, "-C", str(event.folder)]
            threads.submit(subprocess.run, command, capture_output=True)
        return max(threads.map(run_a_cell, victims)) - start


if __name__ == "__main__":
    for case, given in CASES.items():
        times = [measure(given) for _ in range(int(sys.argv[1]) if sys.argv[1:] else 3)]
        print(f"{case:22}", *(f"{each:5.1f} s" for each in times), flush=True)
