"""What the steward last heard from the API server."""

import time
from collections.abc import Callable
from functools import partial

from olympiad.marshal import kube
from olympiad.marshal.clock.model.clock import Order
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS, OWN_PODS, SEAT_PODS, Object
from olympiad.marshal.hall.model.state import LABEL, RECORD, SEATS_AWAITED, State
from olympiad.marshal.messages.model.board import MESSAGES
from olympiad.marshal.recovery.model.marks import marks_on


class View:
    state: State
    seat_pods: dict[str, Object]
    own_pods: dict[str, Object]
    messages: dict[str, Object]
    seats_awaited = 0.0
    """When an order last waited for seats that had no place."""

    def follow(self, past_orders: Callable[[], list[Order]]) -> None:
        """Start watching the state, pods and messages, and return once all have been read.

        If the cluster has no record yet, one is created from `past_orders`.
        """

        def hear_state(config_maps: dict[str, Object]) -> None:
            if RECORD not in config_maps:
                record.create(past_orders())
            if state := State.of(config_maps):
                self.state = state
                self.seats_awaited = float(marks_on(config_maps[RECORD]).get(SEATS_AWAITED, 0))

        kube.follow(CONFIG_MAPS, hear_state, f"{LABEL}=state")
        kube.follow(SEAT_PODS, partial(setattr, self, "seat_pods"))
        kube.follow(OWN_PODS, partial(setattr, self, "own_pods"))
        kube.follow(CONFIG_MAPS, partial(setattr, self, "messages"), MESSAGES)
        while not vars(self).keys() >= {"state", "seat_pods", "own_pods", "messages"}:
            time.sleep(0.1)
