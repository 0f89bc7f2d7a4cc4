"""What the staff should look at before they start a round. Pure."""

from collections.abc import Mapping
from dataclasses import dataclass

from olympiad.marshal.api.model.request import Request
from olympiad.marshal.hall.model.hall_spec import Round
from olympiad.marshal.hall.model.state import State


@dataclass(frozen=True)
class Readiness:
    """The part of the checklist that only the steward knows."""

    tasks: list[str]
    """The tasks and loose files that the start would release."""
    down: list[str]
    absent: list[str]
    """The seats at which no browser is logged in just now."""


class ReadReadiness(Request[Readiness]):
    round: str


@dataclass(frozen=True)
class Checklist:
    round: str
    prepared: bool
    """Whether the round can start without a reset."""
    uncollected: list[str]
    closed: bool
    """Whether the seats have been shown to be closed to the network."""
    seats: int
    tasks: list[str] | None = None
    """This and the next two are those of `Readiness`, or None if the steward does not answer."""
    down: list[str] | None = None
    absent: list[str] | None = None

    @classmethod
    def of(cls, round: Round, state: State, readiness: Readiness | None) -> "Checklist":
        clock = state.planned
        known: Mapping[str, list[str]] = vars(readiness) if readiness else {}
        return cls(
            round=round.name,
            prepared=not (clock.needs_reset(round) or state.schedule.reset),
            uncollected=clock.uncollected(state.spec.practice),
            closed=not state.schedule.not_closed,
            seats=len(state.spec.timed),
            **known,
        )
