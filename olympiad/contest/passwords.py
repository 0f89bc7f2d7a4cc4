"""The passwords that work now or in a later round, and giving a seat a new one."""

from collections.abc import Iterable

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.config.event import Event
from olympiad.config.plan import Seat
from olympiad.contest.starting import resets_before
from olympiad.marshal.model.clock import Clock
from olympiad.marshal.model.keys import Keys
from olympiad.marshal.model.seat_orders import Reissue
from olympiad.prose import counted


def passwords(
    seats: Iterable[Seat], keys: Keys, clock: Clock, *, round: str | None, resets: int | None
) -> tuple[dict[Seat, str], list[str]]:
    """Today's, or those of `round`, or those after so many `resets`; and any warnings."""
    warnings = []
    if round:
        resets = clock.resets + (more := resets_before(clock, round))
        if more:
            after = counted(more, "more reset")
            warnings.append(f"These work after {after}: skip no round before {round}.")
    elif resets is None and clock.next and clock.needs_reset(clock.next):
        warnings.append(f"{clock.next.name} will have new passwords: print them with --round.")
    clock = clock if resets is None else clock.after_resets(resets)
    return {s: keys.password(s.home, clock.issue(s.home, s.spec.timed)) for s in seats}, warnings


def clock_before_deployment(event: Event) -> Clock:
    """The clock of a hall in which nothing has happened yet."""
    return Clock(tuple(each.for_the_marshal(event.about.timezone) for each in event.rounds))


async def reissue(access: Access, seat: Seat, keys: Keys, reason: str) -> str:
    """End a seat's logins. Returns its new password."""
    state, _ = await marshal.give_order(access, Reissue(seat=seat.id, reason=reason))
    place = state.spec.places[seat.id]
    return keys.password(place.home, state.recorded.issue(place.home, place.timed))
