"""The results: a ranked table, and behind each figure the hand-in and the run that gave it."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.config.credentials import Keyring
from olympiad.config.plan import Plan
from olympiad.errors import BadInput, OlympiadError
from olympiad.evidence.anonymous import anonymous_id, key_file, write_key
from olympiad.evidence.results import pages, sheets
from olympiad.evidence.results.files import fetch_files
from olympiad.evidence.results.table import BEHIND, Results
from olympiad.grading.requests import read_gradebook
from olympiad.marshal.model.standings import standings
from olympiad.prose import in_order, listed

CSV, XLSX = "results.csv", "results.xlsx"


async def write_results(
    plan: Plan, access: Access, folder: Path, round: str | None, anonymous: Keyring | None
) -> Results:
    """It replaces earlier results in that folder, and no other file."""
    ours = [folder / name for name in (BEHIND, pages.INDEX, XLSX, CSV)]
    if not (folder / CSV).exists() and (foreign := [each for each in ours if each.exists()]):
        raise BadInput(f"{foreign[0]} is not from earlier results; choose another folder")
    results = await _ranked(plan, access, round, anonymous)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=".part-", dir=folder) as scratch:
            await fetch_files(access, results, draft := Path(scratch))
            sheets.write(results, draft / CSV, draft / XLSX)
            pages.write(results, draft)
            shutil.rmtree(folder / BEHIND, ignore_errors=True)
            for each in reversed(ours):
                (draft / each.name).replace(each)
        if anonymous:
            write_key(key_file(folder), {results.ids[id]: s for id, s in results.seats.items()})
    except OSError as error:
        raise BadInput(f"cannot write to {folder}: {error.strerror}") from None
    return results


async def _ranked(
    plan: Plan, access: Access, round: str | None, anonymous: Keyring | None
) -> Results:
    state, now = await marshal.clock_of(access)
    book, every = await read_gradebook(access)
    runs = {r.name: r for r in state.clock(now).runs if any(t.round == r.name for t in every)}
    if round and round not in runs:
        raise BadInput(f"--round: those that were run with graded tasks: {listed(runs) or 'none'}")
    if not runs:
        raise OlympiadError("no round with a graded task has been run")
    practice = {each.name for each in plan.event.rounds if each.practice}
    rounds = [round] if round else [name for name in runs if name not in practice] or [*runs]
    tasks = [rules for name in rounds for rules in every if rules.round == name]

    seats = {seat.id: seat for seat in plan.seats if seat.spec.timed}
    ids = {id: id for id in in_order(seats)}
    if anonymous:  # In their own order, or that of equals would give their seats away.
        ids = {id: anonymous_id(anonymous, "+".join(rounds), seats[id]) for id in seats}
        ids = dict(sorted(ids.items(), key=lambda pair: pair[1]))
    rows = standings(book, tasks, {id: seats[id].home for id in ids}, state.planned.disqualified)
    results = Results(plan.event.about, now, book, tasks, rows, seats, ids, bool(anonymous))
    results.cautions += (f"{name} is still running" for name in rounds if now < runs[name].last)
    if unsettled := [ids[row.seat] for row in rows if not all(m.is_settled for m in row.marks)]:
        results.cautions.append(f"not all is graded for {listed(unsettled)}; see `olympiad grade`")
    return results
