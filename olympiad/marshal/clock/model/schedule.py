"""When a round may start by itself. Pure.

A `start` in the spec is only a wish. The steward writes down here what it has seen, and every gate
derives from that the same time, so the start itself needs neither the steward nor the API server.
It is kept out of the journal on purpose: a rebuilt cluster has seen nothing.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from math import inf

from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.clock.model.started_round import LEAD_SECONDS
from olympiad.marshal.hall.model.hall_spec import Round, from_json

SEAT_WAIT_SECONDS = 5 * 60
"""The longest that a start waits for the last few seats."""
RESET_SECONDS = 15 * 60
"""What a reset is allowed before a scheduled start."""
_RENEW_SECONDS = 60


@dataclass(frozen=True)
class Reset:
    """A reset that has begun and not ended. No seat may open meanwhile."""

    discard: bool
    why: Mapping[str, str]
    """For its order."""


@dataclass(frozen=True)
class Schedule:
    known: Mapping[str, float] = field(default_factory=dict)
    """By round, the starts that were still to come at a time when the seats were up."""
    busy_at: float = 0
    """When the hall was last seen unfit for a start: most seats down, seats not closed, or a
    reset or cut undone."""
    ready_at: float = 0
    """When every seat was then seen to be back."""
    reset: Reset | None = None
    reset_failure: str = ""
    """Why the reset that a round asks for was given up."""
    not_closed: str = ""
    """Why the seats are not known to be closed to the network, if they are not."""

    def knows(self, round: Round) -> bool:
        return round.start is not None and self.known.get(round.name) == round.start

    def next_round(self, clock: Clock) -> Round | None:
        """The next that is to start by itself."""
        return next(filter(self.knows, clock.unstarted), None)

    def applied_to(self, clock: Clock) -> Clock:
        """The clock with only the starts that may be obeyed. One that must wait is infinite."""
        first = self.next_round(clock)

        def start_of(round: Round) -> float | None:
            if round.start is None or not self.knows(round):
                return None
            if round is not first or self.reset or self.not_closed or clock.needs_reset(round):
                return inf
            if self.ready_at > (since := self._busy_until(clock)):
                return max(round.start, self.ready_at + LEAD_SECONDS)
            return max(round.start, since and since + SEAT_WAIT_SECONDS)

        return replace(clock, rounds=tuple(replace(r, start=start_of(r)) for r in clock.rounds))

    def wants_reset(self, clock: Clock, now: float) -> bool:
        """Whether it is time for the one that the next round asks for."""
        if clock.stopped_seats:
            return False
        if not (round := self.next_round(clock)) or clock.held or clock.is_running(now):
            return False
        return clock.needs_reset(round) and now > self.known[round.name] - RESET_SECONDS

    def after_seeing(self, clock: Clock, now: float, *, ready: bool, busy: bool) -> "Schedule":
        """The schedule after one more look at the hall.

        `ready` is whether every seat is up. A hall with a few down is neither that nor busy.
        """
        known = {
            each.name: each.start
            for each in clock.unstarted
            if each.start is not None
            and (self.knows(each) or (ready and now + LEAD_SECONDS < each.start))
        }
        running = clock.is_running(now)
        seen = replace(self, known=known, reset_failure="" if running else self.reset_failure)
        if not known or running:
            return seen
        settled = self.ready_at > self._busy_until(clock)
        if busy or self.reset or self.not_closed or seen.wants_reset(clock, now):
            stale = settled or now > self.busy_at + _RENEW_SECONDS
            return replace(seen, busy_at=now) if stale else seen
        waiting = not settled and now < self._busy_until(clock) + SEAT_WAIT_SECONDS
        return replace(seen, ready_at=now) if ready and waiting else seen

    def _busy_until(self, clock: Clock) -> float:
        return max(self.busy_at, clock.started_rounds[-1].last if clock.started_rounds else 0)

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def loads(cls, text: str) -> "Schedule":
        raw = json.loads(text)
        return from_json(cls, raw | {"reset": (r := raw.get("reset")) and from_json(Reset, r)})
