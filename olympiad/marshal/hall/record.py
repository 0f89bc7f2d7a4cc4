"""Reading and changing the record: the ConfigMap of orders and schedule, which is not Pulumi's."""

import time
from collections.abc import Callable
from math import inf
from urllib.error import HTTPError

from olympiad.marshal import kube
from olympiad.marshal.clock.model.clock import Order
from olympiad.marshal.errors import Declined, Refused
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS, Object
from olympiad.marshal.hall.model.state import LABEL, RECORD, WITHDRAWN, State, stored_orders


def create(orders: list[Order]) -> None:
    metadata = {"name": RECORD, "labels": {LABEL: "state"}}
    data = {RECORD: stored_orders(orders)}
    kube.call("POST", CONFIG_MAPS, {"metadata": metadata, "data": data})


def fetch() -> tuple[State, Object]:
    """The state, and the record as it is stored."""
    listing = kube.call("GET", f"{CONFIG_MAPS}?labelSelector={LABEL}=state")
    config_maps = {item["metadata"]["name"]: item for item in listing["items"]}
    if not (state := State.of(config_maps)):
        raise Refused("the marshal has not started yet")
    return state, config_maps[RECORD]


def change(make: Callable[[State, float], State], order_id: str = "", as_of: float = inf) -> State:
    """Store the state that `make` returns, and call it again if someone else changed the record
    meanwhile.

    `make` gets the current state with the scheduled starts that are due, except those due after
    `as_of`.
    """
    while True:
        (before, stored), now = fetch(), time.time()
        is_withdrawn = WITHDRAWN + order_id in stored["metadata"].get("annotations", {})
        if is_withdrawn and not before.has(order_id):
            raise Declined("order cancelled", "the order was withdrawn")
        if (state := make(before.at(min(now, as_of)), now)) == before:
            return state
        if _store({**stored, "data": state.record_data()}):
            return state


def give(make: Callable[[State, float], Order | None]) -> State:
    """Add what the schedule has made due, and the order that `make` gives for that state."""
    return change(lambda state, now: state.obey(o, now) if (o := make(state, now)) else state)


def annotate(name: str, value: str) -> None:
    while True:
        stored = fetch()[1]
        notes = {**stored["metadata"].get("annotations", {}), name: value}
        if _store({**stored, "metadata": {**stored["metadata"], "annotations": notes}}):
            return


def withdraw(order_id: str) -> State:
    """Make sure that an order is not added from now on, and return the state.

    If the order was added before this call, it stays, and the state has it.
    """
    annotate(WITHDRAWN + order_id, "")
    return fetch()[0]


def _store(record: Object) -> bool:
    """Store the record, and return False if someone else has changed it since it was read."""
    try:
        kube.call("PUT", f"{CONFIG_MAPS}/{RECORD}", record)
    except HTTPError as error:
        if error.code != 409:
            raise
        return False
    return True
