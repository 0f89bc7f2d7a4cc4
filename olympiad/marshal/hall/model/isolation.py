"""Whether the seats have been shown to be closed to the network. Pure.

Kubernetes accepts a NetworkPolicy whether or not anything enforces it. So each gate tries
connections that must fail (hall/isolation.py), and notes the result on the pod that it tested: a
seat's, or for the worker itself its warden's. A new pod has no result until it has been tested.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from olympiad.marshal.hall.model.kube_objects import Object, is_ready, ready_since
from olympiad.marshal.recovery.model.marks import marks_on

NETWORK = "olympiad/network"
"""The annotation that holds the result."""
CLOSED, OPEN, UNUSED = "closed", "open", "unused"
"""The annotation's values. `UNUSED` is for an open worker that has been evacuated, and so gets no
seats.
"""
NEW_SECONDS = 30
"""A ready pod that has no result yet is waited for this long, as if it were still starting."""
_APP, _MOST_NAMED = "app.kubernetes.io/name", 4


@dataclass(frozen=True)
class Isolation:
    """The seats and workers that are running and not known to be closed, by name."""

    open: list[str]
    untested: list[str]
    new: list[str]
    any_closed: bool

    @classmethod
    def of(cls, pods: Iterable[Object], now: float) -> "Isolation":
        """What the results on these pods show. Only those of seats and wardens count."""
        found: dict[str, list[str]] = {}
        for pod in filter(is_tested, pods):
            lacking = "new" if now < ready_since(pod) + NEW_SECONDS else "untested"
            found.setdefault(result_on(pod) or lacking, []).append(name_of(pod))
        open_, untested, new = (sorted(found.get(key, ())) for key in (OPEN, "untested", "new"))
        return cls(open_, untested, new, CLOSED in found)

    @property
    def trouble(self) -> str:
        """Why no round may start, or empty. Pods that are `new` do not count."""
        if self.open:
            return open_to_the_network(self.open)
        if self.untested:
            return (
                f"{_some(self.untested)} could not be shown to be closed to the network: "
                "`olympiad up` says why"
            )
        return "" if self.any_closed else "no seat has been shown to be closed to the network yet"


def open_to_the_network(names: list[str]) -> str:
    return (
        f"NetworkPolicy is not enforced for {_some(names)}: a connection that the hall's policies "
        "forbid went through, so contestants could reach each other and the internet. Every "
        "worker must run a network plugin that enforces policies, and no other policy may open "
        "the hall's namespaces"
    )


def refusal(trouble: str) -> str:
    return f"{trouble}. To start regardless: `olympiad round start --even-if-open --reason ...`"


def is_tested(pod: Object) -> bool:
    """Whether a pod is a running seat or warden, and so needs a result."""
    return _app(pod) in ("workstation", "warden") and is_ready(pod)


def result_on(pod: Object) -> str | None:
    return marks_on(pod).get(NETWORK)


def seat_of(pod: Object) -> str | None:
    name: str = pod["metadata"]["name"]
    return name.removesuffix("-0") if _app(pod) == "workstation" else None


def name_of(pod: Object) -> str:
    return seat_of(pod) or f"worker {pod['spec']['nodeName']}"


def _app(pod: Object) -> str | None:
    labels: dict[str, str] = pod["metadata"].get("labels", {})
    return labels.get(_APP)


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + f" and {more} more" * (more > 0)
