"""The standings: each entrant's points for each task, their total and their rank. Pure.

Someone's points depend only on their own work and on the task's rules, never on anyone else.
"""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from math import inf

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.hand_in import HandIn
from olympiad.marshal.grading.model.jury_entries import Finding
from olympiad.marshal.tasks.model.task_rules import TaskRules

NOT_ENTERED = "not entered"
"""The verdict of someone who had no seat in that task's round."""
DISQUALIFIED, ABSENT = "disqualified", "absent"


@dataclass(frozen=True)
class Mark:
    """One entrant's outcome in one task."""

    verdict: str
    """The verdict of the hand-in that counts or, with none, what their frozen home held."""
    is_settled: bool
    """False while it could be changed by a hand-in that waits to be graded, or for the jury."""
    hand_in: HandIn | None = None
    raw: float | None = None
    points: float | None = None
    """None for a task with no scale, unless that is the only task and they have a score."""
    flags: tuple[str, ...] = ()


@dataclass
class Standing:
    seat: str
    """The seat that they had in the latest of these rounds that they entered."""
    home: str
    marks: list[Mark]
    """In the order of the tasks."""
    total: float | None
    unranked: str | None
    """Why they have no rank, if they are `disqualified` or were `absent` throughout."""
    rank: int | None = None


def standings(
    book: Gradebook,
    rounds: Sequence[StartedRound],
    disqualified: Container[str] = (),
    order: Callable[[str], str] | None = None,
) -> list[Standing]:
    """The table of some rounds, the best first.

    Equal totals share a rank, and the next ranks are skipped. Those who have no rank come last.
    Equals are listed by seat or, with `order`, by what that gives for each home.
    """
    tasks = [(rules, started) for started in rounds for rules in book.ranked_tasks(started.name)]
    rows, is_alone = [], len(tasks) == 1
    for home, seat in seats_of(book, rounds).items():
        marks = [mark(book, rules, started, home, is_alone=is_alone) for rules, started in tasks]
        is_absent = all(m.verdict in (ABSENT, NOT_ENTERED) and m.raw is None for m in marks)
        unranked = DISQUALIFIED if home in disqualified else ABSENT if is_absent else None
        rows.append(Standing(seat, home, marks, _total(marks), unranked))
    rows.sort(key=lambda row: (*_place(row), order(row.home) if order else row.seat.zfill(99)))
    if is_alone or any(rules.target is not None for rules, _ in tasks):
        first: dict[float | None, int] = {}
        for place, row in enumerate(rows, 1):
            row.rank = None if row.unranked else first.setdefault(row.total, place)
    return rows


def seats_of(book: Gradebook, rounds: Sequence[StartedRound]) -> Mapping[str, str]:
    """The latest seat of everyone who entered any of the rounds, by home, the earliest first."""
    seats: dict[str, str] = {}
    for started in rounds:
        for home, seat in book.rounds[started.name].seats.items():
            seats.pop(home, None)
            seats[home] = seat
    return seats


def points(rules: TaskRules, raw: float | None, *, is_alone: bool) -> float | None:
    """What a raw score is worth.

    Points on a scale are rounded here, so that a table adds up as it is printed. A task with no
    scale can only be ranked alone, by its exact raw score, negated if lower is better.
    """
    if rules.baseline is None or rules.target is None:
        return rules.sign * raw + 0.0 if is_alone and raw is not None else None  # Never -0.0.
    share = 0.0 if raw is None else (raw - rules.baseline) / (rules.target - rules.baseline)
    return round(100 * min(1.0, max(0.0, share)), 2)


def terms(rules: TaskRules, deadline: float) -> str:
    """All that the examination of a frozen home depends on."""
    return repr((round(deadline, 3), rules.submit, rules.run or rules.output, rules.size))


def mark(
    book: Gradebook, rules: TaskRules, started: StartedRound, home: str, *, is_alone: bool = False
) -> Mark:
    """One entrant's outcome. `is_alone` says whether the task is the only one in its table."""
    if home not in book.rounds[started.name].seats:
        return Mark(NOT_ENTERED, is_settled=True, points=points(rules, None, is_alone=is_alone))
    task, summary = rules.key, book.summary(rules, home)
    ruled, overruled = book.ruled(task, home), book.overruled(task, home)
    finding = book.findings.get((task, home), {})
    found = Finding(finding["found"]) if finding else Finding.NOTHING
    counts = (picked := book.picked(task, home)) or summary.best
    result = (counts.result(rules) if counts else None) or {}
    verdict = result.get("verdict", Verdict.WAITING) if counts else found

    verdicts = [verdict] if picked else summary.by_verdict
    is_open = Verdict.WAITING in verdicts or Verdict.FAULT in verdicts
    if not (ruled or book.made(task, home)):
        is_examined = finding.get("terms") == terms(rules, started.deadline(home))
        is_open |= found is Finding.LOST or not is_examined
    raw = overruled["score"] if overruled else result.get("final")
    holds = {
        "frozen home": counts.is_frozen if counts else found.is_work_not_taken,
        "jury's choice": ruled,
        "overruled": overruled,
        "provisional": is_open and not overruled,
    }
    return Mark(
        verdict=str(verdict),
        is_settled=not holds["provisional"],
        hand_in=counts,
        raw=raw,
        points=points(rules, raw, is_alone=is_alone),
        flags=tuple(flag for flag, does in holds.items() if does),
    )


def _total(marks: Sequence[Mark]) -> float | None:
    given = [each.points for each in marks if each.points is not None]
    return round(sum(given), 2) if len(given) > 1 else next(iter(given), None)


def _place(row: Standing) -> tuple[bool, bool, float]:
    behind = inf if row.total is None else -row.total
    return bool(row.unranked), row.unranked == DISQUALIFIED, behind
