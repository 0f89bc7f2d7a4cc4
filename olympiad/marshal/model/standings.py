"""The standings: each contestant's points for each task, their total and their rank. Pure."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

from olympiad.marshal.model.gradebook import Gradebook
from olympiad.marshal.model.grading_entries import Verdict
from olympiad.marshal.model.hand_in import HandIn
from olympiad.marshal.model.task_rules import TaskRules

NOTHING = "nothing"
"""In the place of a verdict, where there is no hand-in."""


@dataclass
class Mark:
    """One contestant's, for one task."""

    hand_in: HandIn | None
    """The one that counts."""
    verdict: str
    raw: float | None
    is_overruled: bool
    is_settled: bool
    """Whether nothing that waits, for a slice or for the jury, could change it."""
    points: float = 0

    @property
    def flags(self) -> list[str]:
        holds = {
            "frozen home": bool(self.hand_in and self.hand_in.is_frozen),
            "overruled": self.is_overruled,
            "provisional": not self.is_settled,
        }
        return [flag for flag, does in holds.items() if does]


@dataclass
class Standing:
    seat: str
    home: str
    marks: list[Mark]
    """In the order of the tasks."""
    rank: int | None = None
    """None for someone who is disqualified."""

    @property
    def total(self) -> float:
        return round(sum(mark.points for mark in self.marks), 6)

    @property
    def merit(self) -> tuple[float, int]:
        """Someone with no score must not tie with the worst, whose points they were given."""
        return self.total, -sum(mark.raw is None and mark.points < 0 for mark in self.marks)


def standings(
    book: Gradebook,
    tasks: Sequence[TaskRules],
    homes: Mapping[str, str],
    disqualified: Container[str] = (),
) -> list[Standing]:
    """The best first. `homes` are by seat. Equals share a rank, and the next ones are skipped.

    The `disqualified` homes come last, and have no effect on anyone else.
    """
    every = [
        Standing(seat, home, [_mark(book, rules, home) for rules in tasks])
        for seat, home in homes.items()
    ]
    rows = [row for row in every if row.home not in disqualified]
    for column in zip(*(row.marks for row in rows), strict=True):
        floor = min(mark.points for mark in column)
        for mark in column:
            mark.points = floor if mark.raw is None else mark.points
    rows.sort(key=lambda row: row.merit, reverse=True)
    for place, row in enumerate(rows):
        above = rows[place - 1]
        row.rank = above.rank if place and above.merit == row.merit else place + 1
    return rows + [row for row in every if row.home in disqualified]


def points(rules: TaskRules, raw: float) -> float:
    """They are rounded here, so that a table adds up as it is printed."""
    if rules.baseline is None or rules.target is None:
        return round(rules.sign * raw, 6) + 0.0  # Never -0.0.
    share = (raw - rules.baseline) / (rules.target - rules.baseline)
    return round(100 * min(1.0, max(0.0, share)), 2)


def _mark(book: Gradebook, rules: TaskRules, home: str) -> Mark:
    counts, overruled = book.counting(rules, home), book.overruled(rules.key, home)
    chosen = book.chosen(rules.key, home)
    deciding = [chosen] if chosen else book.candidates(rules.key, home)
    is_open = any(each.verdict(rules) in (Verdict.WAITING, Verdict.FAULT) for each in deciding)
    is_open |= not counts and rules.round not in book.grading  # Their home was not looked at yet.
    raw = overruled["score"] if overruled else counts.score(rules, "final") if counts else None
    return Mark(
        hand_in=counts,
        verdict=counts.verdict(rules) if counts else NOTHING,
        raw=raw,
        is_overruled=bool(overruled),
        is_settled=bool(overruled) or not is_open,
        points=0 if raw is None else points(rules, raw),
    )
