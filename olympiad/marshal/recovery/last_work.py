"""One seat's last work in a history that has come from the second copy."""

import time
from dataclasses import replace

from olympiad.marshal.clock.model.orders import ResetHomes
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.history.model import differences
from olympiad.marshal.history.model.snapshot import GRACE_SECONDS, Snapshot
from olympiad.marshal.history.refill import refill
from olympiad.marshal.recovery.model.requests import RestoredHome
from olympiad.marshal.storage import fresh, share


def restore_seat(state: State, seat: str) -> RestoredHome:
    """Refill the seat's home."""
    place = state.spec.places[seat]
    if not (home := fresh.path(share.HOMES / place.home)).is_dir():
        raise Refused(f"the new share has no home for {seat}; run `olympiad up --afresh --no-wait`")
    share.store_of(place.home).note_what_is_absent()
    last = _frozen(state, seat) or _as_of(state, seat, time.time())
    renamed, failed = refill(home, share.store_of(place.home), last)
    _frozen(state, seat)  # A deadline may have passed meanwhile.
    never_kept = last.notes.keys() - {*last.files, *last.aside}
    missing = {
        path: last.notes[path] for path in never_kept if last.notes[path] != differences.RECOVERED
    }
    missing = dict(sorted((missing | failed).items()))
    return RestoredHome(last.taken or None, len(last.files) - len(failed), renamed, missing)


def _frozen(state: State, seat: str) -> Snapshot | None:
    """A seat's frozen work, if its round is over.

    If the copy has no frozen work for a past deadline, the last snapshot before that deadline is
    pinned in its place. The steward would otherwise cut the refilled home, in which every file
    looks late.
    """
    place, clock = state.spec.places[seat], state.clock(now := time.time())
    store, frozen = share.store_of(place.home), None
    for started in clock.started_rounds if place.timed else ():
        deadlines = {started.deadline(), started.deadline(place.home)}
        for deadline in (each for each in deadlines if each < now):
            if not store.has(pin := share.pin_name(started, deadline)):
                last = _as_of(state, seat, deadline + GRACE_SECONDS)
                if last.taken or started in clock.started_rounds[clock.cleared :]:
                    store.save(replace(last, notes=last.notes | {"": differences.RECOVERED}), pin)
            if started == clock.current and deadline == started.deadline(place.home):
                frozen = store.pinned(pin)
    return frozen


def _as_of(state: State, seat: str, moment: float) -> Snapshot:
    """A seat's last snapshot before that moment. It is empty if there is none, or if a reset
    followed it.
    """
    place = state.spec.places[seat]
    resets = [order["at"] for order in state.orders if ResetHomes.matches(order) and place.timed]
    last = (store := share.store_of(place.home)).latest(by=moment)
    if last and not any(last.taken < at < moment for at in resets):
        return store.without_absent(last)
    return Snapshot(0, seat)
