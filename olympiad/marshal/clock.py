"""The round clock: a fold over the staff's orders. Pure.

Whoever has the same orders and schedule gets the same answer, so no process owns the time.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import reduce
from math import inf
from typing import Any

from olympiad.marshal.keys import Issue
from olympiad.marshal.roll import Round

LEAD_SECONDS = 3
"""Between a start or an end by hand and its effect: time for every gate and page to hear of it."""

Order = Mapping[str, Any]
"""It has a `kind`, the time `at` which it was given, and what that kind needs."""
ORDERS = ("start", "pause", "resume", "extend", "end", "review", "reset", "reissue", "collected")


class Refused(Exception):
    """The order makes no sense at this time. Its argument says why."""


class Phase(StrEnum):
    OPEN = "open"
    WAITING = "waiting"
    RUNNING = "running"
    PAUSED = "paused"
    OVER = "over"
    REVIEW = "review"


@dataclass(frozen=True)
class Run:
    """A round that has been started."""

    name: str
    start: float
    nominal: float
    review: float = 0
    own: Mapping[str, float] = field(default_factory=dict)
    """The deadlines of those with extra time, by home."""
    paused: float | None = None
    """Since when. Deadlines after that are put off when it resumes."""
    collected: float = 0

    def deadline(self, home: str | None = None) -> float:
        """Without a home, the nominal one. It is infinite while a pause holds it off."""
        deadline = self.own.get(home or "", self.nominal)
        return inf if self.paused is not None and deadline > self.paused else deadline

    def left(self, now: float, home: str | None = None) -> float:
        clock = max(self.start, now if self.paused is None else self.paused)
        return max(0, self.own.get(home or "", self.nominal) - clock)

    @property
    def last(self) -> float:
        return max(map(self.deadline, (None, *self.own)))

    def moved(self, after: float, to: Callable[[float], float]) -> "Run":
        """With `to` applied to every deadline later than `after`."""
        own = {home: to(each) if each > after else each for home, each in self.own.items()}
        return replace(
            self, own=own, nominal=to(self.nominal) if self.nominal > after else self.nominal
        )


@dataclass(frozen=True)
class Clock:
    rounds: tuple[Round, ...]
    runs: tuple[Run, ...] = ()
    cleared: int = 0
    """How many of the runs a reset has followed."""
    resets: int = 0
    reissues: Mapping[str, int] = field(default_factory=dict)
    held: bool = False
    """Paused between rounds, so that the next does not start by itself."""
    free_since: float = 0
    """No round starts by itself before this."""
    collected: float = 0

    @classmethod
    def of(cls, rounds: tuple[Round, ...], orders: Iterable[Order]) -> "Clock":
        return reduce(Clock.after, orders, cls(rounds))

    @property
    def run(self) -> Run | None:
        """The one that the homes belong to."""
        return self.runs[-1] if len(self.runs) > self.cleared else None

    @property
    def next(self) -> Round | None:
        """The one after the last that has been run."""
        done = {run.name for run in self.runs}
        last = max((n for n, each in enumerate(self.rounds) if each.name in done), default=-1)
        return next(iter(self.rounds[last + 1 :]), None)

    @property
    def scheduled(self) -> Round | None:
        """The next that starts by itself, even if one that is started by hand was left out."""
        done = {run.name for run in self.runs}
        return next((r for r in self.rounds if r.start is not None and r.name not in done), None)

    @property
    def next_start(self) -> float | None:
        """When that one starts, if that is known."""
        if self.held or not (each := self.scheduled):
            return None
        start = max(each.start or 0, self.free_since, self.runs[-1].last if self.runs else 0)
        return start if start < inf else None

    def due(self, now: float) -> Order | None:
        """The order that the schedule gives by now."""
        if not (each := self.scheduled) or (start := self.next_start) is None or start > now:
            return None
        order = start_order(each, start, lead=0)
        return order | {"id": f"scheduled-{each.name}", "by": "the schedule"}

    def at(self, now: float) -> "Clock":
        return self.after(order).at(now) if (order := self.due(now)) else self

    def is_running(self, now: float) -> bool:
        """For anyone, paused or not."""
        return bool(self.run and now < self.run.last)

    def phase(self, now: float, home: str | None = None) -> Phase:
        if not (run := self.run):
            return Phase.WAITING if self.rounds or self.runs else Phase.OPEN
        if now < run.start:
            return Phase.WAITING
        if now < run.deadline(home):
            return Phase.RUNNING if run.paused is None else Phase.PAUSED
        return Phase.REVIEW if run.last <= now < run.last + run.review else Phase.OVER

    def issue(self, home: str, timed: bool) -> Issue:
        """A reset leaves the staff's passwords as they are."""
        return self.resets if timed else 0, self.reissues.get(home, 0)

    def obey(self, order: Order) -> "Clock":
        """For a new order. An old one is not judged by the schedule, which may have been edited."""
        idle = not self.is_running(order["at"])
        if idle and order["kind"] == "pause" and self.next_start is None:
            raise Refused("no round is running, or due to start by itself")
        if idle and order["kind"] == "reset" and self.phase(order["at"]) is Phase.WAITING:
            raise Refused("no round has run in these homes")
        return self.after(order)

    def after(self, order: Order) -> "Clock":
        now, run = order["at"], self.run
        running = run if run and now < run.last else None
        match order["kind"]:
            case "collected":
                name = order.get("round")
                runs = (replace(r, collected=now) if r.name == name else r for r in self.runs)
                return replace(self, runs=tuple(runs), collected=now)
            case "reissue":
                home = order["home"]
                return replace(
                    self, reissues={**self.reissues, home: self.reissues.get(home, 0) + 1}
                )
            case "start" | "reset" | "review" if running:
                raise Refused(f"{running.name} is still running")
            case "start":
                return self._started(order)
            case "reset":
                return replace(self, cleared=len(self.runs), resets=self.resets + 1)
            case "pause" if not running:
                return replace(self, held=True)
            case "resume" if self.held and not running:
                return replace(self, held=False, free_since=now + LEAD_SECONDS)
            case "extend" | "review" if run:
                return replace(self, runs=(*self.runs[:-1], _changed(run, order)))
            case _ if running:
                return replace(self, runs=(*self.runs[:-1], _changed(running, order)))
        raise Refused("no round is running")

    def _started(self, order: Order) -> "Clock":
        if any(run.name == order["round"] for run in self.runs):
            raise Refused(f"{order['round']} has been run; to go on with it, extend it")
        run = Run(
            order["round"], order["start"], order["start"] + order["seconds"], order["review"]
        )
        return replace(self, runs=(*self.runs, run), held=False)


def start_order(round: Round, now: float, lead: float = LEAD_SECONDS) -> dict[str, Any]:
    """It repeats the round's settings, so that editing them later does not rewrite the past."""
    times = {"start": now + lead, "seconds": round.seconds, "review": round.review}
    return {"kind": "start", "at": now, "round": round.name, **times}


def _changed(run: Run, order: Order) -> Run:
    now, paused = order["at"], run.paused
    clock = now if paused is None else paused
    match order["kind"]:
        case "pause" if paused is None:
            return replace(run, paused=max(now, run.start))
        case "resume" if paused is not None:
            stopped = max(0, now - paused)
            return replace(run.moved(paused, lambda each: each + stopped), paused=None)
        case "extend" if home := order.get("home"):  # After its deadline, the time counts from now.
            deadline = max(run.own.get(home, run.nominal), clock) + order["seconds"]
            return replace(run, own={**run.own, home: deadline})
        case "extend":
            return run.moved(-inf, lambda each: max(each, clock) + order["seconds"])
        case "end" if paused is None:
            return run.moved(now + LEAD_SECONDS, lambda _: max(run.start, now + LEAD_SECONDS))
        case "end":
            return replace(run.moved(clock, lambda _: max(run.start, now)), paused=None)
        case "review":
            return replace(run, review=now + order["seconds"] - run.last)
    raise Refused(f"{run.name} is {'not' if paused is None else 'already'} paused")
