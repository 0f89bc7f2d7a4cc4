"""How long each tool takes to apply a hall's objects: first, again, and with one more seat.

usage: sudo .venv/bin/python -m benchmarks.applying [SEATS [TOOL...]]

Each has a new API server to itself. The controllers are stopped, so no pod starts.
"""

import json
import sys

import psutil

from benchmarks.rig import cost, new_event
from benchmarks.tools import TOOLS
from olympiad.config.stack.values.quantities import GIB
from olympiad.lab.event import LabEvent

_SEATS_A_HOST = 24
_HOST = {"cpu": 256, "memory": "2Ti", "gpu": {"model": "A100-80GB", "count": 8, "mig": "2g.20gb"}}


def clear_the_stage(event: LabEvent, seats: int) -> None:
    hosts = [f"worker-{number + 1}" for number in range(max(3, seats // _SEATS_A_HOST + 1))]
    nodes = ({"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}} for name in hosts)
    event.lab.kubectl("apply", "--server-side", "-f-", stdin="".join(map(json.dumps, nodes)))
    event.set(pools={"simulated": _HOST | {"hosts": hosts}})
    machine = psutil.Process(int((event.lab.folder / "run/machine.pid").read_text()))
    for process in machine.children(recursive=True):
        if process.name().startswith(("kube", "traefik")) and process.name() != "kube-apiserver":
            process.suspend()


def resize(event: LabEvent, seats: int) -> None:
    event.set(seats={"count": seats, "cpu": 8, "memory": "64Gi"})


def measure(tool: str, seats: int) -> None:
    with new_event(3) as event:
        clear_the_stage(event, seats + 1)
        costs = []
        for count in (seats, seats, seats + 1):
            resize(event, count)
            costs.append(cost(event, TOOLS[tool](event)))
            made = event.lab.kubectl("get", "statefulsets", "-A", "-o", "name").split()
            assert len(made) == count, f"{tool} made {len(made)} seats"
    times = "".join(f"{each.seconds:10.1f}" for each in costs)
    print(f"{tool:14}{times}{max(each.memory for each in costs) / GIB:10.2f}", flush=True)


if __name__ == "__main__":
    print(f"{'':14}{'first':>10}{'again':>10}{'one more':>10}{'GiB':>10}")
    for name in sys.argv[2:] or TOOLS:
        measure(name, int(sys.argv[1]) if sys.argv[1:] else 66)
