"""One round's part of the journal, sorted out in one pass for all its seats. Pure."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from math import inf
from operator import itemgetter
from typing import NamedTuple

from olympiad.marshal.clock.model.clock import ORDERS, Clock, Order
from olympiad.marshal.clock.model.intervals import Interval, merged, overlap
from olympiad.marshal.clock.model.orders import Blackout, ResetHomes, Start
from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.errors import Refused
from olympiad.marshal.journal.model.entries import (
    BackupRestored,
    Down,
    OffExtraSlice,
    OnExtraSlice,
    Opening,
    Up,
)
from olympiad.marshal.journal.model.journal import KINDS, Entry

GATE, SHARE = "gate", "share"
"""An outage of either counts for every seat: with no gate or no share, nobody can save."""

TIME_KINDS = (*ORDERS, Down.kind, Up.kind, BackupRestored.kind)
"""The kinds of entry from which a seat's working, lost and owed time are computed."""

_LOOKING_BACK = {name for name, kind in KINDS.items() if kind.looks_back}
_OF_EVERY_ROUND = {name for name, kind in KINDS.items() if kind.spans_rounds}


@dataclass
class Outage:
    start: float
    end: float = inf
    entries: list[Entry] = field(default_factory=list)
    """Each `down` that told of it, and the `up` that ended it."""


@dataclass
class Stint:
    """A time for which a seat was on an extra slice."""

    speed: str
    start: float
    end: float = inf


class Stage(NamedTuple):
    """An order, and the round as that order left it."""

    order: Order
    started: StartedRound
    shut: Collection[str]
    """The homes that were then suspended or disqualified."""


def replay(entries: Iterable[Entry]) -> Iterator[tuple[Order, Clock]]:
    """Each order with the clock after it.

    An order is skipped if it makes no sense, as when damage took the start of its round.
    """
    clock = Clock(())
    for order in (entry for entry in entries if entry["kind"] in ORDERS):
        with suppress(Refused, KeyError, TypeError):
            clock = clock.after(order)
            yield order, clock


def last_clock(entries: Iterable[Entry]) -> Clock:
    """The clock after all of a journal's orders."""
    return [Clock(()), *(clock for _, clock in replay(entries))][-1]


class RoundLog:
    """One round's entries and outages.

    In an event without rounds, `round` is None and the log covers the whole journal. `homes` are
    the homes of all the round's seats.
    """

    def __init__(
        self, journal: Sequence[Entry], round: str | None, homes: Collection[str] = ()
    ) -> None:
        self.round, history = round, list(replay(journal))
        self.started_rounds = [
            Stage(order, clock.current, clock.sanctions)
            for order, clock in history
            if clock.current and clock.current.name == round
        ]
        """The round as each order left it, from its start."""
        self._first, self._last, self._next_start = self._bounds(history)

        self._entries = defaultdict[str | None, list[Entry]](list)
        self._outages = defaultdict[str | None, list[Outage]](list)
        self.stints = defaultdict[str | None, list[Stint]](list)
        """By home, in this round or any other."""
        for entry in sorted(journal, key=itemgetter("at")):
            if entry["kind"] in (Down.kind, Up.kind):
                self._note_change(entry)
            elif BackupRestored.matches(entry) or Blackout.matches(entry):
                # After a restore, what was saved since the copy is gone.
                self._outages[None].append(Outage(entry["since"], entry["at"], [entry]))
            elif OnExtraSlice.matches(entry):
                self.stints[entry["home"]].append(Stint(entry["speed"], entry["at"]))
            elif OffExtraSlice.matches(entry) and (stints := self.stints[entry["home"]]):
                stints[-1].end = min(stints[-1].end, entry["at"])
            if self._holds(entry):
                self._entries[entry.get("home")].append(entry)
        self.all_down = reduce(overlap, map(self.down, homes)) if homes else self.down(None)
        """When every seat was down at once."""

    def stages(self, home: str | None) -> list[Stage]:
        """The round from its start, without the orders that are about another home."""
        return [each for each in self.started_rounds if (each.order.get("home") or home) == home]

    def entries(self, home: str | None) -> list[Entry]:
        """A home's own entries and those that concern all. Without a home, every entry."""
        homes = (None, home) if home else self._entries
        found = (entry for each in homes for entry in self._entries.get(each, ()))
        return sorted(found, key=itemgetter("at"))

    def outages(self, home: str | None) -> list[Outage]:
        """A home's own outages and the whole hall's, in this round or any other."""
        return [each for who in {home, GATE, SHARE, None} for each in self._outages.get(who, ())]

    def down(self, home: str | None) -> list[Interval]:
        """When a home's seat could not be used."""
        return merged((each.start, each.end) for each in self.outages(home))

    def _bounds(self, history: Sequence[tuple[Order, Clock]]) -> tuple[float, float, float]:
        """When this round's entries begin and end, and when the next round starts.

        Two rounds part at the reset between them or, with no reset, where the earlier is over.
        """
        if not self.started_rounds:
            return -inf, inf, inf
        started_rounds = history[-1][1].started_rounds
        starts = [order["at"] for order, _ in history if Start.matches(order)]
        resets = {c.cleared: order["at"] for order, c in history if ResetHomes.matches(order)}
        partings = [resets.get(0, -inf)]
        for number, (started, start) in enumerate(zip(started_rounds, starts[1:], strict=False), 1):
            partings.append(resets.get(number, min(started.last + max(0, started.review), start)))
        partings.append(resets.get(len(started_rounds), inf))
        own = [started.name for started in started_rounds].index(str(self.round))
        return partings[own], partings[own + 1], [*starts, inf][own + 1]

    def _holds(self, entry: Entry) -> bool:
        if entry["kind"] in _OF_EVERY_ROUND:
            return True
        if self.round and entry.get("round"):
            return bool(entry["round"] == self.round)
        if self.started_rounds and entry["kind"] in _LOOKING_BACK:
            return bool(self.started_rounds[0].order["at"] <= entry["at"] < self._next_start)
        return bool(not Opening.matches(entry) and self._first <= entry["at"] <= self._last)

    def _note_change(self, entry: Entry) -> None:
        outages = self._outages[entry.get("home") or entry.get("seat", "")]
        if outages and outages[-1].end == inf:
            outages[-1].entries.append(entry)
            outages[-1].end = entry["at"] if Up.matches(entry) else inf
        elif Down.matches(entry):
            outages.append(Outage(entry["at"], entries=[entry]))
