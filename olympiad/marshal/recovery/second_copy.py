"""Making a new share of the second copy, once that has arrived in `incoming/`.

A steward that starts and finds it there does nothing until this has removed it. So nothing else
writes the journal or the history meanwhile, and a restore that was cut off can be run again.
"""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from olympiad.marshal import kube
from olympiad.marshal.assistant import exchange_files
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.kube_objects import SEAT_PODS
from olympiad.marshal.hall.model.protocol import GRADING_FOLDER
from olympiad.marshal.journal.journal_queue import SCRATCH
from olympiad.marshal.journal.model.entries import BackupRestored
from olympiad.marshal.recovery.backup import Heartbeat, Receipt
from olympiad.marshal.recovery.last_work import restore_seat
from olympiad.marshal.recovery.merge import merge_journal_and_record
from olympiad.marshal.recovery.model.requests import RestoreBackup, RestoredShare
from olympiad.marshal.storage import fresh, share


def is_pending() -> bool:
    return fresh.path(_incoming() / "complete").exists()


def stand_by(heartbeat: Heartbeat) -> None:
    """If the second copy has arrived, keep a steward from its duties until it is restored."""
    if not is_pending():
        return
    heartbeat.receipt = Receipt(trouble="the steward waits for `olympiad backup restore` to end")
    _sign().touch()
    (SCRATCH / "ready").touch()
    while is_pending():
        time.sleep(0.25)
    _sign().unlink()
    heartbeat.receipt = Receipt()


def restore_backup(request: RestoreBackup) -> RestoredShare:
    if not is_pending() or not _sign().exists():
        raise Refused("the steward does not have the new share yet; run `olympiad up --no-wait`")
    made = float((_incoming() / "complete").read_text())
    (aside := share.OWN / f"before-restore-{time.time():.3f}").mkdir()
    journal, dropped = merge_journal_and_record(_incoming() / share.JOURNAL.name, made)
    for name in ("history", GRADING_FOLDER):
        _put_in_place(name, aside)
    exchange_files.take_from(_incoming() / exchange_files.FOLDER)
    # Tasks that the staff have pushed since the loss may be newer, so they are kept.
    for tasks in _incoming().glob("tasks/*"):
        if not (place := fresh.path(share.OWN / "tasks" / tasks.name)).exists():
            tasks.rename(place)

    state = record.fetch()[0]
    with ThreadPoolExecutor(8) as threads:
        seats = {seat: threads.submit(restore_seat, state, seat) for seat in state.spec.places}
    done = {seat: work.result() for seat, work in seats.items()}
    for pod in kube.call("GET", SEAT_PODS, timeout=30)["items"]:
        # The pod may be hanging on its mount of the old share.
        kube.delete_pod(SEAT_PODS, pod["metadata"], grace=0)

    entry = BackupRestored(since=made, by=request.by, reason=request.reason)
    journal.add([entry.stored() | {"id": aside.name, "at": time.time()}])
    # The journal goes last, because the backup host recognises its share by the journal.
    _put_in_place(share.JOURNAL.name, aside)
    shutil.rmtree(_incoming().rename(aside / "incoming"))
    return RestoredShare(made, done, dropped)


def _put_in_place(name: str, aside: Path) -> None:
    if (new := fresh.path(_incoming() / name)).exists():
        if (old := fresh.path(share.OWN / name)).exists():
            old.rename(aside / name)
        new.rename(old)


def _incoming() -> Path:
    return fresh.path(share.OWN / "incoming")


def _sign() -> Path:
    return SCRATCH / "standing-by"
