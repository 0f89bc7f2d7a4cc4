"""The least that Pulumi's engine takes for a hall, with a program that does no work of its own.

usage: sudo .venv/bin/python -m benchmarks.floor [SEATS]

The setting is applying.py's. The objects come ready made, with no components, dependencies or
secrets, and go past the SDK.
"""

import json
import shutil
import sys
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any

from benchmarks.applying import clear_the_stage, resize
from benchmarks.rig import cost, new_event
from benchmarks.tools import pulumi_up, write_objects
from olympiad.components.base import UNAWAITED
from olympiad.deploy.engine.runs import QUICK
from olympiad.lab.event import LabEvent

Waves = list[list[Any]]
_PROVIDER = {"ENABLE_CONFIGMAP_MUTABLE": "true", "CLIENT_QPS": "1000", "CLIENT_BURST": "2000"}
"""As components/cluster.py sets it."""


def whole_hall(event: LabEvent, seats: int) -> Waves:
    """What kubectl is given, in no more order than it needs."""
    objects = _objects(event, seats)
    spaces = [each for each in objects if each["kind"] == "Namespace"]
    return [spaces, [each for each in objects if each not in spaces]]


def real_seats(event: LabEvent, seats: int) -> Waves:
    """Those of bare_seats' four kinds, as the hall has them."""
    objects = _objects(event, seats)
    own = [each for each in objects if "seat-" in each["metadata"]["name"]]
    kinds = [[each for each in own if each["kind"] == bare["kind"]] for bare in _bare_seat(0)]
    return [[each for each in objects if each["kind"] == "Namespace"], *kinds]


def _objects(event: LabEvent, seats: int) -> list[Any]:
    resize(event, seats)
    return list(json.loads((write_objects(event) / "all.json").read_text())["items"])


def bare_seats(_: LabEvent, seats: int) -> Waves:
    """A pod with a home and an address, and nothing round it. The lightest kind goes first."""
    return [list(wave) for wave in zip(*map(_bare_seat, range(seats)), strict=True)]


def _bare_seat(number: int) -> Iterator[Any]:
    name, size, modes = f"seat-{number}", {"storage": "1Mi"}, {"accessModes": ["ReadWriteMany"]}
    pod = {
        "containers": [
            {"name": "a", "image": "a", "volumeMounts": [{"name": "home", "mountPath": "/home"}]}
        ],
        "volumes": [{"name": "home", "persistentVolumeClaim": {"claimName": name}}],
    }
    specs = {
        "Service": {"clusterIP": "None", "selector": (labels := {"seat": name})},
        "PersistentVolumeClaim": modes | {"resources": {"requests": size}, "volumeName": name},
        "PersistentVolume": modes | {"capacity": size, "nfs": {"server": "a", "path": f"/{name}"}},
        "StatefulSet": {
            "selector": {"matchLabels": labels},
            "template": {"metadata": {"labels": labels}, "spec": pod},
        },
    }
    for kind, spec in specs.items():
        version = "apps/v1" if kind == "StatefulSet" else "v1"
        metadata = {"name": name, "annotations": UNAWAITED}
        yield {"apiVersion": version, "kind": kind, "metadata": metadata, "spec": spec}


def measure(
    name: str, waves: Callable[[LabEvent, int], Waves], settings: Mapping[str, str], seats: int
) -> None:
    with new_event(3) as event:
        clear_the_stage(event, seats + 1)
        shutil.copy(Path(__file__).with_name("floor_program.py"), event.folder / "__main__.py")
        variables = [f"PULUMI_K8S_{name}={value}" for name, value in _PROVIDER.items()]
        variables += map("=".join, settings.items())
        command = ["env", *variables, *pulumi_up(event), "--parallel=32", "--json"]
        times = ""
        for count in (seats, seats, seats + 1):
            (event.folder / "waves.json").write_text(json.dumps(waves(event, count)))
            times += f"{cost(event, command).seconds:10.1f}"
            made = event.lab.kubectl("get", "statefulsets", "-A", "-o", "name").split()
            assert len(made) == count, f"it made {len(made)} seats"
    print(f"{name:36}{times}", flush=True)


if __name__ == "__main__":
    size = int(sys.argv[1]) if sys.argv[1:] else 66
    print(f"{'':36}{'first':>10}{'again':>10}{'one more':>10}")
    measure("Bare seats, saved at every step", bare_seats, {}, size)
    measure("Real seats, saved at every step", real_seats, {}, size)
    measure("The whole hall, saved once", whole_hall, QUICK, size)
