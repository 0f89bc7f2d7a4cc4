"""Putting a snapshot's files back into a home, which its owner may have begun to use again."""

import hashlib
import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from io import BufferedReader
from itertools import count
from pathlib import Path, PurePosixPath
from typing import cast

from olympiad.marshal.history.model.snapshot import File, Snapshot
from olympiad.marshal.history.store import Store
from olympiad.marshal.storage import disk, homes


def refill(home: Path, store: Store, snapshot: Snapshot) -> tuple[list[str], dict[str, str]]:
    """Write the snapshot's files into the home, and rename whatever is in their way.

    Returns the new names of what was renamed, and the reason for each path that was not written.
    """
    renamed: list[str] = []
    failed = {}
    for path, file in snapshot.files.items():
        if not _is_sound(store, file):
            failed[path] = "missing or damaged in the copy"
        elif not _is_there(home, path, file):
            try:
                renamed += _clear_the_way(home, path)
                _write(home, path, file, store)
            except OSError as error:
                failed[path] = f"could not be written: {error.strerror}"
    return renamed, failed


def _is_sound(store: Store, file: File) -> bool:
    return store.content(file["sha256"]).exists() and store.is_sound(file["sha256"])


def _is_there(home: Path, path: str, file: File) -> bool:
    with suppress(homes.Unreadable), homes.reading(home, path) as there:
        digest = hashlib.file_digest(cast(BufferedReader, there), "sha256")
        return bool(digest.hexdigest() == file["sha256"])
    return False


def _clear_the_way(home: Path, path: str) -> Iterator[str]:
    """Rename what has the file's name, or that of one of its folders without being a folder."""
    whole = PurePosixPath(path)
    for step in (*reversed(whole.parents[:-1]), whole):
        with homes.open_folder(home, "/".join(step.parts[:-1])) as folder:
            if not (mode := disk.mode_of(step.name, folder)):
                return
            if step == whole or not stat.S_ISDIR(mode):
                names = (f"{step.stem[:50]}.before-restore-{n}{step.suffix[:10]}" for n in count(1))
                free = next(name for name in names if not disk.mode_of(name, folder))
                os.rename(step.name, free, src_dir_fd=folder, dst_dir_fd=folder)
                yield str(step.with_name(free))
                return


def _write(home: Path, path: str, file: File, store: Store) -> None:
    """Write a file with its old time, by which an open editor knows that it has not changed."""
    homes.write_new(home, path, store.content(file["sha256"]))
    parent, _, name = path.rpartition("/")
    with homes.open_folder(home, parent) as folder:
        os.utime(name, (file["mtime"], file["mtime"]), dir_fd=folder, follow_symlinks=False)
