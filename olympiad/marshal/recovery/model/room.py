"""Which seats of a lost worker the scheduler could place on other workers.

A seat with no other place is better left where it is: if its worker was only cut off, its kernels
are still alive.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from decimal import Decimal

from olympiad.marshal.hall.model.kube_objects import Object
from olympiad.marshal.recovery.model.marks import MOVING, marks_on

_UNITS = {"": 1000, "m": 1} | {
    letter + suffix: 1000 * base**power
    for suffix, base, letters in (("", 1000, "kMGTP"), ("i", 1024, "KMGTP"))
    for power, letter in enumerate(letters, 1)
}
_TOLERATED = ("nvidia.com/gpu",)


def is_open(node: Object) -> bool:
    spec = node.get("spec", {})
    barred = (each for each in spec.get("taints", ()) if each["effect"] != "PreferNoSchedule")
    return not spec.get("unschedulable") and all(each["key"] in _TOLERATED for each in barred)


def with_room(
    leaving: Collection[str], pods: Iterable[Object], nodes: Iterable[Object]
) -> set[str]:
    """The names of those pods of the `leaving` workers that have, or are promised, a place."""
    pods = list(pods)
    on_a_worker = {pod["metadata"]["name"] for pod in pods if "nodeName" in pod["spec"]}
    return finding_room(leaving, pods, nodes) & on_a_worker


def finding_room(
    leaving: Collection[str], pods: Iterable[Object], nodes: Iterable[Object]
) -> set[str]:
    """The names of the pods that would be given a place: of those that wait for a worker, and of
    those on the `leaving` workers.
    """
    workers = {node["metadata"]["name"]: node for node in filter(is_open, nodes)}
    workers = {name: node for name, node in workers.items() if name not in leaving}
    free = {name: _amounts(node["status"].get("allocatable", {})) for name, node in workers.items()}
    placed = set()
    for pod in sorted(pods, key=lambda pod: _turn(pod, workers)):
        spec = pod["spec"]
        needs = _amounts(spec["containers"][0]["resources"]["requests"])
        if (worker := spec.get("nodeName")) in workers:
            free[worker].subtract(needs)
        elif not worker or worker in leaving:
            for name, node in workers.items():
                suits = spec["nodeSelector"].items() <= node["metadata"]["labels"].items()
                if suits and needs <= free[name]:
                    free[name].subtract(needs)
                    placed.add(pod["metadata"]["name"])
                    break
    return placed


def _turn(pod: Object, workers: Collection[str]) -> tuple[object, ...]:
    """A pod's turn to be placed. A seat on a borrowed place comes after all guaranteed seats, which
    would preempt it.
    """
    spec, metadata = pod["spec"], pod["metadata"]
    return (
        -spec.get("priority", 0),
        spec.get("nodeName") not in workers,
        "nodeName" in spec and MOVING not in marks_on(pod),
        metadata["labels"]["olympiad/role"] != "contestant",
        metadata["name"],
    )


def _amounts(quantities: Object) -> Counter[str]:
    """Kubernetes' quantities as whole numbers of thousandths, so that `500m` is 500 and `2` is
    2000.
    """
    parts = {name: re.split(r"([kKmMGTP]i?)$", f"{text}") for name, text in quantities.items()}
    return Counter({name: int(Decimal(p[0]) * _UNITS["".join(p[1:])]) for name, p in parts.items()})
