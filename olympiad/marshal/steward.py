"""The steward: the one program that has the whole share. This file only wires it up."""

import time
from functools import partial
from math import inf

from olympiad.marshal.api.forking import start_forking
from olympiad.marshal.api.model.request import Server
from olympiad.marshal.api.server import ANOTHER_RELEASE, Api, ApiServer, serve_in_thread
from olympiad.marshal.clock.scheduler import Scheduler
from olympiad.marshal.clock.timekeeper import Timekeeper
from olympiad.marshal.clock.witness import Witness
from olympiad.marshal.grading.service import Grading
from olympiad.marshal.hall.floor import Floor
from olympiad.marshal.hall.metrics import Metrics
from olympiad.marshal.hall.model.protocol import METRICS_PORT
from olympiad.marshal.hall.staff import StaffLogins
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.history import entrants, historian, workers
from olympiad.marshal.history.reset import reset_if_due
from olympiad.marshal.journal.journal_queue import SCRATCH, send_what_waits
from olympiad.marshal.journal.scribe import Scribe
from olympiad.marshal.recovery import inodes, second_copy
from olympiad.marshal.recovery.backup import Heartbeat, last_heartbeat, with_the_outage
from olympiad.marshal.recovery.model.requests import (
    ReadBackupStatus,
)
from olympiad.marshal.recovery.mover import Mover
from olympiad.marshal.recovery.resizer import Resizer
from olympiad.marshal.references.shelf import Shelf
from olympiad.marshal.routes import ROUTES, routes_on_duty
from olympiad.marshal.storage import share, wipe
from olympiad.marshal.storage.steward_lock import take_the_share
from olympiad.marshal.tasks.release import Tasks


def main() -> None:
    forker = start_forking(Api(ROUTES), Server.HEAVY)
    workers.enable()
    (api := Api(ROUTES)).why_not = "the steward is starting, waits for a restore, or has retired"
    serve_in_thread(ApiServer(api), Server.STEWARD)
    if not wipe.is_retired():
        (SCRATCH / "ready").unlink(missing_ok=True)  # The file may be left from before a reboot.
        Mover().start()
        Resizer().start()
        _held_while_this_runs = take_the_share()
        inodes.renew_own_file(share.JOURNAL)
        serve_in_thread((metrics := Metrics()).server(), METRICS_PORT)
        start_duties(api, metrics)
    forker.join()


def start_duties(api: Api, metrics: Metrics) -> None:
    """Start the steward's duties.

    Each has its own thread, so those that need no share never wait for it.
    """
    heartbeat, witness = Heartbeat(), Witness()
    api.add([ReadBackupStatus.handled_by(heartbeat.status)])
    witness.start()
    second_copy.stand_by(heartbeat)
    view, scribe, tasks = View(), Scribe(), Tasks(share.OWN)
    journal = scribe.journal
    view.follow(lambda: with_the_outage(scribe.past_orders()))
    timekeeper = Timekeeper(view, journal.entries, last_heartbeat() or inf)
    floor, grading, shelf = Floor(view, journal), Grading(view, journal), Shelf()
    recorded = partial(entrants.recorded_by, grading)

    def write_the_journal() -> None:
        scribe.write(view.state)
        scribe.keep_messages(view.state, view.messages)

    def beat() -> None:
        heartbeat.beat()
        timekeeper.share_answered = time.time()

    def measure() -> None:
        metrics.measure(view.state.spec.places, historian.looked_at(), heartbeat.receipt.copied)

    for duty, pause in (
        (write_the_journal, 0.5),
        (timekeeper.watch_for_outages, 0.5),
        (timekeeper.keep_time, 0.25),
        (Scheduler(view).watch, 0.25),
        (lambda: reset_if_due(view.state, recorded), 1),
        (lambda: tasks.hand_out(view.state), 0.1),
        (lambda: tasks.prepare(view.state), 2),
        (historian.supervise, 1),
        (shelf.look, 1),
        (shelf.supervise, 0.2),
        (StaffLogins(view, journal.entries).reissue_the_removed, 0.25),
        (send_what_waits, 2),
        (wipe.retire_if_asked, 1),
        (beat, 2),
        (measure, 2),
        *grading.duties,
    ):
        witness.keep_doing(duty, pause)
    api.before, api.why_not = witness.await_certainty, ANOTHER_RELEASE
    api.add([*routes_on_duty(view, floor, grading), *shelf.routes])
    (SCRATCH / "ready").touch()
