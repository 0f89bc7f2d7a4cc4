"""The commands about grading. The gradebook is the running steward's, so they ask that."""

import sys
import tarfile
from typing import Any

from olympiad.marshal.api import loopback
from olympiad.marshal.grading import folders
from olympiad.marshal.storage import fresh


def grading(request: str, **arguments: object) -> Any:
    """One of jury.py's requests."""
    return loopback.ask(request, **arguments)


def export_graded(names: list[str]) -> None:
    """Folders such as `runs/<job>`, as a tar on standard output. One that is lost is left out."""
    with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as tar:
        for name in names:
            if (folder := fresh.path(folders.root() / name)).is_dir():
                tar.add(folder, name)
