"""The seats and the people at them, as the desk shows them. None of this needs the steward."""

import hashlib
import json

from olympiad.marshal.api.model.changes import Changes, JsonObject
from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.hall.model.hall_spec import HallSpec, Place


class Roster:
    """It changes seldom, and is then sent whole. Its version is its hash, the same on any gate."""

    def __init__(self, spec: HallSpec, clock: Clock) -> None:
        self.spec, self.clock = spec, clock
        people = {seat: it for seat, place in spec.places.items() if (it := self._at(seat, place))}
        self._whole: dict[str, object] = {
            "places": sorted(spec.places, key=_in_order),
            "people": people,
        }
        self._whole |= {"hasExtra": True} if spec.extra else {}
        self._version = hashlib.sha256(json.dumps(self._whole).encode()).hexdigest()[:16]

    def changes(self, since: str) -> Changes:
        if since == self._version:
            return Changes(since, since, [])
        return Changes("", self._version, [self._whole])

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
        }
        return {name: value for name, value in told.items() if value}


def _in_order(seat: str) -> tuple[bool, str, int, str]:
    """The roster's seats come first, and seat-99 comes before seat-100."""
    return not seat.startswith("seat-"), seat.rpartition("-")[0], len(seat), seat
