"""The steward's duty to write the journal."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from urllib.error import HTTPError

from olympiad.marshal import kube
from olympiad.marshal.clock.model.clock import ORDERS, Order
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS, Object
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.journal.journal_queue import arrived
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.journal.model.round_log import TIME_KINDS, replay
from olympiad.marshal.messages.model import board
from olympiad.marshal.messages.model.carry_over import current
from olympiad.marshal.recovery.model.outages import proposals
from olympiad.marshal.storage import share
from olympiad.marshal.storage.disk import FULL

_MEND_SECONDS, _MEND_SHARE = 5, 0.02
"""The journal's file is compared with what was written to it this often or, when the file is long,
so rarely that the comparison takes this share of the time."""


class Scribe:
    def __init__(self) -> None:
        self.journal = Journal(share.JOURNAL)
        self._mend_at, self._has_refilled = time.monotonic() + _MEND_SECONDS, False
        try:
            # Write the queued entries first. Otherwise an outage that the last steward queued would
            # never be ended.
            self.write(None)
        except OSError as error:
            if error.errno not in FULL:  # The clock needs a steward, even on a full share.
                raise

    def past_orders(self) -> list[Order]:
        return [order for order, _ in replay(self.journal.of_kinds(*ORDERS))]

    def write(self, state: State | None) -> None:
        if (began := time.monotonic()) > self._mend_at:
            self.journal.mend()
            self._mend_at = began + max(_MEND_SECONDS, (time.monotonic() - began) / _MEND_SHARE)
        self.journal.add_in_order(state.orders if state else ())
        waiting = arrived()
        entries: list[Entry] = [json.loads(item["data"]["entry"]) for item in waiting]
        self.journal.add(sorted(entries, key=lambda entry: entry["at"]))
        if state:
            times = self.journal.of_kinds(*TIME_KINDS)
            self.journal.add(proposals(times, entries, state.spec.timed))
        for item in waiting:
            kube.call("DELETE", f"{CONFIG_MAPS}/{item['metadata']['name']}")

    def keep_messages(self, state: State, on_the_board: Mapping[str, Object]) -> None:
        """Journal the board's messages, and take down those that the last reset has outdated.

        A new cluster's board is filled from the journal.
        """
        if not self._has_refilled:
            for entry in current(state, self.journal.of_kinds(*board.KINDS)):
                if entry["id"] not in on_the_board:
                    with suppress(HTTPError):
                        kube.call("POST", CONFIG_MAPS, board.config_map(entry))
            self._has_refilled = True
        messages = sorted(board.messages_in(on_the_board.values()), key=lambda entry: entry["at"])
        self.journal.add(messages)
        kept = {each["id"] for each in current(state, messages)}
        for each in (each for each in messages if each["id"] not in kept):
            with suppress(HTTPError):
                kube.call("DELETE", f"{CONFIG_MAPS}/{each['id']}")
