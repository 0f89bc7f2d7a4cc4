"""The results of a sheet of raw scores. It needs no cluster."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from olympiad.config.people.score_sheet import Scored, ScoreSheet, read_score_sheet
from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.without_a_hall import Contest
from olympiad.config.tasks.scoring_rules import read_scoring_rules
from olympiad.errors import BadInput, InvalidRoster
from olympiad.marshal.results.model.points import is_scaled
from olympiad.marshal.results.model.table import (
    DISQUALIFIED,
    UNOFFICIAL,
    Entrant,
    columns_of,
    tabulate,
)
from olympiad.marshal.tasks.model.task_rules import TaskRules
from olympiad.prose import listed
from olympiad.staff.collect.anonymous import headings_of
from olympiad.staff.results import cautions, sheet_scores
from olympiad.staff.results.collected import Collected
from olympiad.staff.results.naming import naming
from olympiad.staff.results.sheet_entrants import Entrants
from olympiad.staff.results.table import Heading, Results

_NO_TASKS = (
    "has no tasks/<round>/<task>/task.yaml. Raw scores need one for each task, with at least the "
    "scores that are worth no points and all of them, like `baseline: 0` and `target: 100`"
)


@dataclass(frozen=True)
class SheetFile:
    path: Path
    encoding: str = "utf-8"
    sheet: str | None = None


def rank(
    file: SheetFile,
    contest: Contest,
    collected: Collected | None = None,
    *,
    rounds: Sequence[str] = (),
    anonymous: Keyring | None = None,
) -> Results:
    """The table of those rounds or, if none is named, of all in the sheet but those for practice.

    The entrants are those of the collections, or else the roster's, or else the sheet's own.
    """
    settings = contest.settings
    if not (every := read_scoring_rules(contest.folder, [it.name for it in settings.rounds])):
        raise BadInput(f"{contest.folder.absolute()} {_NO_TASKS}")
    for name in (it for it in settings.results.tie_break if not columns_of(it, every)):
        raise BadInput(f"results.tieBreak: {name} is no round, and no task like day-1/spirals")
    if unknown := {*rounds} - {rules.round for rules in every}:
        raise BadInput(f"--round: tasks/ has no task of {listed(sorted(unknown))}")
    entrants = Entrants.of(contest, collected)
    sheet = read_score_sheet(
        file.path,
        every,
        entrants.known,
        seats=entrants.seats,
        practice={it.round for it in every} - {*rounds} if rounds else contest.practice,
        chosen=contest.roster_columns,
        encoding=file.encoding,
        sheet=file.sheet,
    )
    tasks = _chosen(file.path, sheet, every, rounds, contest)
    names, rows = [*dict.fromkeys(it.round for it in tasks)], {r.who.key: r for r in sheet.rows}
    if mistakes := [*entrants.mistakes(sheet), *sheet_scores.mistakes(sheet, tasks)]:
        raise InvalidRoster(file.path, mistakes)
    people, rulebook = entrants.people(sheet), entrants.rulebook(sheet, file.path)
    scored = (
        Entrant(
            one.seat or one.id,
            home,
            [sheet_scores.mark(rules, rows.get(home)) for rules in tasks],
            home in entrants.disqualified or sheet_scores.status(rows.get(home)) == DISQUALIFIED,
        )
        for home, one in people.items()
    )
    ids, order = naming(people, names, anonymous)
    table = tabulate(tasks, scored, rulebook, order)
    about = Heading(entrants.event or contest.folder.resolve().name, settings.about.timezone)
    results = Results(about, time.time(), names, table, people, ids, bool(anonymous))
    results.choose_columns(settings.results.columns, settings.seats.roster_columns.details)
    results.cautions += cautions.of_the_table(results)
    results.remarks += (*sheet.remarks, *entrants.doubts(sheet))
    used = *headings_of(people.values()), rulebook.divisions
    results.remarks += sheet_scores.doubts(sheet, tasks, used)
    guests = (home for home, row in rows.items() if UNOFFICIAL in sheet_scores.statuses(row))
    if ranked := [ids[home] for home in guests if rulebook.category(home).is_official]:
        results.remarks.append(
            f"The sheet calls {listed(ranked)} unofficial, but they are ranked, since "
            "results.unofficial names no group of theirs."
        )
    if absent := [f"{it.id} {it.name or ''}".strip() for h, it in people.items() if h not in rows]:
        results.remarks.append(f"The sheet has no row for {listed(absent)}, so they are absent.")
    left = {it.round: None for it in every if it.round not in {*names, *contest.practice}}
    if left and not rounds:
        results.remarks.append(f"The sheet has no column of {listed(left)}, which is left out.")
    return results


def _chosen(
    path: Path,
    sheet: ScoreSheet,
    every: Sequence[TaskRules],
    rounds: Sequence[str],
    contest: Contest,
) -> list[TaskRules]:
    """The tasks to rank. A round is ranked whole, so each of its tasks and parts needs a column."""
    filled = {each.round for each in sheet.columns}
    chosen = {*rounds} or filled - contest.practice or filled
    tasks, lacking = [], list[Scored]()
    for rules in (each for each in every if each.round in chosen):
        given = {each.part for each in sheet.columns if each[:2] == rules.key}
        if given or is_scaled(rules) or rules.is_ranked:
            tasks.append(rules)
            needed = [it.name for it in rules.parts if it.points] if given - {None} else [None]
            lacking += (Scored(*rules.key, part) for part in needed if part not in given)
    if lacking:
        unread = f" These columns name no task: {listed(sheet.unread)}." * bool(sheet.unread)
        raise BadInput(
            f"{path} has no column for {listed(lacking, 20)}. Add one, even if it is empty.{unread}"
        )
    return tasks
