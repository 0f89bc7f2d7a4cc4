"""The rules for when a round starts by itself.

A start time in the stack file is obeyed only if the hall is fit for it. The steward writes what it
has seen of the hall into a `Schedule`, and every gate works out the same start from that. So the
start itself needs neither the steward nor the API server.

The schedule is not in the journal, because a rebuilt cluster must not inherit what the old one saw.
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
"""The reset that a scheduled round needs begins this long before its start."""
_RENEW_SECONDS = 60


@dataclass(frozen=True)
class Reset:
    """A reset that has begun and not ended. No seat may open meanwhile."""

    discard: bool
    why: Mapping[str, str]
    """Who asked for the reset and why. Both go into the order that records it."""


@dataclass(frozen=True)
class Schedule:
    known: Mapping[str, float] = field(default_factory=dict)
    """The start time of each round that was still in the future at a moment when all seats
    were up.
    """
    busy_at: float = 0
    """When the hall was last seen to be unfit for a start: most seats were down, seats were open to
    the network, or a reset or a cut was unfinished.
    """
    ready_at: float = 0
    """When every seat was first seen to be ready after `busy_at`."""
    reset: Reset | None = None
    reset_failure: str = ""
    """Why the reset that a round asks for was given up."""
    not_closed: str = ""
    """Why the seats are not known to be closed to the network, if they are not."""
    uncut: Mapping[str, str] = field(default_factory=dict)
    """The homes that are still being cut although the hall has gone on, each with its round."""

    def knows(self, round: Round) -> bool:
        return round.start is not None and self.known.get(round.name) == round.start

    def next_round(self, clock: Clock) -> Round | None:
        """The next round that is to start by itself."""
        return next(filter(self.knows, clock.unstarted), None)

    def applied_to(self, clock: Clock) -> Clock:
        """The clock with only the start times that may be obeyed. A start that must wait is
        infinite.
        """
        first = self.next_round(clock)

        def start_of(round: Round) -> float | None:
            if round.start is None or not self.knows(round):
                return None
            if round is not first or self.reset or self.not_closed or clock.needs_reset(round):
                return inf
            if self.ready_at > (since := self._busy_until(clock)):
                return max(round.start, self.ready_at + LEAD_SECONDS)
            return max(round.start, since and since + SEAT_WAIT_SECONDS)

        rounds = tuple(replace(each, start=start_of(each)) for each in clock.rounds)
        return replace(clock, rounds=rounds, uncut=self.uncut)

    def wants_reset(self, clock: Clock, now: float) -> bool:
        """Whether it is time for the reset that the next scheduled round needs."""
        if clock.stopped_seats:
            return False
        if not (round := self.next_round(clock)) or clock.held or clock.is_running(now):
            return False
        return clock.needs_reset(round) and now > self.known[round.name] - RESET_SECONDS

    def after_seeing(self, clock: Clock, now: float, *, ready: bool, busy: bool) -> "Schedule":
        """The schedule after one more look at the hall.

        `ready` says that every seat is up, and `busy` that the hall is unfit for a start. A hall
        with only a few seats down is neither.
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
        return max(self.busy_at, clock.last_deadline)

    def dumps(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def loads(cls, text: str) -> "Schedule":
        raw = json.loads(text)
        return from_json(cls, raw | {"reset": (r := raw.get("reset")) and from_json(Reset, r)})
