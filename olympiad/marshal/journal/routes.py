"""Sending the journal's file to the staff."""

import json
import re
import time
from typing import BinaryIO

from olympiad.marshal.hall import record
from olympiad.marshal.journal.journal_queue import arrived
from olympiad.marshal.journal.model.requests import ReadJournal
from olympiad.marshal.storage import share

_PATIENCE_SECONDS, _CHUNK = 10, 2**20
_ID = re.compile(rb'"id": ("[^"]*")')


def read_journal(_: ReadJournal, out: BinaryIO) -> None:
    """Send the file, and then what is appended to it, until nothing more is on its way there.

    Parsing a large contest's journal would take seconds, so orders are recognised by their ids.
    """
    unwritten = {json.dumps(order["id"]).encode() for order in record.fetch()[0].orders}
    deadline, sent = time.monotonic() + _PATIENCE_SECONDS, 0
    while True:
        is_waiting, last = bool(arrived()), b"\n"
        with share.JOURNAL.open("rb") as file:
            file.seek(sent)
            while lines := file.readlines(_CHUNK):
                out.write(last := b"".join(lines))
                unwritten.difference_update(_ID.findall(last) if unwritten else ())
            sent = file.tell()
        # A last line without its end may be being written. If no more comes, it is torn.
        is_whole = not is_waiting and not unwritten and last.endswith(b"\n")
        if is_whole or time.monotonic() > deadline:
            return
        time.sleep(0.25)


ROUTES = [ReadJournal.handled_by(read_journal)]
