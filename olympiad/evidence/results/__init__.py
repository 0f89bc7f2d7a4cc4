"""The results: a ranked table to post and, apart from it, what is behind each figure."""

from collections.abc import Collection, Sequence

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.config.credentials import Keyring
from olympiad.config.event import About
from olympiad.errors import BadInput, OlympiadError
from olympiad.evidence.anonymous import anonymous_id
from olympiad.evidence.participants import People, participants
from olympiad.evidence.results import pages, sheets
from olympiad.evidence.results.cautions import cautions
from olympiad.evidence.results.files import fetch_files
from olympiad.evidence.results.folders import Folders
from olympiad.evidence.results.table import Results
from olympiad.grading.requests import read_gradebook
from olympiad.marshal.model.gradebook import Gradebook
from olympiad.marshal.model.run import Run
from olympiad.marshal.model.standings import seats_of, standings
from olympiad.marshal.model.task_rules import TaskKey
from olympiad.prose import listed


class NothingToRank(OlympiadError):
    """No round with a graded task has been run."""


async def rank(
    about: About,
    access: Access,
    people: People,
    *,
    rounds: Sequence[str] = (),
    anonymous: Keyring | None = None,
    edited: Collection[TaskKey] = (),
    practice: Collection[str] = (),
) -> Results:
    """The table of those rounds or, if none is named, of all but those for practice.

    `edited` are the tasks that differ between the event folder and the share, and `practice` the
    rounds that the stack file now has for practice.
    """
    book, pushed = await read_gradebook(access)
    state, now = await marshal.clock_of(access)
    clock = state.clock(now)
    runs = _chosen(book, clock.runs, rounds)
    everyone = {each.home: each for each in participants(seats_of(book, runs), people)}
    ids = {home: each.id for home, each in everyone.items()}
    if anonymous:  # Equals are put in the order of their ids, or theirs would give away the seats.
        names = "+".join(run.name for run in runs)
        ids = {home: anonymous_id(anonymous, names, home) for home in ids}
    rows = standings(book, runs, clock.disqualified, order=ids.__getitem__ if anonymous else None)
    results = Results(about, now, book, runs, rows, everyone, ids, bool(anonymous))
    practice = {*practice} - {*rounds}
    results.cautions += cautions(results, clock, pushed=pushed, edited=edited, practice=practice)
    return results


async def write_results(results: Results, access: Access, folders: Folders) -> None:
    """It replaces earlier results in those folders, and no other file."""
    with folders.drafts(results) as (public, jury):
        await fetch_files(access, results, jury)
        sheets.write(results, public, jury)
        pages.write(results, public, jury)


def _chosen(book: Gradebook, every: Sequence[Run], names: Sequence[str]) -> list[Run]:
    """A practice round is ranked only if it is named, or if no other has been run."""
    runs = [run for run in every if book.rounds[run.name].tasks or book.tasks_handed_in(run.name)]
    if {*names} - {run.name for run in runs}:
        graded = listed(run.name for run in runs) or "none"
        raise BadInput(f"--round: those that were run with graded tasks: {graded}")
    if not runs:
        raise NothingToRank("no round with a graded task has been run")
    if names:
        return [run for run in runs if run.name in names]
    return [run for run in runs if not book.rounds[run.name].practice] or runs
