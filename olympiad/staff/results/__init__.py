"""The results: a ranked table to post and, apart from it, what is behind each figure."""

from collections.abc import Collection, Sequence

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack.event import About
from olympiad.errors import BadInput, OlympiadError
from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.requests import CompleteRecords
from olympiad.marshal.grading.model.standings import seats_of, standings
from olympiad.marshal.journal.model import journal
from olympiad.marshal.journal.model.requests import ReadJournal
from olympiad.marshal.tasks.model.task_rules import TaskKey
from olympiad.prose import listed
from olympiad.staff.collect.anonymous import anonymous_id
from olympiad.staff.collect.participants import People, participants
from olympiad.staff.results import pages, sheets
from olympiad.staff.results.cautions import cautions
from olympiad.staff.results.files import fetch_files
from olympiad.staff.results.folders import Folders
from olympiad.staff.results.table import Results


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
    pushed = await marshal.ask(access, CompleteRecords())
    book = Gradebook((await marshal.download(access, ReadJournal(), journal.examine)).entries)
    state, now = await marshal.clock_of(access)
    clock = state.clock(now)
    chosen = _chosen(book, clock.started_rounds, rounds)
    everyone = {each.home: each for each in participants(seats_of(book, chosen), people)}
    ids = {home: each.id for home, each in everyone.items()}
    if anonymous:  # Equals are listed by id, since the order of the seats would say who is who.
        names = "+".join(each.name for each in chosen)
        ids = {home: anonymous_id(anonymous, names, home) for home in ids}
    rows = standings(book, chosen, clock.disqualified, order=ids.__getitem__ if anonymous else None)
    results = Results(about, now, book, chosen, rows, everyone, ids, bool(anonymous))
    practice = {*practice} - {*rounds}
    results.cautions += cautions(results, clock, pushed=pushed, edited=edited, practice=practice)
    return results


async def write_results(results: Results, access: Access, folders: Folders) -> None:
    """Write the results. They replace earlier results in those folders, and no other file."""
    with folders.drafts(results) as (public, jury):
        await fetch_files(access, results, jury)
        sheets.write(results, public, jury)
        pages.write(results, public, jury)


def _chosen(
    book: Gradebook, every: Sequence[StartedRound], names: Sequence[str]
) -> list[StartedRound]:
    """A practice round is ranked only if it is named, or if no other has been run."""
    graded = [it for it in every if book.rounds[it.name].tasks or book.tasks_handed_in(it.name)]
    if {*names} - {each.name for each in graded}:
        known = listed(each.name for each in graded) or "none"
        raise BadInput(f"--round: those that were run with graded tasks: {known}")
    if not graded:
        raise NothingToRank("no round with a graded task has been run")
    if names:
        return [each for each in graded if each.name in names]
    return [each for each in graded if not book.rounds[each.name].practice] or graded
