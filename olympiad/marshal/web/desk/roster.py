"""The seats, the people at them and the latest orders, for the desk. None needs the steward."""

import hashlib
import json
from math import inf

from olympiad.marshal.api.model.changes import Changes, JsonObject
from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.clock.model.order_list import latest
from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.hall.model.hall_spec import Place
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.web.model.language_codes import is_private
from olympiad.marshal.web.model.phrasebook import Phrasebook

_MOST_ORDERS = 20


class Roster:
    """The desk's list of seats, people and latest orders.

    It changes seldom, and is then sent whole. Its version is its hash, and so is the same on every
    gate.
    """

    def __init__(self, state: State, clock: Clock, phrasebook: Phrasebook) -> None:
        self.spec, self.clock, self.phrasebook = (spec := state.spec), clock, phrasebook
        people = {seat: it for seat, place in spec.places.items() if (it := self._at(seat, place))}
        self._whole: dict[str, object] = {
            "places": sorted(spec.places, key=_in_order),
            "people": people,
            "orders": latest(state.orders, _MOST_ORDERS),
        }
        self._whole |= {"hasExtra": True} if spec.extra else {}
        self._whole |= {"languages": codes} if (codes := self._languages()) else {}
        self._version = hashlib.sha256(json.dumps(self._whole).encode()).hexdigest()[:16]

    def changes(self, since: str) -> Changes:
        if since == self._version:
            return Changes(since, since, [])
        return Changes("", self._version, [self._whole])

    def _languages(self) -> list[str]:
        """The languages in which an announcement can have versions."""
        pages = self.phrasebook.codes if self.phrasebook.has_additions else ()
        return sorted(code for code in {*self.spec.spoken.values(), *pages} if not is_private(code))

    def _at(self, seat: str, place: Place) -> JsonObject:
        clock = self.clock
        sanction, location = clock.sanctions.get(place.home), clock.locations.get(place.home)
        told = {
            "details": self.spec.details.get(seat),
            "sanction": sanction and sanction.phase,
            "why": sanction and sanction.reason,
            "location": location and location.name,
            "sheltered": place.home in clock.sheltered,
            "ip": clock.ip_of(place),
            "given": clock.current and clock.current.given.get(place.home),
            **(_own_clock(clock.current, place.home) if clock.current else {}),
        }
        return {name: value for name, value in told.items() if value}


def _own_clock(started: StartedRound, home: str) -> JsonObject:
    """A seat's deadline if it is not the hall's or, while its clock stands, its time left."""
    if home in started.stopped:
        return {"stopped": True, "left": started.stopped[home]}
    if started.own.get(home, started.nominal) == started.nominal:
        return {}
    if (deadline := started.deadline(home)) < inf:
        return {"deadline": deadline}
    return {"left": started.left(0, home)}  # It is paused, so the time of day does not matter.


def _in_order(seat: str) -> tuple[bool, str, int, str]:
    """A sort key that puts the roster's seats first, and seat-99 before seat-100."""
    return not seat.startswith("seat-"), seat.rpartition("-")[0], len(seat), seat
