"""Taking an order from the staff. It is timed in the cluster, and so not by a laptop."""

import time
from math import inf
from typing import Any

from olympiad.marshal import kube
from olympiad.marshal.clock.model.clock import Order
from olympiad.marshal.clock.model.order_checks import awaited, completed, deadlines_lifted
from olympiad.marshal.clock.model.orders import Start, read_order
from olympiad.marshal.clock.model.start_by_hand import StartByHand
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model import seat_pods
from olympiad.marshal.hall.model.isolation import Isolation, refusal
from olympiad.marshal.hall.model.kube_objects import OWN_PODS, SEAT_PODS
from olympiad.marshal.hall.model.state import SEATS_AWAITED, State


class NotYet(Exception):
    """The order would open seats that are not back, or whose last deadline may not be cut."""


def order(wait: bool = False, cut_as_of: float = inf, **given: Any) -> dict[str, Any]:
    """The command. Given again with the same `id`, it is not obeyed twice.

    No seat is reopened whose deadline is after `cut_as_of`, nor with `wait` one that is not back.
    No round starts while a new pod's network is being tested. The answer is then `not_yet`, and
    nothing has changed.
    """
    may_open = wait and read_order(given).opens_seats
    pods = seat_pods.by_name(kube.call("GET", SEAT_PODS, timeout=30)) if may_open else {}
    network = _isolation() if Start.matches(given) else None

    def obey(state: State, now: float) -> State:
        if state.has(given["id"]):
            return state
        whole = completed(given, state, now)
        obeyed = state.obey(_if_closed(whole, network) if network else whole, now)
        closed = deadlines_lifted(state, obeyed, now)
        uncut = any(deadline > cut_as_of for deadline in closed.values())
        if uncut or (may_open and awaited(given, state, pods, now)):
            raise NotYet
        return obeyed

    try:
        state = record.change(obey, given["id"])
    except NotYet:
        if any("nodeName" not in pod["spec"] for pod in pods.values()):
            record.annotate(SEATS_AWAITED, f"{time.time():.0f}")
        return {"now": time.time(), "not_yet": True}
    stored = state.spec.to_data() | state.record_data()
    return {"now": time.time(), "orders": state.orders, **stored}


def _isolation() -> Isolation:
    listings = (kube.call("GET", pods, timeout=30) for pods in (SEAT_PODS, OWN_PODS))
    return Isolation.of([pod for each in listings for pod in each["items"]], time.time())


def _if_closed(start: Order, network: Isolation) -> Order:
    """The start, if the seats are closed. If the staff waive that, its reason says what of."""
    if (order := StartByHand.read(start)).even_if_open:
        although = network.trouble.partition(":")[0]
        return {**start, "reason": f"{order.reason} (although {although})"} if although else start
    if network.new and not (network.open or network.untested):
        raise NotYet
    if network.trouble:
        raise Refused(refusal(network.trouble))
    return start
