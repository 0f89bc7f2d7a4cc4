"""Saving by way of a new file. This file runs in the seat's image.

Jupyter's own way empties the old file and fills it again. A worker that dies meanwhile leaves half
a file, and one that was only cut off may fill it later, over what has been saved since.
"""

import errno
import os
import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from math import inf
from pathlib import Path
from typing import IO, Any

Stamp = tuple[int, int, int]

saved_at = 0.0
"""When JupyterLab last saved a file."""
deadline = inf
"""This seat's deadline, as the gate last told it."""


def stamp(facts: os.stat_result) -> Stamp:
    """A file's inode, size and mtime. Any write changes these, and a rename does not."""
    return facts.st_ino, facts.st_size, facts.st_mtime_ns


@contextmanager
def replacing(
    file: str,
    text: bool = True,
    encoding: str = "utf-8",
    placing: Callable[[Path], AbstractContextManager[object]] = nullcontext,
) -> Iterator[IO[Any]]:
    """Open a draft that replaces the file once it is whole. That is done within `placing`, which is
    given the draft, and may raise an error to leave the file as it is.
    """
    path = Path(file).resolve()
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only", file)
    draft = path.with_name(f".~{uuid.uuid4().hex[:12]}")
    try:
        with draft.open("x", encoding=encoding) if text else draft.open("xb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        with placing(draft):
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
