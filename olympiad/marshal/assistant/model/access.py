"""Who may use the assistant, and when."""

from olympiad.marshal.assistant.model.exchange import NO_ROUND, no_round_after
from olympiad.marshal.assistant.model.settings import Limits
from olympiad.marshal.clock.model.clock import phase_of
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.hall.model.hall_spec import Place
from olympiad.marshal.hall.model.state import State


def round_of(place: Place, state: State, now: float) -> str:
    """The round to which a seat's exchanges belong just now."""
    if not place.timed:
        return NO_ROUND
    clock = state.clock(now)
    return clock.current.name if clock.current else no_round_after(clock.resets)


def limits_of(place: Place, state: State, now: float) -> Limits | None:
    """A seat's limits, or None if its role or the present round has no assistant."""
    spec = state.spec.assistant
    if not spec or round_of(place, state, now) in spec.without:
        return None
    return limits if (limits := spec.limits.get(place.role)) and limits.messages else None


def is_answering(place: Place, state: State, now: float) -> bool:
    """Whether a seat has an assistant, and its clock runs."""
    is_working = phase_of(place, state.clock(now), now) in (Phase.OPEN, Phase.RUNNING)
    return is_working and limits_of(place, state, now) is not None
