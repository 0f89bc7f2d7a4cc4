"""Whether a seat's pod is one that a contestant can be let into. Pure."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.hall.model.kube_objects import Object, is_ready, ready_since
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.recovery.model.marks import MOVING, SINCE, marks_on

_ROUTE_SECONDS = 3
"""How long after a pod is ready Traefik has a route to it. Traefik batches changes for 2 s, and
Kubernetes rounds times down to seconds.
"""


def by_name(listing: Object) -> dict[str, Object]:
    return {item["metadata"]["name"]: item for item in listing["items"]}


def is_spent(pod: Object, clock: Clock, home: str, now: float) -> bool:
    """Whether a pod must be replaced, because it dates from before its seat's deadline or
    suspension.
    """
    born = datetime.fromisoformat(pod["metadata"]["creationTimestamp"]).timestamp()
    if (sanction := clock.sanctions.get(home)) and born < sanction.since <= now:
        return True
    return bool(clock.current and born < clock.current.deadline(home) <= now)


def not_back(
    state: State, pods: Mapping[str, Object], seats: Iterable[str], now: float
) -> list[str]:
    clock = state.clock(now)

    def is_back(seat: str) -> bool:
        if not (pod := pods.get(f"{seat}-0")) or not is_ready(pod) or SINCE in marks_on(pod):
            return False
        spent = is_spent(pod, clock, state.spec.places[seat].home, now)
        return not spent and ready_since(pod) + _ROUTE_SECONDS <= now

    return [seat for seat in seats if not is_back(seat)]


def on_their_way(state: State, pods: Mapping[str, Object], now: float) -> list[str]:
    """The timed seats that are not ready and are worth waiting for. A seat with nowhere to run is
    left out.
    """
    late = not_back(state, pods, state.spec.timed, now)
    return [seat for seat in late if not _has_no_room(pods.get(f"{seat}-0", {}))]


def _has_no_room(pod: Object) -> bool:
    spec, marks = pod.get("spec", {}), marks_on(pod)
    borrows = spec.get("priority", 0) < 0
    return (SINCE in marks and MOVING not in marks) or (borrows and "nodeName" not in spec)
