"""The standings: each entrant's marks as the gradebook has them, and the table of those. Pure."""

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.grading.model import scores
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.jury_entries import Finding
from olympiad.marshal.grading.model.scores import PartScore
from olympiad.marshal.marking.model.hand_marks import TO_MARK, by_hand
from olympiad.marshal.results.model.marks import NOT_ENTERED, NOT_GRADED, Mark
from olympiad.marshal.results.model.rulebook import UNRECORDED, Rulebook
from olympiad.marshal.results.model.table import Entrant, Table, tabulate
from olympiad.marshal.tasks.model.task_rules import TaskRules

_OPEN = frozenset({Verdict.WAITING, Verdict.LIVE_ONLY, Verdict.FAULT})


def table_of(
    book: Gradebook,
    rounds: Sequence[StartedRound],
    disqualified: Container[str] = (),
    order: Callable[[str], str] | None = None,
    rulebook: Rulebook | None = None,
) -> Table:
    """The table of some rounds, by the rules on record unless `rulebook` has others."""
    tasks = [(rules, started) for started in rounds for rules in book.ranked_tasks(started.name)]
    entrants = (
        Entrant(seat, home, [mark(book, *each, home) for each in tasks], home in disqualified)
        for home, seat in seats_of(book, rounds).items()
    )
    rulebook = rulebook or rulebook_of(book, [each.name for each in rounds])
    return tabulate([rules for rules, _ in tasks], entrants, rulebook, order)


def table_as_it_counts(
    book: Gradebook, started: StartedRound, every: Iterable[StartedRound], out: Container[str]
) -> Table:
    """One round's table, with the points that it adds to the total of `every` round.

    Those follow the rulebook of the last round. `out` are the disqualified.
    """
    total = [each.name for each in rounds_in_the_total(book, every)]
    rulebook = rulebook_of(book, total if started.name in total else [started.name])
    return table_of(book, [started], out, rulebook=rulebook)


def graded_rounds(book: Gradebook, started: Iterable[StartedRound]) -> list[StartedRound]:
    """The started rounds that had a graded task, even one that has been annulled."""
    return [it for it in started if book.rounds[it.name].tasks or book.tasks_handed_in(it.name)]


def rounds_in_the_total(book: Gradebook, started: Iterable[StartedRound]) -> list[StartedRound]:
    """The graded rounds that are not for practice or, while there are no others, those that are."""
    graded = graded_rounds(book, started)
    return [each for each in graded if not book.rounds[each.name].practice] or graded


def rulebook_of(book: Gradebook, rounds: Sequence[str]) -> Rulebook:
    """The rulebook of the last of these rounds.

    Each entrant keeps the category that they had in their own last round.
    """
    return reduce(
        lambda earlier, later: later.following(earlier),
        filter(None, (book.rounds[name].rulebook for name in rounds)),
        UNRECORDED,
    )


def rounds_with_other_rules(book: Gradebook, rounds: Sequence[str], given: Rulebook) -> list[str]:
    """The rounds whose records must change for their table to follow that rulebook.

    A round of an earlier release agrees with the defaults, and keeps its own rounding under them.
    Whether the best live score was shown has no bearing on a table.
    """
    used, records = rulebook_of(book, rounds), {name: book.rounds[name] for name in rounds}
    entrants = {home for each in records.values() for home in each.seats}
    alike = replace(used, rounds_floats=False, shows_best_live=given.shows_best_live)
    if given.following(used).among(entrants) == alike:
        return []
    return [name for name, each in records.items() if each.rulebook_after(given) != each.rulebook]


def marks_in(
    book: Gradebook, rules: TaskRules, started: StartedRound, disqualified: Container[str]
) -> dict[str, Mark]:
    """Everyone's mark in one task, by home, with the points that the round's table gives it."""
    entrants = (
        Entrant(seat, home, [mark(book, rules, started, home)], home in disqualified)
        for home, seat in book.rounds[started.name].seats.items()
    )
    table = tabulate([rules], entrants, rulebook_of(book, [started.name]))
    marks = {row.home: row.marks[0] for row in table.rows}
    return marks if table.is_scaled else {h: replace(it, points=None) for h, it in marks.items()}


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


def mark(book: Gradebook, rules: TaskRules, started: StartedRound, home: str) -> Mark:
    """One entrant's outcome, without its points. Those may depend on how the others did."""
    if home not in book.rounds[started.name].seats:
        return Mark(NOT_ENTERED, parts=scores.part_scores(rules, {}))
    task, summary = rules.key, book.summary(rules, home)
    ruled, overruled = book.ruled(task, home), book.overruled(task, home)
    finding, counts = book.findings.get((task, home), {}), summary.counts
    found = Finding(finding["found"]) if finding else Finding.NOTHING
    verdict: str
    verdict, graded = counts.counted(rules) if counts else (found, NOT_GRADED)

    waiting = (each for it in _OPEN for each in summary.by_verdict.get(it, ()))
    is_open = any(not summary.is_decided or each in summary.finalists for each in waiting)
    if not (ruled or book.made(task, home)):
        is_examined = finding.get("terms") == terms(rules, started.deadline(home))
        is_open |= found is Finding.LOST or not is_examined
    if rules.is_marked_by_hand and (marked := by_hand(book, rules, home)):
        (verdict, graded), is_open = marked, marked[0] == TO_MARK
    result = graded.result or {}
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
        flags=tuple(flag for flag, does in holds.items() if does),
        live=scores.score_in(rules, result, scores.LIVE) if verdict is Verdict.LIVE_ONLY else None,
        parts=parts,
        is_for_the_whole=bool(parts and overruled),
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
