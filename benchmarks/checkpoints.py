"""The least that plain `pulumi up` can take for a hall: as many objects a seat, but all empty.

usage: sudo .venv/bin/python benchmarks/checkpoints.py [SEATS]
"""

import sys

from applying import clear_the_stage
from rig import cost, new_event
from tools import pulumi_up

from olympiad.engine.runs import QUICK

_PROGRAM = """
import pulumi
from pulumi_kubernetes.core.v1 import ConfigMap

for seat in range({seats}):
    parent = pulumi.ComponentResource("floor:index:Workstation", str(seat))
    for part in range(5):
        ConfigMap(f"part-{{seat}}-{{part}}", opts=pulumi.ResourceOptions(parent=parent))
"""

if __name__ == "__main__":
    seats = int(sys.argv[1]) if sys.argv[1:] else 66
    for how, settings in {"at every step": {}, "once": QUICK}.items():
        with new_event(3) as event:
            clear_the_stage(event, seats)
            (event.folder / "__main__.py").write_text(_PROGRAM.format(seats=seats))
            command = ["env", *map("=".join, settings.items()), *pulumi_up(event)]
            print(f"Saving the state {how}: {cost(event, command).seconds:.1f} s", flush=True)
