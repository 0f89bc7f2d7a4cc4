"""What the staff ask of the steward. Each runs in its pod, as a process of its own."""

from importlib import import_module
from typing import Any

_MODULES = {
    "api.grading_commands": "export_graded grading",
    "api.loopback": "floor",
    "history.entrants": "entrants",
    "history.export": "export owed read_journal",
    "history.freeze": "await_cuts",
    "history.reset": "reset",
    "history.restore": "changed_since restore versions",
    "tasks.receive": "held_back_files pushed_files receive_push",
}


def __getattr__(name: str) -> Any:
    for module, names in _MODULES.items():
        if name in names.split():
            return getattr(import_module(f"olympiad.marshal.{module}"), name)
    raise AttributeError(name)
