"""The orders, which are kept in a ConfigMap that is not Pulumi's, beside the roll, which is."""

import json
import time
import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from urllib.error import HTTPError

from olympiad.marshal import api
from olympiad.marshal.clock import Clock, Order, Refused
from olympiad.marshal.roll import Roll

LABEL = "olympiad/marshal"
ROLL, RECORD = "roll", "record"
"""Each is a ConfigMap's name, and its one key."""


@dataclass(frozen=True)
class State:
    roll: Roll
    orders: tuple[Order, ...]

    @classmethod
    def of(cls, config_maps: Mapping[str, api.Object]) -> "State | None":
        if not {ROLL, RECORD} <= config_maps.keys():
            return None
        roll, orders = (config_maps[name]["data"][name] for name in (ROLL, RECORD))
        return cls(Roll.loads(roll), tuple(json.loads(orders)))

    @cached_property
    def recorded(self) -> Clock:
        return Clock.of(self.roll.rounds, self.orders)

    def clock(self, now: float) -> Clock:
        return self.recorded.at(now)


def create(orders: list[Order]) -> None:
    metadata = {"name": RECORD, "labels": {LABEL: "state"}}
    api.call("POST", api.CONFIG_MAPS, {"metadata": metadata, "data": {RECORD: json.dumps(orders)}})


def fetch() -> tuple[State, api.Object]:
    """The state, and the record as it is stored."""
    listing = api.call("GET", f"{api.CONFIG_MAPS}?labelSelector={LABEL}=state")
    config_maps = {item["metadata"]["name"]: item for item in listing["items"]}
    if not (state := State.of(config_maps)):
        raise Refused("the marshal has not started yet")
    return state, config_maps[RECORD]


def give(make: Callable[[State, float], Order | None]) -> State:
    """Add what the schedule has made due, and the order that `make` gives for that state."""
    while True:
        (state, stored), now = fetch(), time.time()
        while due := state.recorded.due(now):
            state = State(state.roll, (*state.orders, due))
        if order := make(state, now):
            order = {"id": uuid.uuid4().hex, "at": now, **order}
            state.recorded.obey(order)  # It may be refused.
            state = State(state.roll, (*state.orders, order))
        try:
            data = {RECORD: json.dumps(state.orders)}
            api.call("PUT", f"{api.CONFIG_MAPS}/{RECORD}", {**stored, "data": data})
        except HTTPError as error:
            if error.code != 409:  # Someone else was first.
                raise
        else:
            return state
