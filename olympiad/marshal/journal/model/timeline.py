"""What a journal says of one contestant's round: time had, lost and given, and restarts. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from math import ceil, inf

from olympiad.marshal.clock.model.intervals import Interval, merged, overlap
from olympiad.marshal.clock.model.intervals import length as length
from olympiad.marshal.clock.model.orders import Blackout, End
from olympiad.marshal.clock.model.proposal import Span, extensions, outstanding
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.model.entries import Crash, SeatReset, SeatRestart
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.journal.model.round_log import GATE as GATE
from olympiad.marshal.journal.model.round_log import Outage, RoundLog, Stage

POD_REMOVED = "its pod was removed"
_RESTARTS = (Crash.kind, SeatRestart.kind, SeatReset.kind)
_NOTICE_SECONDS = 30
"""An outage that is noticed this soon after a restart is counted as part of that restart."""


@dataclass(frozen=True)
class Timeline:
    """One home's time in one round, up to the moment `until`."""

    journal: Sequence[Entry]
    round: str | None
    until: float
    home: str | None = None
    """None for the hall as a whole."""
    shared: RoundLog | None = field(default=None, compare=False, repr=False)
    """The log of that round, if another timeline has already made it from the same journal."""

    @cached_property
    def log(self) -> RoundLog:
        return self.shared or RoundLog(self.journal, self.round)

    def of(self, home: str | None) -> "Timeline":
        """Another home's timeline, without another pass over the journal."""
        return Timeline(self.journal, self.round, self.until, home, self.log)

    @cached_property
    def entries(self) -> list[Entry]:
        """This round's entries: a seat's own, and those that concern all."""
        return self.log.entries(self.home)

    @cached_property
    def _stages(self) -> list[Stage]:
        return self.log.stages(self.home)

    @property
    def deadline(self) -> float:
        """The home's deadline. It is infinite with no round, and while a pause holds it off."""
        return self._stages[-1].started.deadline(self.home) if self._stages else inf

    @cached_property
    def working(self) -> list[Interval]:
        """The intervals in which the home's clock ran, or is due to run."""
        if not self.round:
            return [(entry["at"], self.until) for entry in self.journal[:1]]
        return merged(span for span, _ in self._spans)

    @cached_property
    def shut(self) -> list[Interval]:
        """The intervals in which the clock ran while the contestant was suspended or
        disqualified.
        """
        return merged(span for span, is_shut in self._spans if is_shut)

    @cached_property
    def _spans(self) -> list[tuple[Interval, bool]]:
        """For each order, how long the clock ran until the next, and whether the seat was shut.

        A blackout's pause takes effect before it is recorded, and so ends earlier spans too.
        """
        stages, home = self._stages, self.home
        effects = (each.order.get("paused", each.order["at"]) for each in reversed(stages[1:]))
        ends = reversed([*accumulate(effects, min, initial=inf)])
        return [
            ((max(order["at"], started.start), min(end, started.deadline(home))), home in shut)
            for (order, started, shut), end in zip(stages, ends, strict=False)
            if started.paused is None and home not in started.stopped
        ]

    @cached_property
    def lost(self) -> list[Interval]:
        """The intervals in which the clock ran while the seat, the gate or the share was down."""
        usable = (
            merged(span for span, shut in self._spans if not shut) if self.shut else self.working
        )
        return overlap(overlap(usable, [(-inf, self.until)]), self.log.down(self.home))

    @property
    def blackouts(self) -> list[Interval]:
        """When the whole hall was down, between the round's start and the deadline."""
        gaps = merged((e["since"], e["at"]) for e in self.entries if Blackout.matches(e))
        return [gap for gap in gaps if self._is_in_round(gap[0])]

    @property
    def had(self) -> float:
        """The seconds in which the contestant could really work."""
        return length(self.working) - length(self.lost) - length(self.shut)

    @cached_property
    def slowed(self) -> list[Interval]:
        """The intervals in which the clock ran while the seat was on an extra slice."""
        stints = self.log.stints[self.home]
        return overlap(self.working, merged((it.start, min(it.end, self.until)) for it in stints))

    @property
    def had_slowed(self) -> float:
        """How many of the seconds in `had` were spent on an extra slice."""
        return length(self.slowed) - length(overlap(self.slowed, merged([*self.lost, *self.shut])))

    @property
    def slowed_to(self) -> str:
        """The seat's speed while it was on an extra slice, in words."""
        stints = self.log.stints[self.home]
        own = (it.speed for it in stints if overlap(self.slowed, [(it.start, it.end)]))
        return " or ".join(dict.fromkeys(own))

    @property
    def allowance(self) -> float:
        """The contestant's standing extra time. It does not make up for any outage."""
        allowances = self._stages[0].order.get("allowances", {}) if self._stages else {}
        return float(allowances.get(self.home, 0))

    @property
    def extra(self) -> float:
        """The seconds that extensions added to its clock, whether they were for it or for all.

        Time that was given and then cancelled by an `end` does not count.
        """
        if not (stages := self._stages):
            return 0.0
        start, final = stages[0].order, stages[-1].started
        ended = next(
            (it.started.deadline(self.home) for it in stages if End.matches(it.order)), inf
        )
        to_come = final.left(final.paused, self.home) if final.paused is not None else 0
        to_come = final.stopped.get(self.home or "", to_come)
        whole = length(self.working) + to_come
        after_the_end = length(merged((max(since, ended), to) for since, to in self.working))
        reopened = after_the_end + (to_come if ended < final.deadline(self.home) else 0)
        return float(round(max(reopened, whole - start["seconds"] - self.allowance), 3))

    @property
    def owed(self) -> int:
        """The lost time that no extension has made up for, rounded up to whole minutes."""
        common, losses = overlap(self.lost, self.log.all_down), []
        for outage in self.log.all_down:
            losses.append(Span(outage[0], length(overlap(common, [outage])), is_common=True))
        for outage in self.log.down(self.home):
            own = length(overlap(self.lost, [outage])) - length(overlap(common, [outage]))
            losses.append(Span(outage[0], own, is_common=False))
        given = extensions([(order, started) for order, started, _ in self._stages], self.home)
        seconds = outstanding(losses, given)
        return ceil(round(seconds, 2) / 60) * 60

    def count(self, kind: str) -> int:
        return len(self._times(kind))

    @property
    def restarts(self) -> int:
        """How often its kernels were lost between the round's start and its deadline."""
        told = self._times(*_RESTARTS)
        untold = [
            outage.start
            for outage in self.log.outages(self.home)
            if self._is_in_round(outage.start)
            and self._replaced_its_pod(outage)
            and not any(outage.start - _NOTICE_SECONDS <= at <= outage.end for at in told)
        ]
        # All restarts between a blackout and the clock's resuming count as one.
        dark = merged(
            (since, next((max(start, back) for start, end in self.working if end > back), inf))
            for since, back in self.blackouts
        )
        return len(dark) + sum(not any(a <= at <= b for a, b in dark) for at in told + untold)

    def _times(self, *kinds: str) -> list[float]:
        return [e["at"] for e in self.entries if e["kind"] in kinds and self._is_in_round(e["at"])]

    def _is_in_round(self, moment: float) -> bool:
        return not self._stages or self._stages[0].order["at"] <= moment <= self.deadline

    def _replaced_its_pod(self, outage: Outage) -> bool:
        """Whether the seat came back from the outage in a new pod, and so lost its kernels.

        A warden's `down` has the old pod's uid in its id, and an `up` names the pod that it saw.
        """
        if not self.home or outage.entries[0].get("home") != self.home:
            return False
        survivor = f"down-{outage.entries[-1].get('pod')}-"
        if moved := [e["id"] for e in outage.entries if e.get("id", "").startswith("down-")]:
            return not moved[0].startswith(survivor)
        reopened = any(0 <= outage.start - start < 2 for start, _ in self.working)
        return outage.entries[0].get("why") == POD_REMOVED and not reopened


def timelines(
    journal: Iterable[Entry], state: State, round: str, now: float
) -> dict[str, Timeline]:
    """Each timed seat's timeline, counting the orders that are too new to be in the journal."""
    entries = list(journal)
    written = {entry["id"] for entry in entries}
    entries += (order for order in state.orders if order["id"] not in written)
    log = RoundLog(entries, round, [place.home for place in state.spec.timed.values()])
    hall = Timeline(entries, round, now, shared=log)
    return {seat: hall.of(place.home) for seat, place in state.spec.timed.items()}
