"""All that the posted page and the PDF say, as text. Pure.

Both are set from this alone, so they agree, and what is not listed here cannot be posted.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from olympiad.marshal.results.model import wording
from olympiad.marshal.results.model.marks import Mark
from olympiad.marshal.results.model.points import worth
from olympiad.marshal.results.model.table import UNOFFICIAL, Standing
from olympiad.marshal.results.model.wording import figure
from olympiad.marshal.tasks.model.task_rules import TaskRules
from olympiad.prose import counted, local
from olympiad.staff.collect.names import legible
from olympiad.staff.results.columns import NAME, NOTES, PARTS, RAW, SEAT, Columns
from olympiad.staff.results.distribution import Distribution, distribution
from olympiad.staff.results.table import Results, as_text

_FOOTNOTES = {
    "provisional": ("*", "This figure may still change."),
    "overruled": ("†", "The jury gave this score, or that of one of its parts."),
    "jury's choice": ("‡", "The jury chose which hand-in counts."),
    "frozen home": ("§", "This is for the work saved by the deadline, and not for a hand-in."),
}
_COLOURS = {"gold": "#fde68a", "silver": "#dde3ea", "bronze": "#f5cfae"}
_OTHER_AWARDS = "#c9ecd7", "#d3e4fb", "#e6dcf8"
_TIME = "%Y-%m-%d at %H:%M"


@dataclass(frozen=True)
class TaskColumn:
    name: str
    label: str
    """Its name, with its round if another round has a task of that name."""
    notes: list[str]


@dataclass(frozen=True)
class Score:
    figure: str
    signs: str
    """The signs of its footnotes."""
    note: str
    """The points of its parts, its raw score, or why there is none."""


@dataclass(frozen=True)
class Row:
    rank: str
    name: str
    about: list[str]
    """The other columns that say who it is."""
    total: str
    award: str
    """Their medal, or why they have no rank."""
    colour: str
    """That of their medal, if they have one."""
    scores: list[Score]
    is_above_a_cut_off: bool


@dataclass(frozen=True)
class Division:
    title: str
    rows: list[Row]


@dataclass(frozen=True)
class PublicTable:
    event: str
    title: str
    is_final: bool
    as_of: str
    tasks: list[TaskColumn]
    has_total: bool
    """Whether there is a column for the total. With one task, its points are the total."""
    has_awards: bool
    divisions: list[Division]
    footnotes: list[tuple[str, str]]
    rules: str
    cut_offs: list[str]
    scales: list[str]
    distributions: list[Distribution]
    seals: list[str]
    checksum: str
    """It is empty unless this table is sealed."""


def public_table(results: Results, columns: Columns) -> PublicTable:
    table, zone, seal = results.table, results.about.timezone, results.seal
    divisions = [*_divisions(results, columns)]
    rows = [row for each in divisions for row in each.rows]
    signs = {sign for row in rows for score in row.scores for sign in score.signs}
    spreads = (distribution(table, at, results.label(it)) for at, it in enumerate(table.tasks))
    return PublicTable(
        event=as_text(results.about.name),
        title=f"Results of {', '.join(results.rounds)}",
        is_final=not results.cautions,
        as_of=(f"Version {seal.number}, sealed on" if seal else "As of")
        + f" {local(seal.at if seal else results.made, zone, _TIME)} ({zone})",
        tasks=[_column(results, rules, columns) for rules in table.tasks],
        has_total=len(table.tasks) > 1,
        has_awards=any(row.award for row in rows),
        divisions=divisions,
        footnotes=[each for each in _FOOTNOTES.values() if each[0] in signs],
        rules=wording.rules_used(table),
        cut_offs=wording.cut_offs(table),
        scales=[
            *(line for rules in table.tasks for line in wording.task_rules_used(table, rules)),
            *(f"{legible(task)} was annulled, and does not count." for task in results.annulled),
        ],
        distributions=[each for each in spreads if each],
        seals=[
            f"Version {it.number} was sealed on {local(it.at, zone, _TIME)}"
            + (f", and changed {counted(len(it.moves), 'row')}." if it.moves else ".")
            for it in results.versions
        ],
        checksum=seal.sha256 if seal else "",
    )


def _column(results: Results, rules: TaskRules, columns: Columns) -> TaskColumn:
    most = worth(rules, results.table.rulebook.rounding)
    parts = " + ".join(legible(part.name) for part in rules.parts if part.points)
    scale = f"of {figure(most)}" if most else f"{rules.better} is better"
    notes = [f"{rules.round}, {scale}" if len(results.rounds) > 1 else scale]
    notes += [parts] * bool(parts and PARTS in columns)
    has_a_namesake = sum(each.name == rules.name for each in results.tasks) > 1
    name = legible(rules.name)
    return TaskColumn(name, results.label(rules) if has_a_namesake else name, notes)


def _divisions(results: Results, columns: Columns) -> Iterator[Division]:
    rulebook = results.table.rulebook
    others = [medal.name for medal in rulebook.medals if medal.name.lower() not in _COLOURS]
    colours = {name: _OTHER_AWARDS[at % len(_OTHER_AWARDS)] for at, name in enumerate(others)}
    lowest = {(row.division, row.medal): row.home for row in results.rows if row.medal}
    heading = rulebook.divisions[:1].upper() + rulebook.divisions[1:]
    for division, members in groupby(results.rows, lambda row: row.division):
        rows = []
        for row in members:
            name, *about = _identity(results, row, columns)
            why = row.unranked if NOTES in columns or row.unranked == UNOFFICIAL else None
            rows.append(
                Row(
                    rank=str(row.rank or "–"),
                    name=name,
                    about=about,
                    total=results.table.printed(row.total),
                    award=row.medal or why or "",
                    colour=colours.get(medal := row.medal or "") or _COLOURS.get(medal.lower(), ""),
                    scores=[_score(results, row, *each, columns) for each in results.marks(row)],
                    is_above_a_cut_off=lowest.get((division, medal)) == row.home,
                )
            )
        yield Division(heading and (f"{heading}: {division}" if division else "No division"), rows)


def _identity(results: Results, row: Standing, columns: Columns) -> list[str]:
    """The texts that say who an entrant is, the name first.

    If all the chosen columns are empty, their id is used.
    """
    who = results.who(row, columns)
    texts = who.pop(NAME, ""), who.pop(SEAT, ""), *who.values()
    return [str(each) for each in texts if each] or [results.ids[row.home]]


def _score(
    results: Results, row: Standing, rules: TaskRules, mark: Mark, columns: Columns
) -> Score:
    flags = mark.flags if NOTES in columns else {*mark.flags} & {"provisional"}
    signs = "".join(sign for flag, (sign, _) in _FOOTNOTES.items() if flag in flags)
    if mark.raw is None:
        return Score("–", signs, mark.verdict * (NOTES in columns and mark.verdict != row.unranked))
    if mark.parts:
        parts = (figure(part.points) for part in mark.parts if part.most)
        note = " + ".join(parts) * (PARTS in columns and not mark.is_for_the_whole)
    else:
        says_more = any(it.baseline or it.top != it.most for it in results.table.scales[rules.key])
        note = f"raw {mark.raw:.6g}" if says_more and RAW in columns else ""
    return Score(results.shown(rules, mark), signs, note)
