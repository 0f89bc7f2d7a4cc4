"""What the staff ask of the steward. Each runs in its pod, as a process of its own."""

from olympiad.marshal.steward.backup import backup_status
from olympiad.marshal.steward.entrants import entrants
from olympiad.marshal.steward.export import export, owed, read_journal
from olympiad.marshal.steward.freeze import await_cuts
from olympiad.marshal.steward.grading.commands import export_graded, grading
from olympiad.marshal.steward.loopback import floor
from olympiad.marshal.steward.push import held_back_files, pushed_files, receive_push
from olympiad.marshal.steward.recovery import restore_backup
from olympiad.marshal.steward.reset import reset
from olympiad.marshal.steward.restore import changed_since, restore, versions
from olympiad.marshal.steward.wipe import is_retired, wipe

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
