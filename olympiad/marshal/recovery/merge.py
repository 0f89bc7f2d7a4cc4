"""Joining the second copy's journal with what has happened since the share was lost."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.error import HTTPError

from olympiad.marshal.clock.model.blackout import with_blackout
from olympiad.marshal.clock.model.clock import ORDERS
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.journal.model.round_log import replay
from olympiad.marshal.storage import share


def merge_journal_and_record(copy: Path, made: float) -> tuple[Journal, int]:
    """Return the copied journal with all that has happened since, and the number of orders left
    out.

    A cluster that outlived the share has the right clock, and keeps it. A cluster that was built
    anew gets the copy's clock, paused as of when the copy was `made`. Orders that were given to the
    new cluster before the restore are left out.
    """
    journal = Journal(copy)
    copied = tuple(order for order, _ in replay(journal.entries))

    def true_clock(state: State, now: float) -> State:
        known = {order["id"] for order in state.orders} >= {order["id"] for order in copied}
        return state if known else replace(state, orders=with_blackout(copied, made, now))

    with suppress(HTTPError):  # The record nearly always exists already.
        record.create([])
    before, orders = record.fetch()[0].orders, record.change(true_clock).orders
    journal.add(orders)
    journal.add(entry for entry in Journal(share.JOURNAL).entries if entry["kind"] not in ORDERS)
    return journal, len({each["id"] for each in before} - {each["id"] for each in orders})
