"""Copies of a home's files that are not yet part of its history.

Copying must be quick, since the home may be changing. Reading a copy to describe it can wait.
"""

import hashlib
import json
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from olympiad.marshal.history.model.snapshot import File
from olympiad.marshal.history.store import Store
from olympiad.marshal.storage import disk

_LARGEST_PARSED = 2**26


@dataclass(frozen=True)
class Drafts:
    store: Store
    folder: Path

    def begin(self) -> None:
        self.discard()
        self.store.need_room(0, urgent=True)
        self.folder.mkdir(parents=True)

    def copy(self, path: str, source: BinaryIO, size: int, urgent: bool) -> File:
        """Clone or copy one file. Its hash and size are left for `describe` to add."""
        draft = self.folder / _name(path)
        try:
            with draft.open("wb") as target:
                if not disk.clone(source, target):
                    self.store.need_room(size, urgent=urgent)
                    disk.copy(source, target, size)
        except OSError:
            draft.unlink(missing_ok=True)
            raise
        return {}

    def sync(self) -> None:
        disk.sync(list(self.folder.iterdir()))

    def describe(self, files: Mapping[str, File]) -> None:
        for path, file in files.items():
            if "sha256" not in file:
                with (self.folder / _name(path)).open("rb") as draft:
                    file |= _describe(path, draft)

    def moves(self, files: Mapping[str, File]) -> dict[Path, Path]:
        """For each draft that has not been moved yet, the path in the store to move it to."""
        (self.store.folder / "contents").mkdir(exist_ok=True)
        here = {draft.name for draft in self.folder.iterdir()}
        names = ((_name(path), file) for path, file in files.items())
        return {self.folder / n: self.store.content(f["sha256"]) for n, f in names if n in here}

    def discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def leave_in_home(path: str, source: BinaryIO, size: int, urgent: bool) -> File:
    """Describe a file where it lies, in place of `Drafts.copy`, on a share that has no room."""
    return _describe(path, source) | {"in_home": path}


def _name(path: str) -> str:
    return hashlib.sha256(os.fsencode(path)).hexdigest()


def _describe(path: str, content: BinaryIO) -> File:
    """A file's `sha256` and `size`, and for a notebook whether it is `good`."""
    content.seek(0)
    sha256 = hashlib.file_digest(content, "sha256").hexdigest()  # type: ignore[call-overload]
    file: File = {"sha256": sha256, "size": content.tell()}
    return file | {"good": _has_work(content, file["size"])} if path.endswith(".ipynb") else file


def _has_work(notebook: BinaryIO, size: int) -> bool:
    # A notebook that is too large to parse only has to end as JSON does.
    if size > _LARGEST_PARSED:
        notebook.seek(-8, os.SEEK_END)
        return notebook.read().rstrip().endswith(b"}")
    notebook.seek(0)
    try:
        return any("".join(cell["source"]).strip() for cell in json.load(notebook)["cells"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return False
