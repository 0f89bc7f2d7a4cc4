"""Who has work on the share: each round's entrants, and people who have left the hall."""

import time
from collections.abc import Callable
from dataclasses import replace

from olympiad.marshal.grading.model.round_record import labels
from olympiad.marshal.grading.service import Grading
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.history.model.requests import Entrants
from olympiad.marshal.storage import disk, fresh, share

Recorded = Callable[[], dict[str, Entrants]]
"""Gives the entrants that the running steward has recorded, by round."""


def recorded_by(grading: Grading) -> dict[str, Entrants]:
    with disk.unless_full():  # The work must be collected from a full share too.
        grading.recorder.catch_up()
    with grading.book.lock:
        return {
            name: Entrants(name, it.practice, dict(it.seats), frozenset(it.starters))
            for name, it in grading.book.rounds.items()
            if it.practice is not None
        }


def list_entrants(recorded: Recorded) -> list[Entrants]:
    """A round that could not be recorded, because the share was full, has today's contestants.

    An event without rounds has one item, with everyone who has a seat or has left work behind.
    """
    state, now = record.fetch()[0], time.time()
    today = {place.home: seat for seat, place in state.spec.timed.items()}
    if started_rounds := state.clock(now).started_rounds:
        known, begun = recorded(), (each.name for each in started_rounds if each.start <= now)
        return [known.get(it) or Entrants(it, it in state.spec.practice, today) for it in begun]
    left = {}
    for home in share.homes_with_history() - {place.home for place in state.spec.places.values()}:
        if (last := share.store_of(home).latest()) and last.files:
            left[home] = last.seat
    return [Entrants(None, practice=False, seats=dict(sorted(left.items())) | today)]


def with_leavers(state: State, recorded: Recorded) -> State:
    """The state, with a place for each entrant who is no longer in the hall.

    A reset archives and clears their homes too, or they could come back to an earlier round's work.
    """
    here = {place.home: seat for seat, place in state.spec.places.items()}
    left = {
        home: seat
        for each in recorded().values()
        for home, seat in each.seats.items()
        if home not in here and fresh.path(share.HOMES / home).is_dir()
    }
    places = {label: share.place_at(home, state) for home, label in labels(left | here).items()}
    return replace(state, spec=replace(state.spec, places=places))
