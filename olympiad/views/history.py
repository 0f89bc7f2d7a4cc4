"""What `seat restore` says of the versions in a home's history."""

from collections.abc import Mapping
from typing import Any

from olympiad.prose import local
from olympiad.staff.collect.names import legible


def is_checkpoint(path: str) -> bool:
    """Whether a path is one of JupyterLab's checkpoints. Those can be restored by name, but are not
    listed.
    """
    return ".ipynb_checkpoints" in path.split("/")


def describe(version: Mapping[str, Any], zone: str, name: str = "") -> str:
    marks = [version["round"], *(mark for mark in ("blank", "deleted") if version[mark])]
    columns = [version["id"], local(version["saved"], zone), f"{version['size']:>10} bytes", name]
    return "  ".join(filter(None, [*columns, ", ".join(filter(None, marks))]))


def restored(copy: str, seat: str, is_late: bool) -> str:
    told = f"Restored as {legible(copy)}"
    return told + is_late * (
        "\nIts deadline has passed, so this copy is not collected; the collection flags it."
        f" For it to count, give time with `olympiad seat extend {seat}`."
    )
