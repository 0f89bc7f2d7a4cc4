"""The steward's duties. Each has its own thread, and those that need no share never wait for it."""

import fcntl
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec
from math import inf

from olympiad.marshal import kube
from olympiad.marshal.api.forking import start_forking
from olympiad.marshal.api.model.request import Route, Server
from olympiad.marshal.api.server import Api, ApiServer, serve_in_thread
from olympiad.marshal.api.service import Service
from olympiad.marshal.clock.model.blackout import with_blackout
from olympiad.marshal.clock.model.clock import Order
from olympiad.marshal.clock.scheduler import Scheduler
from olympiad.marshal.clock.timekeeper import Timekeeper
from olympiad.marshal.clock.witness import Witness
from olympiad.marshal.grading.service import Grading
from olympiad.marshal.hall.floor import Floor
from olympiad.marshal.hall.metrics import Metrics
from olympiad.marshal.hall.model.protocol import METRICS_PORT
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.hall.staff import StaffLogins
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.history.historian import Historian
from olympiad.marshal.history.reset import reset_if_due
from olympiad.marshal.journal.journal_queue import SCRATCH, send_what_waits
from olympiad.marshal.journal.scribe import Scribe
from olympiad.marshal.recovery import inodes, second_copy
from olympiad.marshal.recovery.backup import Heartbeat, Receipt
from olympiad.marshal.recovery.mover import Mover
from olympiad.marshal.storage import disk, share, wipe
from olympiad.marshal.tasks.release import Tasks

ROUTES: list[Route] = [
    route
    for subject in ("grading", "history", "journal", "messages", "tasks")
    if find_spec(name := f"olympiad.marshal.{subject}.routes")
    for route in import_module(name).ROUTES
]
"""The requests that need nothing of the steward's memory."""


def main() -> None:
    forker = start_forking(Api(ROUTES), Server.HEAVY)
    serve_in_thread(ApiServer(api := Api(ROUTES)), Server.STEWARD)
    if not wipe.is_retired():
        Mover().start()
        with_the_lock = Steward(api)
        inodes.renew_own_file(share.JOURNAL)
        serve_in_thread(with_the_lock.metrics.server(), METRICS_PORT)
        with_the_lock.start()
    forker.join()


class Steward:
    def __init__(self, api: Api) -> None:
        self._api, self.metrics = api, Metrics()
        (SCRATCH / "ready").unlink(missing_ok=True)  # It outlives a reboot.
        self._lock = (share.OWN / "steward.lock").open("w")
        fcntl.lockf(self._lock, fcntl.LOCK_EX)  # One that was cut off may not have ended.

    def start(self) -> None:
        self._heartbeat = Heartbeat()
        self._witness = Witness()
        self._witness.start()
        if second_copy.is_pending():
            self._stand_by()
        self._view, self._scribe, self.tasks = View(), Scribe(), Tasks(share.OWN)
        self.journal = self._scribe.journal
        self._view.follow(self._orders_of_a_new_cluster)
        self._timekeeper = Timekeeper(self._view, self.journal.entries, _last_heartbeat() or inf)
        self._historian = Historian(self._view)
        floor, grading = Floor(self._view, self.journal.entries), Grading(self._view, self.journal)
        for duty, pause in (
            (self.write_the_journal, 0.5),
            (self.watch_for_outages, 0.5),
            (self.keep_time, 0.25),
            (Scheduler(self._view).watch, 0.25),
            (lambda: reset_if_due(self.known), 1),
            (self.hand_out_tasks, 0.1),
            (lambda: self.tasks.prepare(self.known), 2),
            (self.pin_deadlines, 0.1),
            (self._historian.cutter.seal_what_is_cut, 0.5),
            (self.take_snapshots, 0),
            (StaffLogins(self._view, self.journal.entries).reissue_the_removed, 0.25),
            (send_what_waits, 2),
            (wipe.retire_if_asked, 1),
            (self._beat, 2),
            (self._measure, 2),
            *grading.duties,
        ):
            kube.keep_doing(partial(self._when_sure, duty), pause)
        self._api.before = self._witness.await_certainty
        Service(self._view, floor, grading).join(self._api)
        (SCRATCH / "ready").touch()

    @property
    def known(self) -> State:
        return self._view.state

    def write_the_journal(self) -> None:
        self._scribe.write(self.known)
        self._scribe.keep_messages(self.known, self._view.messages)

    def watch_for_outages(self) -> None:
        self._timekeeper.watch_for_outages()

    def keep_time(self) -> None:
        self._timekeeper.keep_time()

    def hand_out_tasks(self) -> None:
        self.tasks.hand_out(self.known)

    def pin_deadlines(self) -> None:
        self._historian.cutter.cut_what_is_due()

    def take_snapshots(self) -> None:
        self._historian.take_snapshots()

    def _beat(self) -> None:
        try:
            self._heartbeat.beat()
        except OSError as error:
            if error.errno not in disk.FULL:  # A share that is full has still answered.
                raise
        self._timekeeper.share_answered = time.time()

    def _when_sure(self, duty: Callable[[], object]) -> None:
        """After a blackout nothing is done by the clock until the record has that."""
        self._witness.await_certainty()
        duty()

    def _orders_of_a_new_cluster(self) -> list[Order]:
        """The journal's. The hall has been down since the last heartbeat on the share."""
        orders, now = self._scribe.past_orders(), time.time()
        return list(with_blackout(orders, _last_heartbeat() or now, now))

    def _measure(self) -> None:
        copied = self._heartbeat.receipt.copied
        self.metrics.measure(self.known.spec.places, self._historian.looked_at, copied)

    def _stand_by(self) -> None:
        """Leaves a new share alone until the second copy is back on it."""
        why = "the steward waits for `olympiad backup restore` to end"
        self._heartbeat.note(Receipt(trouble=why))
        with second_copy.awaited():
            (SCRATCH / "ready").touch()
        self._heartbeat.note(Receipt())


def _last_heartbeat() -> float | None:
    """When a steward last ran on this share, if one has."""
    file = share.OWN / "backup/heartbeat"
    try:
        return float(file.read_text())
    except ValueError:  # The power went before it reached the disk.
        return file.stat().st_mtime
    except FileNotFoundError:
        return None
