"""The gate's entries for the journal, sent from a thread so that no request waits for them."""

import time
from collections import deque

from olympiad.marshal import kube
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.web.tally import Tally

_MOST_IN_MEMORY = 10_000


class Outbox:
    def __init__(self) -> None:
        self.tally = Tally()
        """It merges the entries that anyone in the hall can cause at will."""
        self._new: deque[tuple[str, str]] = deque(maxlen=_MOST_IN_MEMORY)
        kube.keep_doing(self._send, pause=0.05)

    def add(self, kind: str, **fields: object) -> None:
        self._new.append(journal_queue.compose(kind, fields))

    def _send(self) -> None:
        """Send the new entries.

        All go to the disk before any waits for the API server. What neither takes stays here.
        """
        for entry in self.tally.due(time.time()):
            self.add(**entry)
        batch = dict(self._new.popleft() for _ in range(len(self._new)))
        only_here = {
            name: text for name, text in batch.items() if not journal_queue.keep(name, text)
        }
        try:
            for name, text in batch.items():
                journal_queue.send(name, text)
                only_here.pop(name, None)
        finally:
            self._new.extend(only_here.items())
