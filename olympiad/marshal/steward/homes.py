"""Reading and writing in a home, which holds whatever its owner could make.

Every step is taken from an open folder, and none follows a link. So nothing outside is touched,
even while a program in the seat is swapping things round.
"""

import os
import shutil
import stat
import subprocess
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

TASKS_LINK = "tasks"
MOST_ENTRIES, MOST_DEPTH = 20_000, 32
_REBUILDABLE = (".cache", ".conda", ".local/lib", ".nv", ".triton")
_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW


class Unreadable(OSError):
    """Through its owner's doing, and not the share's."""


@dataclass
class Listing:
    files: dict[str, os.stat_result] = field(default_factory=dict)
    folders: dict[str, float] = field(default_factory=dict)
    """When each last changed. The home itself is ""."""
    notes: dict[str, str] = field(default_factory=dict)
    """Why something is not among the files."""


def survey(home: Path) -> Listing:
    """The shallowest first, so that a flood of files far down hides nothing near the top."""
    found, waiting, seen = Listing(), deque([""]), 0
    while waiting:
        path = waiting.popleft()
        try:
            with _folder(home, path) as folder, os.scandir(folder) as entries:
                found.folders[path] = os.fstat(folder).st_ctime
                for entry in entries:
                    if (seen := seen + 1) > MOST_ENTRIES:
                        found.notes |= dict.fromkeys((path, *waiting), "too many files")
                        return found
                    with suppress(FileNotFoundError):
                        _sort(found, waiting, f"{path}/{entry.name}".lstrip("/"), entry)
        except FileNotFoundError:
            if not path:
                raise
        except OSError:
            found.notes[path] = "unreadable"
    return found


def _sort(found: Listing, waiting: deque[str], path: str, entry: os.DirEntry[str]) -> None:
    facts = entry.stat(follow_symlinks=False)
    if stat.S_ISREG(facts.st_mode):
        found.files[path] = facts
    elif not stat.S_ISDIR(facts.st_mode):
        if path != TASKS_LINK:
            found.notes[path] = "a link" if stat.S_ISLNK(facts.st_mode) else "not a file"
    elif path.count("/") >= MOST_DEPTH:
        found.notes[path] = "too deep"
    elif path not in _REBUILDABLE and entry.name != "__pycache__":
        waiting.append(path)


@contextmanager
def reading(home: Path, path: str) -> Iterator[BinaryIO]:
    parent, _, name = path.rpartition("/")
    try:
        with _folder(home, parent) as folder:
            descriptor = os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    except OSError as error:
        raise Unreadable(*error.args) from None
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise Unreadable(f"{path} is no longer a file")
    with os.fdopen(descriptor, "rb") as file:
        yield file


def write_new(home: Path, path: str, source: Path) -> None:
    """It replaces nothing."""
    parent, _, name = path.rpartition("/")
    with _folder(home, parent, make=True) as folder:
        descriptor = os.open(name, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o644, dir_fd=folder)
        try:
            with os.fdopen(descriptor, "wb") as file, source.open("rb") as original:
                shutil.copyfileobj(original, file)
        except OSError:
            os.unlink(name, dir_fd=folder)
            raise


def clear(home: Path) -> None:
    """Only while nothing runs in its seat. These programs manage any depth; Python's do not."""
    subprocess.run(["chmod", "-R", "u+rwX", home], check=False)
    each = ("-mindepth", "1", "-maxdepth", "1")
    subprocess.run(["find", home, *each, "-exec", "rm", "-rf", "{}", "+"], check=False)
    if any(home.iterdir()):
        raise OSError(f"{home.name} could not be emptied")


@contextmanager
def _folder(home: Path, path: str, *, make: bool = False) -> Iterator[int]:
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
