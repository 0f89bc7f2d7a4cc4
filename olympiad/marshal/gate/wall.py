"""The wall's clock, which needs no login. It has nothing about any one seat."""

from typing import Any

from olympiad.marshal.gate.handler import Page
from olympiad.marshal.model.run import Phase
from olympiad.marshal.model.state import State


def clock_face(
    state: State, now: float, home: str | None = None, timed: bool = True
) -> dict[str, Any]:
    """A home's phase and countdown, or without one the hall's."""
    clock = state.clock(now)
    phase, run = clock.phase(now, home) if timed else Phase.OPEN, clock.run
    start = run.start if run and now < run.start else clock.next_start
    seconds = None
    if run and phase in (Phase.RUNNING, Phase.PAUSED):
        seconds = run.left(now, home)
    elif start and phase in (Phase.WAITING, Phase.OVER):
        seconds = start - now
    shown = (appeal := clock.under_appeal(now)) or (run.name if run else None)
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
        self.show("wall.html")


class WallNow(Page):
    def get(self) -> None:
        self.require_the_venue()
        public = [each for each in self.gate.view.board.announcements if "home" not in each]
        latest = {"at": public[-1]["at"], "text": public[-1]["text"]} if public else None
        told = clock_face(self.state, self.now) | {"announcement": latest}
        self.write(told | self.words_if_lacking())
