"""Keeping the results, which cannot be made once the hall is wiped."""

from pathlib import Path

from olympiad.cluster.kube import Access
from olympiad.config.stack.event import Event
from olympiad.errors import OlympiadError
from olympiad.staff.collect.participants import People
from olympiad.staff.results import NothingToRank, rank, write_results
from olympiad.staff.results.folders import Folders


async def keep_the_results(event: Event, access: Access, people: People, folder: Path) -> bool:
    """Write the results of the rounds that count, and return whether there were any.

    Results that are not final are refused. A round that the stack file now lists as practice does
    not make them provisional here.
    """
    try:
        results = await rank(event.about, access, people)
    except NothingToRank:
        return False
    if all(results.book.rounds[name].practice for name in results.rounds):
        return False
    if results.cautions:
        raise OlympiadError(f"the results are not final: {results.cautions[0]}")
    await write_results(results, access, Folders.at(folder))
    return True
