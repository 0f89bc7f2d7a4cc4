"""The steward's part in sheltering a seat: giving its StatefulSet the size that the orders say.

It keeps nothing in memory, and like the mover it does not wait for the lock on the share.
"""

import time
from functools import partial
from http import HTTPStatus
from urllib.error import HTTPError

from olympiad.marshal import kube
from olympiad.marshal.clock.model.clock import Order
from olympiad.marshal.clock.model.seat_orders import LeaveShelter
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.kube_objects import (
    CONFIG_MAPS,
    NODES,
    SEAT_PODS,
    SEAT_SERVERS,
    Object,
    is_observed,
)
from olympiad.marshal.hall.model.state import LABEL, State
from olympiad.marshal.recovery.model import resizing, shelter
from olympiad.marshal.recovery.model.marks import extra_slice_of, marks_on, verdict_on

_MANAGER = "pulumi.com/patchFieldManager"


class Resizer:
    def __init__(self) -> None:
        self.state: State | None = None
        self.servers: dict[str, Object] = {}
        """The StatefulSets that the steward has taken over, by seat."""

    def start(self) -> None:
        kube.follow(CONFIG_MAPS, self._hear_state, f"{LABEL}=state")
        kube.follow(SEAT_SERVERS, partial(setattr, self, "servers"), resizing.TAKEN_OVER)
        kube.keep_doing(self.look, pause=0.5)
        kube.keep_doing(self.bring_back, pause=5)

    def _hear_state(self, config_maps: dict[str, Object]) -> None:
        self.state = State.of(config_maps) or self.state

    def look(self) -> None:
        if not (state := self.state):
            return
        for seat in sorted(state.sheltered.keys() | self.servers.keys()):
            try:
                self._tend(seat, state)
            except HTTPError as error:  # The next look sees what has changed or gone meanwhile.
                if error.code not in (HTTPStatus.CONFLICT, HTTPStatus.NOT_FOUND):
                    raise

    def _tend(self, seat: str, state: State) -> None:
        """Take the next step for one seat."""
        path, place = f"{SEAT_SERVERS}/{seat}", state.sheltered.get(seat)
        if not (server := self.servers.get(seat)):
            if place:
                kube.call("PATCH", path, resizing.taking_over(taken=True))
        elif wanted := resizing.resized(server, place):
            kube.apply(path, wanted, manager=marks_on(server)[_MANAGER])
        elif is_observed(server):
            if resizing.is_outdated(pod := kube.call("GET", f"{SEAT_PODS}/{seat}-0"), server):
                _replace(seat, pod, is_sheltered=bool(place))
            elif not place:
                kube.call("PATCH", path, resizing.taking_over(taken=False))

    def bring_back(self) -> None:
        """End the shelter of a seat that has room and that nobody is using, so that it does not
        begin the next round at less than full speed.
        """
        if not self.state or not shelter.with_nothing_to_lose(self.state, time.time()):
            return
        pods, nodes = (kube.call("GET", each, timeout=30)["items"] for each in (SEAT_PODS, NODES))

        def order(state: State, now: float) -> Order | None:
            seats = shelter.with_nothing_to_lose(state, now)
            seat = next((it for it in seats if shelter.may_leave(it, state, pods, nodes)), None)
            return _leaving(seat, state, "there is room, and it is not in use") if seat else None

        record.give(order)


def _replace(seat: str, pod: Object, *, is_sheltered: bool) -> None:
    """Delete a pod, unless its worker is out of service. The wardens then fence and move it.

    A seat whose worker came back before it could be moved keeps its full place and its kernels.
    """
    worker = pod["spec"].get("nodeName")
    if "deletionTimestamp" in pod["metadata"]:
        return
    if worker and verdict_on(kube.call("GET", f"{NODES}/{worker}")):
        return
    if worker and is_sheltered and not extra_slice_of(pod):
        why = "it has a full place after all"
        record.give(
            lambda state, _: _leaving(seat, state, why) if seat in state.sheltered else None
        )
    else:
        kube.delete_pod(SEAT_PODS, pod["metadata"], grace=10)


def _leaving(seat: str, state: State, why: str) -> Order:
    home = state.spec.places[seat].home
    return LeaveShelter(seat=seat, home=home, by="the steward", reason=why).stored()
