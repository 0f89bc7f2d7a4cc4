"""The steward's duty to write the journal."""

import json
import time

from olympiad.marshal import api
from olympiad.marshal.journal_queue import arrived
from olympiad.marshal.model.clock import Order
from olympiad.marshal.model.journal import Entry
from olympiad.marshal.model.kube_objects import CONFIG_MAPS
from olympiad.marshal.model.round_log import replay
from olympiad.marshal.model.state import State
from olympiad.marshal.steward import share
from olympiad.marshal.steward.disk import FULL
from olympiad.marshal.steward.journal_file import Journal
from olympiad.marshal.steward.outages import proposals

_MEND_SECONDS = 5
"""How often the journal is compared with what was written to it."""


class Scribe:
    def __init__(self) -> None:
        self.journal = Journal(share.JOURNAL)
        self._mended = time.monotonic()
        try:
            self.write(None)  # Or an outage that the last steward noted would never end.
        except OSError as error:
            if error.errno not in FULL:  # The clock needs a steward, even on a full share.
                raise

    def past_orders(self) -> list[Order]:
        return [order for order, _ in replay(self.journal.entries)]

    def write(self, state: State | None) -> None:
        if time.monotonic() > self._mended + _MEND_SECONDS:
            self.journal.mend()
            self._mended = time.monotonic()
        self.journal.add_in_order(state.orders if state else ())
        waiting = arrived()
        entries: list[Entry] = [json.loads(item["data"]["entry"]) for item in waiting]
        self.journal.add(sorted(entries, key=lambda entry: entry["at"]))
        if state:
            self.journal.add(proposals(self.journal.entries, entries, state.spec.timed))
        for item in waiting:
            api.call("DELETE", f"{CONFIG_MAPS}/{item['metadata']['name']}")
