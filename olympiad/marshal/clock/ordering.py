"""Taking an order from the staff. It is timed in the cluster, and so not by a laptop."""

import time

from olympiad.marshal import kube
from olympiad.marshal.api.steward_client import ask
from olympiad.marshal.api.streams import in_thread
from olympiad.marshal.clock.model.clock import Order
from olympiad.marshal.clock.model.giving import CUT_SECONDS, NotCut, attempt
from olympiad.marshal.clock.model.order_checks import awaited, completed, deadlines_lifted
from olympiad.marshal.clock.model.orders import Start, read_order
from olympiad.marshal.clock.model.requests import GiveOrder, NotYet, Obeyed
from olympiad.marshal.clock.model.seat_orders import LeaveShelter, Shelter
from olympiad.marshal.clock.model.sight import require_same, require_up_to_date
from olympiad.marshal.clock.model.start_by_hand import StartByHand
from olympiad.marshal.errors import Declined
from olympiad.marshal.hall import record
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.model import seat_pods
from olympiad.marshal.hall.model.isolation import Isolation, refusal
from olympiad.marshal.hall.model.kube_objects import NODES, OWN_PODS, SEAT_PODS, Object
from olympiad.marshal.hall.model.state import SEATS_AWAITED, State
from olympiad.marshal.recovery.model.shelter import require_room


class _TooEarly(Exception):
    def __init__(self, why: NotYet) -> None:
        self.why = why


async def attempt_at_this_gate(view: View, request: GiveOrder) -> Obeyed | NotYet:
    """Try once to give an order from the desk.

    If the order must wait for a cut and the steward is away, the reply is `NotYet`.
    """
    try:
        return await attempt(
            request,
            lambda it: in_thread(lambda: give_order(it)),
            lambda it: ask(view, it, CUT_SECONDS),
        )
    except NotCut:
        return NotYet(time.time(), is_uncut=True)


def give_order(request: GiveOrder) -> Obeyed | NotYet:
    """Add an order to the record. No round starts while a new pod's network is being tested."""
    given = request.order.stored() | {"id": request.id}
    may_open = request.wait and request.order.opens_seats
    pods = seat_pods.by_name(kube.call("GET", SEAT_PODS, timeout=30)) if may_open else {}
    network = _isolation() if Start.matches(given) else None
    resizes = isinstance(request.order, Shelter | LeaveShelter)
    seats_and_nodes = [_listed(each) for each in (SEAT_PODS, NODES) if resizes]

    def obey(state: State, now: float) -> State:
        if state.has(request.id):
            require_same(given, state)
            return state
        require_up_to_date(request, state, now)
        whole = completed(given, state, now)
        if isinstance(order := read_order(whole), Shelter | LeaveShelter):
            require_room(order, state, *seats_and_nodes)
        obeyed = state.obey(_if_closed(whole, network) if network else whole, now)
        closed = deadlines_lifted(state, obeyed, now)
        is_uncut = any(deadline > request.cut_as_of for deadline in closed.values())
        if (seats := awaited(given, state, pods, now) if may_open else []) or is_uncut:
            raise _TooEarly(NotYet(now, seats, is_uncut))
        return obeyed

    try:
        return Obeyed(record.change(obey, request.id), time.time())
    except _TooEarly as error:
        if any("nodeName" not in pod["spec"] for pod in pods.values()):
            record.annotate(SEATS_AWAITED, f"{time.time():.0f}")
        return error.why


def _isolation() -> Isolation:
    return Isolation.of(_listed(SEAT_PODS) + _listed(OWN_PODS), time.time())


def _listed(collection: str) -> list[Object]:
    return list(kube.call("GET", collection, timeout=30)["items"])


def _if_closed(start: Order, network: Isolation) -> Order:
    """Return the start order, or refuse it if the seats are not closed to the network.

    If the staff waive that check, what was wrong is added to the order's reason.
    """
    if (order := StartByHand.read(start)).even_if_open:
        although = network.trouble.partition(":")[0]
        return {**start, "reason": f"{order.reason} (although {although})"} if although else start
    if network.new and not (network.open or network.untested):
        raise _TooEarly(NotYet(time.time()))
    if network.trouble:
        raise Declined("not closed", refusal(network.trouble))
    return start
