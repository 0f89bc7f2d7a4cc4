"""Whether two entrants sat together, as far as a collection shows. Pure."""

import re
from collections.abc import Iterable

from olympiad.marshal.clock.model.seat_orders import Move
from olympiad.marshal.journal.model.journal import Entry
from olympiad.staff.collect.manifest import Manifest


class Seats:
    def __init__(self, manifest: Manifest, journal: Iterable[Entry]) -> None:
        self._entrants = manifest.entrants
        self._moved = {entry.get("home"): entry["desk"] for entry in journal if Move.matches(entry)}
        self._shows_details = manifest.details_chosen

    def apart(self, one: str, other: str) -> int | None:
        """The difference of their seats' numbers. An anonymous collection does not have those."""
        a, b = (re.match(r"seat-(\d+)", each) for each in (one, other))
        return abs(int(a[1]) - int(b[1])) if a and b else None

    def described(self, one: str, other: str) -> list[str]:
        """Short statements of where they sat, and of the details that they have in common."""
        if (apart := self.apart(one, other)) is None:
            return []
        said = [{0: "Same seat, in turn", 1: "Side by side"}.get(apart, f"{apart} seats apart")]
        for called in (one, other):
            if desk := self._moved.get(self._entrants[called].home):
                said.append(f"{called} was moved to {desk}")
        a, b = (
            self._entrants[each].details if self._shows_details else {} for each in (one, other)
        )
        return said + [f"Same {key}: {it}" for key, it in a.items() if it and b.get(key) == it]
