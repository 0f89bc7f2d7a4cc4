"""Reading and writing in a home, which holds whatever its owner could make.

Every step is taken from an open folder, and none follows a link. So nothing outside is touched,
even while a program in the seat is swapping things round.
"""

import errno
import os
import re
import shutil
import stat
import subprocess
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

from olympiad.marshal.storage import fresh

TASKS_LINK = "tasks"
MOST_ENTRIES, MOST_DEPTH = 1_000_000, 32
"""The most files that are kept of a home, not counting precious ones, and the deepest folder."""
MOST_NAMES = 5_000_000
"""The listing of a home stops after this many names. A quota of 40 GiB allows about as many."""
_GONE = (errno.ENOENT, errno.ENXIO, errno.ENOTDIR, errno.ELOOP, errno.EISDIR, errno.ESTALE)
"""The errors which mean that something was deleted or replaced after it was listed."""
_REBUILDABLE = (".cache", ".conda", ".local/lib", ".nv", ".triton")
_DELETED_BUT_OPEN = re.compile(r"\.nfs[0-9a-f]{24}")
_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


class Unreadable(OSError):
    """A file cannot be read, through its owner's doing and not the share's."""


@dataclass
class Tree:
    """The names in a home. Listing them is cheap, unlike asking the server about each file."""

    home: Path
    files: dict[str, list[str]] = field(default_factory=dict)
    """The paths of the files by folder, the shallowest first. The home's own path is empty."""
    folders: dict[str, os.stat_result] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    """By path, why something is not among the files."""
    has_shifted: bool = False
    """Whether something was deleted or replaced between being listed and being opened."""

    def facts(self, paths: Iterable[str]) -> dict[str, os.stat_result]:
        """The attributes of those paths that are still files."""
        found = {}
        for parent, within in groupby(paths, lambda path: path.rpartition("/")[0]):
            with self.noting(parent), open_folder(self.home, parent) as folder:
                self.has_shifted |= os.fstat(folder).st_ino != self.folders[parent].st_ino
                for path in within:
                    try:
                        found[path] = fresh.lstat(path.rpartition("/")[2], folder)
                    except FileNotFoundError:
                        self.has_shifted = True
        return {path: facts for path, facts in found.items() if stat.S_ISREG(facts.st_mode)}

    @contextmanager
    def noting(self, path: str) -> Iterator[None]:
        """Note an error at `path` that the home's owner caused. One of the share's is raised."""
        try:
            yield
        except OSError as error:
            if error.errno in (errno.EACCES, errno.EPERM):
                self.notes[path] = "unreadable"
            elif error.errno in _GONE and path:
                self.has_shifted = True
            else:
                raise


def walk(home: Path) -> Tree:
    tree, waiting, seen = Tree(home), deque([("", 0)]), 0
    while waiting:
        path, inode = waiting.popleft()
        with tree.noting(path), open_folder(home, path) as folder, os.scandir(folder) as entries:
            tree.files[path], tree.folders[path] = [], os.fstat(folder)
            tree.has_shifted |= inode not in (0, tree.folders[path].st_ino)
            for entry in entries:
                if (seen := seen + 1) > MOST_NAMES:
                    tree.notes |= dict.fromkeys((path, *dict(waiting)), "too many files")
                    return tree
                _sort(tree, waiting, path, entry)
            tree.folders[path] = fresh.fstat(folder)  # It may have changed while it was listed.
    return tree


def _sort(
    tree: Tree, waiting: deque[tuple[str, int]], folder: str, entry: os.DirEntry[str]
) -> None:
    path = f"{folder}/{entry.name}" if folder else entry.name
    if entry.is_file(follow_symlinks=False):
        if not _DELETED_BUT_OPEN.fullmatch(entry.name):
            tree.files[folder].append(path)
    elif not entry.is_dir(follow_symlinks=False):
        if not _is_handed_out(tree.home, path, entry):
            tree.notes[path] = "a link" if entry.is_symlink() else "not a file"
    elif path.count("/") >= MOST_DEPTH:
        tree.notes[path] = "too deep"
    elif path not in _REBUILDABLE and entry.name != "__pycache__":
        waiting.append((path, entry.inode()))


def _is_handed_out(home: Path, path: str, entry: os.DirEntry[str]) -> bool:
    """Whether an entry is one of the links that a seat is given, to the tasks or their data."""
    if entry.name != "data" or not entry.is_symlink():
        return path == TASKS_LINK
    with suppress(OSError):
        return (home / path).readlink().is_relative_to("/tasks")
    return False


@contextmanager
def reading(home: Path, path: str) -> Iterator[BinaryIO]:
    parent, _, name = path.rpartition("/")
    try:
        with open_folder(home, parent) as folder:
            descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    except OSError as error:
        raise Unreadable(*error.args) from None
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise Unreadable(errno.EISDIR, f"{path} is no longer a file")
    with os.fdopen(descriptor, "rb") as file:
        yield file


def write_new(home: Path, path: str, source: Path) -> None:
    """Copy `source` to a new file in the home. One that is there already is an error."""
    parent, _, name = path.rpartition("/")
    with open_folder(home, parent, make=True) as folder:
        descriptor = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644, dir_fd=folder)
        try:
            with os.fdopen(descriptor, "wb") as file, source.open("rb") as original:
                shutil.copyfileobj(original, file)
                file.flush()
                os.fsync(descriptor)  # Over NFS, only this learns of a full quota.
        except OSError:
            os.unlink(name, dir_fd=folder)
            raise


def clear(home: Path) -> None:
    """Empty a home in which nothing runs. `rm` manages any depth, which `shutil` does not."""
    subprocess.run(["chmod", "-R", "u+rwX", home], check=False)
    each = ("-mindepth", "1", "-maxdepth", "1")
    subprocess.run(["find", home, *each, "-exec", "rm", "-rf", "{}", "+"], check=False)
    if any(home.iterdir()):
        raise OSError(f"{home.name} could not be emptied")


@contextmanager
def open_folder(home: Path, path: str, *, make: bool = False) -> Iterator[int]:
    """Open a folder of a home step by step, following no link, and yield its descriptor.

    Opening each step also makes an NFS client ask the server whether its entries have changed.
    """
    folder = os.open(home, _FOLDER)
    try:
        for name in filter(None, path.split("/")):
            if make:
                with suppress(FileExistsError):
                    os.mkdir(name, dir_fd=folder)
            inner = os.open(name, _FOLDER, dir_fd=folder)
            os.close(folder)
            folder = inner
        yield folder
    finally:
        os.close(folder)
