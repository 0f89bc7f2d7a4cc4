"""What the clock says after some orders. Each order turns one of these into the next."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from math import inf
from typing import Self

from olympiad.marshal.clock.model.started_round import (
    LEAD_SECONDS,
    Appeal,
    Gap,
    Location,
    Phase,
    Sanction,
    StartedRound,
)
from olympiad.marshal.errors import Declined
from olympiad.marshal.hall.model.hall_spec import Allowance, Place, Round
from olympiad.marshal.hall.model.keys import Issue


@dataclass(frozen=True)
class ClockState:
    rounds: tuple[Round, ...]
    started_rounds: tuple[StartedRound, ...] = ()
    cleared: int = 0
    """How many of the started rounds have been followed by a reset."""
    resets: int = 0
    reissues: Mapping[str, int] = field(default_factory=dict)
    held: bool = False
    """Whether the staff have paused between rounds, so that the next does not start by itself."""
    free_since: float = 0
    """No round starts by itself before this."""
    collected: float = 0
    allowances: Mapping[str, Allowance] = field(default_factory=dict)
    """The standing extra time for the rounds to come. This and the mappings below are by home."""
    lapsing_reissues: Mapping[str, int] = field(default_factory=dict)
    logouts: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The sessions that were ended by logging out. A reset does not clear them."""
    locations: Mapping[str, Location] = field(default_factory=dict)
    sanctions: Mapping[str, Sanction] = field(default_factory=dict)
    sheltered: tuple[str, ...] = ()
    """The homes whose seats are to run on extra slices. A reset does not clear them."""
    appeal: Appeal | None = None
    blackout: Gap | None = None
    """The blackout that has paused the hall. It is kept until the staff resume."""
    prepared: str | None = None
    """The round that the staff have named to start next."""
    uncut: Mapping[str, str] = field(default_factory=dict)
    """A copy of `Schedule.uncut`: the homes whose last cut is unfinished."""

    @property
    def current(self) -> StartedRound | None:
        """The round that the homes belong to: the last that was started, until a reset."""
        return self.started_rounds[-1] if len(self.started_rounds) > self.cleared else None

    @property
    def last_deadline(self) -> float:
        """The last deadline of the latest round, or 0 if no round has been started."""
        return self.started_rounds[-1].last if self.started_rounds else 0

    @property
    def next(self) -> Round | None:
        """The prepared round, or else the one that is listed after the last that was started."""
        if prepared := next((each for each in self.rounds if each.name == self.prepared), None):
            return prepared
        done = {started.name for started in self.started_rounds}
        last = max((n for n, each in enumerate(self.rounds) if each.name in done), default=-1)
        return next(iter(self.rounds[last + 1 :]), None)

    @property
    def unstarted(self) -> list[Round]:
        done = {started.name for started in self.started_rounds}
        return [each for each in self.rounds if each.name not in done]

    @property
    def scheduled(self) -> Round | None:
        """The next round that has a start time, even if an earlier round has not been started."""
        return next((each for each in self.unstarted if each.start is not None), None)

    @property
    def next_start(self) -> float | None:
        """When the next scheduled round starts, if that is known."""
        if self.held or self.stopped_seats or not (each := self.scheduled):
            return None
        start = max(each.start or 0, self.free_since, self.last_deadline)
        return start if start < inf else None

    def needs_reset(self, round: Round) -> bool:
        """Whether that round must begin with empty homes, and the homes still hold an earlier
        round's work.
        """
        return bool(round.reset and self.current)

    def is_running(self, now: float) -> bool:
        """Whether anyone still has time in the round, paused or not."""
        return bool(self.current and now < self.current.last)

    def has_ended(self, now: float) -> bool:
        """Whether the round's own time is up. Seats with extra time may still be working."""
        return bool(self.current and self.current.deadline() <= now)

    def uncollected(self, practice: Collection[str]) -> list[str]:
        """The rounds that have not been collected since their last deadline, leaving out practice
        rounds.
        """
        return [
            r.name for r in self.started_rounds if r.collected < r.last and r.name not in practice
        ]

    @property
    def disqualified(self) -> dict[str, str]:
        """The reason for each disqualification, by home."""
        return {h: it.reason for h, it in self.sanctions.items() if it.phase is Phase.DISQUALIFIED}

    @property
    def stopped_seats(self) -> list[str]:
        """The suspended seats whose clocks were stopped with time left on them."""
        stopped = self.current.stopped if self.current else {}
        return [it.seat or home for home, it in self.sanctions.items() if home in stopped]

    @property
    def unused_time(self) -> str | None:
        """A message that names the stopped clocks which keep the round open, and says what
        to do.
        """
        if not (seats := self.stopped_seats):
            return None
        return (
            f"{self.latest().name} still has time on the stopped clock of {', '.join(seats)}. "
            "`olympiad seat resume` gives it back; `olympiad round end --discard-time` discards it"
        )

    def require_no_stopped_clock(self) -> None:
        if why := self.unused_time:
            raise Declined("stopped clocks", why, seats=", ".join(self.stopped_seats))

    def without_stopped(self, homes: Collection[str], now: float) -> Self:
        """The clock after those homes have lost the time on their stopped clocks.

        A scheduled start that was waiting for them then comes after `now`, and not in the past.
        """
        if not (started := self.current) or not started.stopped.keys() & homes:
            return self
        stopped = {home: left for home, left in started.stopped.items() if home not in homes}
        clock = self.with_current(replace(started, stopped=stopped))
        return replace(clock, free_since=now + LEAD_SECONDS)

    def under_appeal(self, now: float) -> str | None:
        """The earlier round whose frozen work the seats show, if there is one."""
        is_open = self.appeal and now < self.appeal.until and not self.is_running(now)
        return self.appeal.round if self.appeal and is_open else None

    def awaits_cut(self, home: str | None) -> bool:
        """Whether a home's work of an earlier round is still being cut, which keeps its seat shut.

        Work in the new round could otherwise overwrite files that have not been copied yet.
        """
        round = self.uncut.get(home or "")
        return bool(round and self.current and round != self.current.name)

    def phase(self, now: float, home: str | None = None) -> Phase:
        if sanction := self.sanctions.get(home or ""):
            return sanction.phase
        if self.under_appeal(now):
            return Phase.REVIEW
        if not (started := self.current):
            return Phase.WAITING if self.rounds or self.started_rounds else Phase.OPEN
        if now < started.start or self.awaits_cut(home):
            return Phase.WAITING
        if now < started.deadline(home):
            return Phase.RUNNING if started.paused is None else Phase.PAUSED
        if started.last <= now < started.last + started.review:
            return Phase.REVIEW
        return Phase.WAITING if self.prepared and started.last <= now else Phase.OVER

    def issue(self, home: str, timed: bool) -> Issue:
        """Which of a home's passwords is valid. A reset changes only those of timed seats."""
        reissues = self.reissues.get(home, 0) + self.lapsing_reissues.get(home, 0)
        return self.resets if timed else 0, reissues

    def moves(self, home: str) -> int:
        return self.locations[home].moves if home in self.locations else 0

    def ip_of(self, place: Place) -> str:
        """The address or network that a seat may be used from, or empty if it is not bound
        to one.
        """
        return self.locations.get(place.home, place).ip

    def after_resets(self, resets: int) -> Self:
        """The clock as it is after that number of resets. A reset undoes moves and lapsing
        reissues.
        """
        if resets == self.resets:
            return self
        return replace(self, resets=resets, lapsing_reissues={}, locations={})

    def latest(self) -> StartedRound:
        if not self.current:
            raise Declined("no round running", "no round is running")
        return self.current

    def running(self, now: float) -> StartedRound:
        if not self.is_running(now):
            raise Declined("no round running", "no round is running")
        return self.latest()

    def require_idle(self, now: float) -> None:
        if self.is_running(now):
            name = self.latest().name
            raise Declined("still running", f"{name} is still running", round=name)

    def require_unstarted(self, round: str) -> None:
        if any(started.name == round for started in self.started_rounds):
            why = f"{round} has been run; to go on with it, extend it"
            raise Declined("has been run", why, round=round)

    def with_current(self, latest: StartedRound) -> Self:
        return replace(self, started_rounds=(*self.started_rounds[:-1], latest))
