"""The table: everyone's points, total, rank and medal, from their raw scores and the rules. Pure.

Every table comes from `tabulate`, whether its scores are the hall's, a collection's or a sheet's.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from math import inf
from typing import NamedTuple

from olympiad.marshal.results.model.marks import NOT_ENTERED, Mark, scales_in_use, with_points
from olympiad.marshal.results.model.points import Scale, is_scaled
from olympiad.marshal.results.model.rounding import Rounding
from olympiad.marshal.results.model.rulebook import Medal, Rulebook
from olympiad.marshal.tasks.model.task_rules import TaskKey, TaskRules

DISQUALIFIED, ABSENT, UNOFFICIAL = "disqualified", "absent", "unofficial"
_LISTED_LAST = {ABSENT: 1, DISQUALIFIED: 2}


class Entrant(NamedTuple):
    seat: str
    home: str
    """Their home's name, which is unique and is their key in the rulebook's `categories`."""
    marks: Sequence[Mark]
    """Their mark in each task, in the order of the tasks. Any points in these are ignored."""
    is_disqualified: bool = False


@dataclass
class Standing:
    """One row of a table."""

    seat: str
    """The seat that they had in the latest of these rounds that they entered."""
    home: str
    marks: list[Mark]
    """In the order of the tasks."""
    total: float | None
    unranked: str | None
    """Why they have no rank: they are `disqualified` or `unofficial`, or were `absent`."""
    division: str = ""
    tie_breaks: tuple[float, ...] = ()
    """Their points in each of the table's `tie_breaks`."""
    rank: int | None = None
    """Within their division."""
    medal: str | None = None


class CutOff(NamedTuple):
    """Where one medal ended in one division."""

    division: str
    medal: Medal
    ranked: int
    """How many people have a rank in that division."""
    places: int
    """How many people the rules give this medal or a better one, before ties."""
    taken_in: int
    """How many people got this medal or a better one. A tie can make it more than `places`."""
    awarded: int
    """How many got this very medal."""
    lowest: float | None
    """The lowest total that got it."""


@dataclass(frozen=True)
class Table:
    rulebook: Rulebook
    tasks: Sequence[TaskRules]
    scales: Mapping[TaskKey, tuple[Scale, ...]]
    """The scales that were used: one for each part, one for a task with no parts, or none."""
    tie_breaks: Sequence[str]
    """Those of the rulebook that are in this table."""
    rows: list[Standing]
    """Division by division, the best first. The absent and the disqualified end each division."""
    cut_offs: Sequence[CutOff]

    @property
    def is_scaled(self) -> bool:
        return any(self.scales.values())

    def printed(self, points: float | None) -> str:
        """Points or a total, with all the rulebook's decimals. With no scale, they are in full."""
        if points is None:
            return ""
        return self.rulebook.rounding.printed(points) if self.is_scaled else f"{points:.15g}"


def tabulate(
    tasks: Sequence[TaskRules],
    entrants: Iterable[Entrant],
    rulebook: Rulebook,
    order: Callable[[str], str] | None = None,
) -> Table:
    """Work out the table: everyone's points, total, rank and medal.

    Entrants who tie are listed by seat or, if `order` is given, by what it returns for their home.
    """
    everyone = [(each, _why_unranked(each, rulebook)) for each in entrants]
    rounding, is_alone = rulebook.rounding, len(tasks) == 1
    scales = {
        rules.key: scales_in_use(rules, (it.marks[at] for it, unranked in everyone if not unranked))
        for at, rules in enumerate(tasks)
    }
    tie_breaks = {name: at for name in rulebook.tie_break if (at := columns_of(name, tasks))}
    rows = []
    for each, unranked in everyone:
        marks = [
            with_points(mark, rules, scales[rules.key], rounding, is_alone=is_alone)
            for rules, mark in zip(tasks, each.marks, strict=True)
        ]
        breaks = (_sum([marks[at] for at in it], rounding) or 0.0 for it in tie_breaks.values())
        total, division = _sum(marks, rounding), rulebook.category(each.home).division
        rows.append(Standing(each.seat, each.home, marks, total, unranked, division, (*breaks,)))
    rows.sort(key=lambda it: (_place(it), order(it.home) if order else it.seat.zfill(99), it.home))
    cut_offs: list[CutOff] = []
    if is_alone or any(map(is_scaled, tasks)):
        for division, members in groupby(rows, lambda row: row.division):
            _rank(ranked := [row for row in members if not row.unranked])
            cut_offs += _award(ranked, rulebook.medals, division) if ranked else ()
    return Table(rulebook, tasks, scales, [*tie_breaks], rows, cut_offs)


def columns_of(name: str, tasks: Sequence[TaskRules]) -> list[int]:
    """The places among `tasks` of those that `<round>` or `<round>/<task>` names."""
    return [at for at, rules in enumerate(tasks) if name in (rules.round, "/".join(rules.key))]


def _why_unranked(entrant: Entrant, rulebook: Rulebook) -> str | None:
    if entrant.is_disqualified:
        return DISQUALIFIED
    if all(it.verdict in (ABSENT, NOT_ENTERED) and it.raw is None for it in entrant.marks):
        return ABSENT
    return None if rulebook.category(entrant.home).is_official else UNOFFICIAL


def _sum(marks: Sequence[Mark], rounding: Rounding) -> float | None:
    given = [each.points for each in marks if each.points is not None]
    return rounding.sum(given) if len(given) > 1 else next(iter(given), None)


def _merit(row: Standing) -> tuple[float, ...]:
    return -inf if row.total is None else row.total, *row.tie_breaks


def _place(row: Standing) -> tuple[object, ...]:
    """A row's sort key. Numeric divisions sort as numbers, so year 9 comes before year 10."""
    division = row.division.zfill(99) if row.division.isdecimal() else row.division.casefold()
    behind = [-each for each in _merit(row)]
    last = _LISTED_LAST.get(row.unranked or "", 0)
    return not division, division, row.division, last, behind, bool(row.unranked)


def _rank(ranked: Sequence[Standing]) -> None:
    """Give the sorted rows their ranks. Those who tie share one, as in 1, 2, 2, 4."""
    first: dict[tuple[float, ...], int] = {}
    for place, row in enumerate(ranked, 1):
        row.rank = first.setdefault(_merit(row), place)


def _award(ranked: Sequence[Standing], medals: Sequence[Medal], division: str) -> Iterator[CutOff]:
    """Give out a division's medals by rank, and yield where each one ended.

    Everyone who ties at a cut-off gets the better medal.
    """
    for medal in medals:
        places = medal.places(len(ranked))
        within = [row for row in ranked if row.rank and row.rank <= places]
        for row in (new := [row for row in within if not row.medal]):
            row.medal = medal.name
        lowest = new[-1].total if new else None
        yield CutOff(division, medal, len(ranked), places, len(within), len(new), lowest)
