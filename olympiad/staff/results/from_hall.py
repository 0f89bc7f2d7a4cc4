"""The results as the hall has them now, and sealing them there."""

import asyncio
from collections.abc import Collection, Sequence
from pathlib import Path

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack.event import Event
from olympiad.errors import OlympiadError
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.requests import CompleteRecords
from olympiad.marshal.grading.model.standings import rounds_with_other_rules
from olympiad.marshal.journal.model import journal
from olympiad.marshal.journal.model.requests import ReadJournal
from olympiad.marshal.results.model.requests import AdoptRulebook, SealResults
from olympiad.marshal.results.model.rulebook import Rulebook
from olympiad.marshal.tasks.model.task_rules import TaskKey
from olympiad.staff.collect.participants import People
from olympiad.staff.results import cautions
from olympiad.staff.results.files import fetch_files
from olympiad.staff.results.from_journal import Record
from olympiad.staff.results.table import Heading, Results


async def rank(
    event: Event,
    access: Access,
    people: People,
    *,
    rounds: Sequence[str] = (),
    anonymous: Keyring | None = None,
    edited: Collection[TaskKey] = (),
    practice: Collection[str] = (),
    rulebook: Rulebook | None = None,
) -> Results:
    """The table of those rounds or, if none is named, of all but those for practice.

    The last three arguments are what the event folder now says, and change no figure: the tasks
    that differ from the share's, the practice rounds, and the rules.
    """
    pushed = await marshal.ask(access, CompleteRecords())
    book = Gradebook((await marshal.download(access, ReadJournal(), journal.examine)).entries)
    state, now = await marshal.clock_of(access)
    record = Record(book, state.clock(now), now)
    about, chosen = Heading(event.about.name, event.about.timezone), record.chosen(rounds)
    results = record.results(about, chosen, people, anonymous)
    results.choose_columns(event.results.columns, event.seats.roster_columns.details)
    results.cautions += cautions.of_rounds(results, record.clock)
    results.cautions += cautions.of_the_folder(results, pushed, edited, {*practice} - {*rounds})
    results.cautions += cautions.of_the_table(results)
    if rulebook and rounds_with_other_rules(book, results.rounds, rulebook):
        is_over = all(each.last <= now for each in chosen)
        results.cautions.append(cautions.OTHER_RULES if is_over else cautions.UNDEPLOYED_RULES)
    return results


def add_files(access: Access, results: Results, jury: Path) -> None:
    asyncio.run(fetch_files(access, results, jury))


async def adopt(access: Access, results: Results, rulebook: Rulebook, reason: str) -> list[str]:
    """Put these rules on record for the results' rounds. Returns the rounds that had others."""
    request = AdoptRulebook(rounds=results.rounds, rulebook=rulebook, **marshal.signed(reason))
    return await marshal.ask(access, request)


async def seal(access: Access, results: Results, reason: str) -> int:
    """Record the table's checksum in the journal, and return the number of its version."""
    if results.cautions:
        listing = "".join(f"\n  {each}" for each in results.cautions)
        raise OlympiadError(f"nothing was sealed, since the table is not final:{listing}")
    request = SealResults(rounds=results.rounds, sha256=results.checksum, **marshal.signed(reason))
    return await marshal.ask(access, request)
