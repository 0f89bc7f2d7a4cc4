"""From an empty cluster to seats that answer, with each tool on a new lab.

usage: sudo .venv/bin/python -m benchmarks.from_nothing [SEATS [TOOL...]]
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from benchmarks.rig import OLYMPIAD, Command, await_answer, cost, logins, new_event
from benchmarks.tools import kubectl
from olympiad.lab.event import LabEvent

_WAIT = "kubectl wait -n olympiad statefulsets --all --for=jsonpath={.status.readyReplicas}=1"
TOOLS = ("kubectl", "pulumi", "olympiad")


def commands(tool: str, event: LabEvent) -> list[Command]:
    if tool == "kubectl":
        return [kubectl(event), [*_WAIT.split(), "--timeout=20m"]]
    return [
        ["pulumi", "up", "--yes", "--skip-preview"]
        if tool == "pulumi"
        else [*OLYMPIAD, "up", "--yes"]
    ]


def measure(tool: str, seats: int) -> None:
    with new_event(seats) as event, ThreadPoolExecutor(seats) as threads:
        steps, every, start = commands(tool, event), logins(event), time.perf_counter()
        for step in steps:
            cost(event, step)
        list(threads.map(partial(await_answer, event), every.values()))
        print(f"{tool:10}{time.perf_counter() - start:6.0f} s", flush=True)


if __name__ == "__main__":
    for name in sys.argv[2:] or TOOLS:
        measure(name, int(sys.argv[1]) if sys.argv[1:] else 66)
