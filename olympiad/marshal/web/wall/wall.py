"""The wall's clock, which needs no login. It has nothing about any one seat."""

from typing import Any

from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.web.handler import Page


def clock_face(
    state: State, now: float, home: str | None = None, timed: bool = True
) -> dict[str, Any]:
    """The phase and the countdown of one home, or of the whole hall if no home is given."""
    clock = state.clock(now)
    phase, started = clock.phase(now, home) if timed else Phase.OPEN, clock.current
    start = started.start if started and now < started.start else clock.next_start
    seconds = None
    if started and phase in (Phase.RUNNING, Phase.PAUSED):
        seconds = started.left(now, home)
    elif start and phase in (Phase.WAITING, Phase.OVER):
        seconds = start - now
    shown = (appeal := clock.under_appeal(now)) or (started.name if started else None)
    return {
        "phase": phase,
        "seconds": seconds,
        "round": shown if timed else None,
        "isAppeal": bool(appeal),
        "now": now,
        "timezone": state.spec.timezone,
    }


class Wall(Page):
    def get(self) -> None:
        self.require_the_venue()
        self.remember_language()
        self.show("wall/wall.html")


class WallNow(Page):
    def get(self) -> None:
        self.require_the_venue()
        latest = self.gate.view.messages.board.for_the_wall(self.reads)
        told = clock_face(self.state, self.now) | {"announcement": latest}
        self.write(told | self.words_if_lacking())
