"""Telling a blackout, when the whole hall was down, from the absence of one of its parts.

The hall is up while the steward runs, or while any gate hears from a seat. Each of those is a
witness: it remembers when it last saw that, and renews one Lease. A witness that finds both its
memory and the Lease out of date is in doubt. The API server may merely have been away, so it gives
the others time to renew the Lease, and only if none does it records a blackout.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from math import inf
from urllib.error import HTTPError

from olympiad.marshal import kube
from olympiad.marshal.clock.model.blackout import GAP_SECONDS, after_blackout
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.kube_objects import Object
from olympiad.marshal.journal.journal_queue import SCRATCH
from olympiad.marshal.recovery.model.marks import marks_on

LEASES, HEARTBEAT = "/apis/coordination.k8s.io/v1/namespaces/olympiad-system/leases", "heartbeat"
BEAT_SECONDS = 2.0
DOUBT_SECONDS = 15.0
"""Long enough for another witness's request to time out, and for its next to arrive."""
_LAST_SEEN = "olympiad/last-seen"
"""The Lease's annotation for the last time that a witness saw the hall up but could not renew the
Lease.
"""


class Witness:
    def __init__(self, sees_life: Callable[[], bool] = lambda: True) -> None:
        self._sees_life, self._is_new = sees_life, True
        self._file, self._seen = SCRATCH / "last-seen", 0.0
        with suppress(FileNotFoundError):
            self._seen = self._file.stat().st_mtime
        self._doubt: tuple[float, float] | None = None
        """While this witness is in doubt: the Lease's stale renewal time, and when the
        doubt began.
        """

    def start(self, patience: float = inf) -> None:
        """Start watching, and return once the clock can be trusted.

        If the API server does not answer, return after `patience` seconds anyway.
        """
        kube.keep_doing(self.remember, BEAT_SECONDS / 2)
        kube.keep_doing(self.testify, BEAT_SECONDS)
        self.await_certainty(patience)

    @property
    def is_sure(self) -> bool:
        """Whether this witness is sure that there has been no blackout which the record lacks."""
        return time.time() - self._seen < GAP_SECONDS

    def await_certainty(self, patience: float = inf) -> None:
        until = time.monotonic() + patience
        while not self.is_sure and (self._doubt or time.monotonic() < until):
            time.sleep(0.1)

    def keep_doing(self, duty: Callable[[], object], pause: float) -> None:
        """Repeat a duty that goes by the clock. After a blackout it waits until the record has
        that, so that no deadline which fell in the gap is acted on.
        """
        kube.keep_doing(partial(self._when_sure, duty), pause)

    def _when_sure(self, duty: Callable[[], object]) -> None:
        self.await_certainty()
        duty()

    def remember(self) -> None:
        """Note that the hall is up now. This has its own thread, so that a slow disk or API server
        does not look like a blackout.
        """
        now = time.time()
        if self.is_sure and self._sees_life():
            self._seen = now

    def testify(self) -> None:
        if not (self._is_new or self._doubt or self._sees_life()):
            return
        with suppress(OSError):  # The disk is full.
            self._file.open("a").close()
            os.utime(self._file, (self._seen, self._seen))
        try:
            self._attend_to(_fetch_lease())
        except OSError:  # While the API server is away, the others' silence means nothing.
            self._doubt = None
            raise

    def _attend_to(self, lease: Object | None) -> None:
        now = time.time()
        renewed = datetime.fromisoformat(lease["spec"]["renewTime"]).timestamp() if lease else 0
        if lease and not self.is_sure and not self._settles(lease, renewed, now):
            return
        self._seen, self._doubt, self._is_new = now, None, False
        if now - renewed >= BEAT_SECONDS:
            stamp = f"{datetime.fromtimestamp(now, UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
            fresh = lease or {"metadata": {"name": HEARTBEAT}}
            _store({**fresh, "spec": {"renewTime": stamp}}, is_new=not lease)

    def _settles(self, lease: Object, renewed: float, now: float) -> bool:
        """Whether the doubt is over: another witness saw the hall up, or the record has the gap."""
        self._doubt = first, began = self._doubt or (renewed, time.monotonic())
        # Any change of the Lease counts, since the witnesses' clocks may differ.
        if now - renewed < GAP_SECONDS or renewed != first:
            return True
        since = max(renewed, float(marks_on(lease).get(_LAST_SEEN, 0)))
        if self._seen > since:
            notes = {"annotations": {_LAST_SEEN: repr(since := self._seen)}}
            _store({**lease, "metadata": lease["metadata"] | notes})
        if time.monotonic() < began + DOUBT_SECONDS:
            return False
        with suppress(Refused):  # There is no record. The steward makes one, from the share.
            record.change(lambda state, at: after_blackout(state, since, at), as_of=since)
        return True


def _fetch_lease() -> Object | None:
    try:
        lease: Object = kube.call("GET", f"{LEASES}/{HEARTBEAT}")
    except HTTPError as error:
        if error.code != 404:
            raise
        return None
    return lease


def _store(lease: Object, *, is_new: bool = False) -> None:
    try:
        kube.call(*(("POST", LEASES) if is_new else ("PUT", f"{LEASES}/{HEARTBEAT}")), lease)
    except HTTPError as error:
        if error.code != 409:  # Another witness was first.
            raise
