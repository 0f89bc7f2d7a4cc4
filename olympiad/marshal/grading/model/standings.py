"""The standings: each entrant's points for each task, their total and their rank. Pure.

Someone's points depend only on their own work and on the task's rules, never on anyone else.
"""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from math import inf

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.grading.model import scores
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.hand_in import Graded, HandIn
from olympiad.marshal.grading.model.jury_entries import Finding
from olympiad.marshal.grading.model.scores import PartScore, is_scaled, points
from olympiad.marshal.tasks.model.task_rules import TaskRules

NOT_ENTERED = "not entered"
"""The verdict of someone who had no seat in that task's round."""
DISQUALIFIED, ABSENT = "disqualified", "absent"
_OPEN = frozenset({Verdict.WAITING, Verdict.LIVE_ONLY, Verdict.FAULT})
_NOT_GRADED = Graded()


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
    live: float | None = None
    """The live score of what counts, while it waits for its final one."""
    parts: tuple[PartScore, ...] = ()
    """Every part of the task, if it has parts. `raw` is then the sum of their points."""
    graded: Graded = _NOT_GRADED
    """The run and the result that the verdict is about."""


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
    if is_alone or any(is_scaled(rules) for rules, _ in tasks):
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


def terms(rules: TaskRules, deadline: float) -> str:
    """All that the examination of a frozen home depends on."""
    return repr((round(deadline, 3), rules.submit, rules.run or rules.output, rules.size))


def mark(
    book: Gradebook, rules: TaskRules, started: StartedRound, home: str, *, is_alone: bool = False
) -> Mark:
    """One entrant's outcome. `is_alone` says whether the task is the only one in its table."""
    if home not in book.rounds[started.name].seats:
        worth = points(rules, None, is_alone=is_alone)
        return Mark(NOT_ENTERED, is_settled=True, points=worth, parts=scores.part_scores(rules, {}))
    task, summary = rules.key, book.summary(rules, home)
    ruled, overruled = book.ruled(task, home), book.overruled(task, home)
    finding = book.findings.get((task, home), {})
    found = Finding(finding["found"]) if finding else Finding.NOTHING
    counts = (picked := book.picked(task, home)) or summary.best
    verdict, graded = counts.counted(rules) if counts else (found, _NOT_GRADED)
    result = graded.result or {}

    verdicts = [verdict] if picked else summary.by_verdict
    is_open = not _OPEN.isdisjoint(verdicts)
    if not (ruled or book.made(task, home)):
        is_examined = finding.get("terms") == terms(rules, started.deadline(home))
        is_open |= found is Finding.LOST or not is_examined
    parts: tuple[PartScore, ...] = ()
    raw = result.get(scores.FINAL)
    if rules.parts:
        raw, parts = _of_parts(book, rules, home, result.get("final_parts", {}))
        is_open &= not all(part.is_overruled for part in parts)
    raw = overruled["score"] if overruled else raw
    holds = {
        "frozen home": counts.is_frozen if counts else found.is_work_not_taken,
        "jury's choice": ruled,
        "overruled": overruled or (parts and any(part.is_overruled for part in parts)),
        "provisional": is_open and not overruled,
    }
    return Mark(
        verdict=str(verdict),
        is_settled=not holds["provisional"],
        hand_in=counts,
        raw=raw,
        points=points(rules, raw, is_alone=is_alone),
        flags=tuple(flag for flag, does in holds.items() if does),
        live=scores.score_in(rules, result, scores.LIVE) if verdict is Verdict.LIVE_ONLY else None,
        parts=parts,
        graded=graded,
    )


def _of_parts(
    book: Gradebook, rules: TaskRules, home: str, given: Mapping[str, float | str]
) -> tuple[float | None, tuple[PartScore, ...]]:
    """The raw score and the parts, in which the jury's own scores replace those `given`."""
    rulings = (book.overruled(rules.key, home, part.name) for part in rules.parts)
    overruled = {entry["part"]: entry["score"] for entry in rulings if entry}
    parts = scores.part_scores(rules, given, overruled)
    return scores.total_of(parts) if given or overruled else None, parts


def _total(marks: Sequence[Mark]) -> float | None:
    given = [each.points for each in marks if each.points is not None]
    return round(sum(given), 2) if len(given) > 1 else next(iter(given), None)


def _place(row: Standing) -> tuple[bool, bool, float]:
    behind = inf if row.total is None else -row.total
    return bool(row.unranked), row.unranked == DISQUALIFIED, behind
