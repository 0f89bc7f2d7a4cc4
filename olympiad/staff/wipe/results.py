"""Keeping the results, which cannot be made once the hall is wiped."""

import asyncio
from functools import partial
from pathlib import Path

from olympiad.cluster.kube import Access
from olympiad.config.stack.event import Event
from olympiad.errors import OlympiadError
from olympiad.staff.collect.participants import People
from olympiad.staff.results import cautions, from_hall
from olympiad.staff.results.folders import Folders
from olympiad.staff.results.from_journal import NothingToRank
from olympiad.staff.results.writing import write_results


def keep_the_results(event: Event, access: Access, people: People, folder: Path) -> bool:
    """Write the results of the rounds that count, and return whether there were any.

    Results that are not final are refused. A round that the stack file now lists as practice does
    not make them provisional here.
    """
    try:
        results = asyncio.run(from_hall.rank(event, access, people))
    except NothingToRank:
        return False
    if all(results.book.rounds[name].practice for name in results.rounds):
        return False
    if reasons := [*results.cautions, *cautions.of_the_seal(results)]:
        raise OlympiadError(f"the results are not final: {reasons[0]}")
    write_results(results, Folders.at(folder), partial(from_hall.add_files, access))
    return True
