"""The passwords that work now or in a later round, and giving a seat a new one."""

from collections.abc import Iterable
from dataclasses import dataclass

from olympiad.cluster.kube import Access
from olympiad.cluster.orders import ANY_STATE, Sight, give_order
from olympiad.config.plan.seat_plan import Seat
from olympiad.config.stack.event import Event
from olympiad.errors import BadInput
from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.clock.model.seat_orders import Reissue
from olympiad.marshal.hall.model.keys import Keys
from olympiad.marshal.hall.model.round_passwords import round_password
from olympiad.prose import listed


@dataclass(frozen=True)
class Pile:
    """The slips that are printed together, for one round or for no round in particular."""

    round: str | None
    """The round that is named on them."""
    clock: Clock
    """The clock as it will be when the slips are used. The resets before then undo reissues."""
    has_own_passwords: bool = False
    """Whether the slips have that round's own passwords, and not the seats' ordinary ones."""

    def passwords(self, seats: Iterable[Seat], keys: Keys) -> dict[Seat, str]:
        def password(seat: Seat) -> str:
            if self.round and self.has_own_passwords and seat.spec.timed:
                return round_password(keys, self.round, seat.home, self.clock)
            return keys.password(seat.home, self.clock.issue(seat.home, seat.spec.timed))

        return {seat: password(seat) for seat in seats}


def pile_for(round: str, clock: Clock) -> Pile:
    """The slips for a round that is still to come, or whose work is in the homes."""
    names = [each.name for each in clock.unstarted]
    if round not in (*names, *(started.name for started in clock.started_rounds[clock.cleared :])):
        raise BadInput(f"--round: the rounds still to come are {listed(names) or 'none'}")
    ahead = _rounds_ahead(clock)
    until_then = ahead[: ahead.index(round) + 1] if round in ahead else [round] * (round in names)
    resets = clock.resets + len(_with_new_passwords(clock, until_then))
    return Pile(round, clock.after_resets(resets), has_own_passwords=True)


def piles_from_now(clock: Clock, now: float, reprinted: Iterable[Seat] = ()) -> list[Pile]:
    """The slips for the running round, or else the next, and for each later round with new
    passwords.

    A slip that is printed again after a reissue must work at once. The next round's slip would not,
    so such a slip gets the seat's ordinary password.
    """
    ahead = _rounds_ahead(clock)
    later = [pile_for(name, clock) for name in _with_new_passwords(clock, ahead)]
    if clock.current and clock.is_running(now):
        # A reprint has the password of the slip that it replaces.
        was_printed_ahead = clock.current.name in (each.name for each in clock.rounds[1:])
        return [Pile(clock.current.name, clock, was_printed_ahead), *later]
    if clock.next and clock.needs_reset(clock.next):
        is_reissued = any(seat.home in clock.lapsing_reissues for seat in reprinted)
        return [Pile(None, clock), *later] if is_reissued else later
    return [Pile(ahead[0] if later else None, clock), *later]


def _rounds_ahead(clock: Clock) -> list[str]:
    names = [each.name for each in clock.rounds]
    later = names[names.index(clock.next.name) :] if clock.next else []
    return [each.name for each in clock.unstarted if each.name in later]


def _with_new_passwords(clock: Clock, names: list[str]) -> list[str]:
    """Which of those rounds would begin with a reset, if they were run next and in that order."""
    resetting = {each.name for each in clock.rounds if each.reset}
    return [name for name in names[0 if clock.current else 1 :] if name in resetting]


def clock_before_deployment(event: Event) -> Clock:
    """The clock of a hall in which nothing has happened yet."""
    return Clock(tuple(each.for_the_marshal(event.about.timezone) for each in event.rounds))


async def reissue(
    access: Access, seat: Seat, keys: Keys, reason: str, sight: Sight = ANY_STATE
) -> tuple[str, list[str]]:
    """End a seat's logins. Returns its new password, and a warning if a reset will soon undo it."""
    state, now = await give_order(access, Reissue(seat=seat.id, reason=reason), sight=sight)
    place, clock, warnings = state.spec.places[seat.id], state.clock(now), []
    if place.timed and not clock.is_running(now) and clock.next and clock.needs_reset(clock.next):
        warnings.append(
            f"This password ends at the reset before {clock.next.name}, when the slip for that "
            "round works again. To replace that slip, run `olympiad round prepare`, then reissue."
        )
    return keys.password(place.home, clock.issue(place.home, place.timed)), warnings
