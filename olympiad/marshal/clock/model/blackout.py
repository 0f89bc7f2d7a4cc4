"""What a blackout, which is a time when the whole hall was down, does to the clock."""

from collections.abc import Sequence
from dataclasses import replace

from olympiad.marshal.clock.model.clock import Clock, Order
from olympiad.marshal.clock.model.orders import Blackout, End, Extend, Resume, Shorten, Start
from olympiad.marshal.clock.model.seat_orders import ResumeSeat, Suspend
from olympiad.marshal.clock.model.started_round import LEAD_SECONDS
from olympiad.marshal.hall.model.state import State

GAP_SECONDS = 30
"""A silence of this length or more is a blackout. No machine restarts faster."""
_SETTING_TIME = {kind.kind for kind in (Start, Resume, Extend, Shorten, End, Suspend, ResumeSeat)}


def with_blackout(
    orders: Sequence[Order], since: float, now: float, *, start_is_due: bool = False
) -> tuple[Order, ...]:
    """The orders, followed by a `Blackout` for a hall that was last known to be up at `since`.

    The staff may have changed the clock meanwhile, through a gate that stayed up. The pause then
    goes back only as far as their last such order, and the time before that counts as lost.
    """
    name = f"blackout-{since:.0f}"
    if now - since < GAP_SECONDS or any(each.get("id") == name for each in orders):
        return tuple(orders)
    setting = (each for each in orders if each["kind"] in _SETTING_TIME)
    as_of = max([since, *(each["at"] + LEAD_SECONDS * End.matches(each) for each in setting)])
    is_running = Clock.of((), orders).is_running(as_of)
    order = Blackout(
        since=since,
        seconds=now - since,
        paused=as_of if is_running else None,
        holds=(start_is_due and not is_running) or None,
    )
    return *orders, order.stored() | {"id": name, "at": now}


def after_blackout(state: State, since: float, now: float) -> State:
    """The state after a blackout. In the given state, the schedule must have started no round after
    `since`.
    """
    round = state.schedule.next_round(state.planned)
    is_due = bool(round and state.schedule.known[round.name] <= now)
    return replace(state, orders=with_blackout(state.orders, since, now, start_is_due=is_due))
