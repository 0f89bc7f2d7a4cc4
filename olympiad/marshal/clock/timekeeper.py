"""The steward's duties to the clock: deadlines, and noting who is down."""

import time
from collections.abc import Sequence
from itertools import chain
from math import inf

from olympiad.marshal import kube
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.kube_objects import SEAT_PODS
from olympiad.marshal.hall.model.seat_pods import is_spent
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.history.model.snapshot import GRACE_SECONDS
from olympiad.marshal.journal.journal_queue import submit_stored
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.recovery.model.outages import Outages
from olympiad.marshal.recovery.model.stints import Stints

SHARE_SILENCE_SECONDS = 30
"""A share that takes no write for this long is down."""
_STALL_SECONDS = 10


class Timekeeper:
    def __init__(self, view: View, journal: Sequence[Entry], watched_until: float = inf) -> None:
        self._view, self._outages = view, Outages(journal, watched_until)
        self._stints = Stints(journal)
        self._noted: set[str] = set()
        self._looked = self.share_answered = time.time()

    def watch_for_outages(self) -> None:
        view, now = self._view, time.time()
        # This process was stalled, so the share's silence meanwhile is no outage.
        if now > self._looked + _STALL_SECONDS:
            self.share_answered = now
        self._looked, answered = now, self.share_answered
        is_silent = now > answered + SHARE_SILENCE_SECONDS
        for entry in chain(
            self._outages.of_the_share(answered if is_silent else None, now),
            self._outages.news(view.state, view.seat_pods, view.own_pods.values(), now),
            self._stints.news(view.state.spec, view.seat_pods),
        ):
            if entry["id"] not in self._noted:
                self._noted.add(entry["id"])
                submit_stored(**entry)

    def keep_time(self) -> None:
        """Record a scheduled start that is due, and replace the pods of seats whose time is over.

        A seat stops itself at its deadline or suspension, but a contestant could prevent that.
        """
        state, now = self._view.state, time.time()
        if state.recorded.due(now):
            record.give(lambda *_: None)
        clock = state.clock(now)
        for seat, place in state.spec.timed.items():
            pod = self._view.seat_pods.get(f"{seat}-0", {})
            spent = pod and is_spent(pod, clock, place.home, now - GRACE_SECONDS)
            if spent and "deletionTimestamp" not in pod["metadata"]:
                kube.delete_pod(SEAT_PODS, pod["metadata"], grace=1)
