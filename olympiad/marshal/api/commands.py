"""What the staff ask of the steward. Each runs in its pod, as a process of its own."""

from olympiad.marshal.api.grading_commands import export_graded, grading
from olympiad.marshal.api.loopback import floor
from olympiad.marshal.history.entrants import entrants
from olympiad.marshal.history.export import export, owed, read_journal
from olympiad.marshal.history.freeze import await_cuts
from olympiad.marshal.history.reset import reset
from olympiad.marshal.history.restore import changed_since, restore, versions
from olympiad.marshal.recovery.backup import backup_status
from olympiad.marshal.recovery.second_copy import restore_backup
from olympiad.marshal.storage.wipe import is_retired, wipe
from olympiad.marshal.tasks.receive import held_back_files, pushed_files, receive_push

__all__ = [
    "await_cuts",
    "backup_status",
    "changed_since",
    "entrants",
    "export",
    "export_graded",
    "floor",
    "grading",
    "held_back_files",
    "is_retired",
    "owed",
    "pushed_files",
    "read_journal",
    "receive_push",
    "reset",
    "restore",
    "restore_backup",
    "versions",
    "wipe",
]
