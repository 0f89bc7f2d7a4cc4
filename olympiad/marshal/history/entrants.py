"""Who has work on the share, for commands: a round's entrants, and people who have left."""

import time
from dataclasses import replace
from typing import Any

from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.round_record import labels
from olympiad.marshal.grading.recorder import Recorder
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.model import journal
from olympiad.marshal.storage import fresh, share


def entrants() -> list[dict[str, Any]]:
    """The command. For each round that has run it gives the `seats` of its entrants by home.

    An event without rounds has one item, with everyone who has a seat or has left work behind.
    """
    state = record.fetch()[0]
    if started_rounds := state.clock(time.time()).started_rounds:
        book = _gradebook(state)
        records = {started.name: book.rounds[started.name] for started in started_rounds}
        return [
            {"round": name, "practice": it.practice, "seats": it.seats, "starters": [*it.starters]}
            for name, it in records.items()
            if it.practice is not None
        ]
    left = {}
    for home in share.homes_with_history() - {place.home for place in state.spec.places.values()}:
        if (last := share.store_of(home).latest()) and last.files:
            left[home] = last.seat
    seats = dict(sorted(left.items())) | {p.home: seat for seat, p in state.spec.timed.items()}
    return [{"round": None, "practice": False, "seats": seats, "starters": []}]


def with_leavers(state: State) -> State:
    """The state, with a place for each entrant who is no longer in the hall.

    A reset archives and clears their homes too, or they could come back to an earlier round's work.
    """
    here = {place.home: seat for seat, place in state.spec.places.items()}
    left = {
        home: seat
        for each in _gradebook(state).rounds.values()
        for home, seat in each.seats.items()
        if home not in here and fresh.path(share.HOMES / home).is_dir()
    }
    places = {label: share.place_at(home, state) for home, label in labels(left | here).items()}
    return replace(state, spec=replace(state.spec, places=places))


def _gradebook(state: State) -> Gradebook:
    """A command may not write the journal, so what is not yet recorded is added in memory."""
    data = share.JOURNAL.read_bytes() if fresh.path(share.JOURNAL).exists() else b""
    book = Gradebook(entries := journal.examine(data).entries)
    Recorder(entries, book.rounds, lambda entry: book.add(entry.stored())).catch_up(state, {})
    return book
