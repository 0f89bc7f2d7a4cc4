"""Copying what has changed in a home, what matters most first."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from math import inf
from pathlib import Path
from typing import BinaryIO

from olympiad.marshal.history.model.allotment import allot
from olympiad.marshal.history.model.snapshot import File, Snapshot
from olympiad.marshal.storage import disk, fresh, homes

SOURCES = (".ipynb", ".py", ".pyx", ".sh", ".r", ".R", ".jl", ".c", ".cc", ".cpp", ".cu", ".h")
_FIRST, _QUICK = 500, 2**24
"""The first 500 precious files and 500 others are copied before the rest are looked at. Among them,
files of up to 16 MiB go ahead of larger ones, since they copy at once.
"""

Copier = Callable[[str, BinaryIO, int, bool], File]
"""A function that copies one file. It is given the path, the open file, its size, and whether it
may use the share's reserve.
"""


@dataclass(frozen=True)
class Limits:
    size: int
    """The most bytes of precious files to keep. The other files get as much again."""
    file_size: float = inf
    """The size of the largest file to keep. It does not apply to notebooks."""
    files: float = inf
    """The most files to keep, not counting the precious ones."""
    seconds: float = inf
    """After this long, no more files are copied. The next snapshot goes on from there."""
    urgent: bool = False
    required: Sequence[str] = ()

    def is_precious(self, path: str) -> bool:
        return path.endswith(SOURCES) or any(fnmatchcase(path, each) for each in self.required)


@dataclass
class Found:
    """A home as it was found, before any rule about deadlines or damage."""

    files: dict[str, File] = field(default_factory=dict)
    notes: dict[str, str] = field(default_factory=dict)
    folders: dict[str, list[float]] = field(default_factory=dict)
    """The ctime and mtime of each folder."""
    left_out: dict[str, list[int]] = field(default_factory=dict)
    """The stamps of the files that the share had no room for."""


class Capture:
    def __init__(
        self, home: Path, limits: Limits, copier: Copier, known: Iterable[Snapshot | None] = ()
    ) -> None:
        """A file that has not changed since one of the `known` snapshots is not read again."""
        self._home, self._limits, self._copier, self._known = home, limits, copier, known
        self._room = {True: limits.size, False: limits.size}

    def whole(self) -> Found:
        tree, unchanged = homes.walk(self._home), _by_stamp(self._known)
        found, until = Found(notes=tree.notes), time.time() + self._limits.seconds
        for turn, paths in enumerate(self._turns(tree)):
            listed = tree.facts(paths)
            for path in sorted(listed, key=lambda each: self._rank(each, listed[each].st_size)):
                facts = listed[path]
                if not self._fits(path, facts.st_size):
                    found.notes[path] = "too large"
                elif file := unchanged.get((path.rpartition("/")[2], *_stamp(facts))):
                    found.files[path] = file
                elif turn and time.time() > until:
                    found.notes[path] = "not yet copied"
                else:
                    self._copy(tree, found, path, facts)
        found.folders = _times(homes.walk(self._home) if tree.has_shifted else tree)
        return found

    def complete(self, found: Found) -> None:
        """Try again to copy the files that the share had no room for, if they are unchanged."""
        tree, waiting, found.left_out = homes.walk(self._home), found.left_out, {}
        listed = tree.facts(path for path in waiting if path.rpartition("/")[0] in tree.folders)
        for path, stamp in waiting.items():
            del found.notes[path]
            if path in listed and _stamp(listed[path]) == stamp:
                self._copy(tree, found, path, listed[path])
            if path not in found.files:
                found.notes.setdefault(path, "gone before there was room")

    def _turns(self, tree: homes.Tree) -> Iterator[list[str]]:
        """Yield the paths in three batches, in the order in which they are to be copied.

        The first has some files of every folder, the second the remaining precious files, and the
        third the rest.
        """
        precious: dict[str, list[str]] = {folder: [] for folder in tree.files}
        others: dict[str, list[str]] = {folder: [] for folder in tree.files}
        for folder, paths in tree.files.items():
            for path in sorted(paths):
                (precious if self._limits.is_precious(path) else others)[folder].append(path)
        most = int(min(self._limits.files, homes.MOST_ENTRIES))
        for folder, count in allot(others, most).items():
            if count < len(others[folder]):
                tree.notes[folder], others[folder] = "too many files", others[folder][:count]
        kinds = [(kind, allot(kind, _FIRST)) for kind in (precious, others)]
        yield [path for kind, first in kinds for at in kind for path in kind[at][: first[at]]]
        for kind, first in kinds:
            yield [path for at in kind for path in kind[at][first[at] :]]

    def _rank(self, path: str, size: int) -> tuple[bool, bool, int]:
        return size > _QUICK, not self._limits.is_precious(path), size

    def _fits(self, path: str, size: int) -> bool:
        """Whether there is room for a file's apparent size. One that fits uses up its room."""
        precious = self._limits.is_precious(path)
        largest = inf if path.endswith(".ipynb") else self._limits.file_size
        if size > min(self._room[precious], largest):
            return False
        self._room[precious] -= size
        return True

    def _copy(self, tree: homes.Tree, found: Found, path: str, listed: os.stat_result) -> None:
        urgent = self._limits.urgent or self._limits.is_precious(path)
        try:
            with tree.noting(path), homes.reading(self._home, path) as source:
                before = fresh.fstat(source.fileno())
                tree.has_shifted |= before.st_ino != listed.st_ino
                if before.st_size > 2 * listed.st_size + _QUICK:
                    found.notes[path] = "too large"
                    return
                file = self._copier(path, source, before.st_size, urgent)
                after = fresh.fstat(source.fileno())
                found.files[path] = file | {
                    "mtime": after.st_mtime,
                    "stamp": _stamp(after),
                    # A second write within one tick of the clock would leave the stamp as it is.
                    "settled": _stamp(after) == _stamp(before) and time.time() - after.st_ctime > 1,
                }
                if _stamp(after) != _stamp(before):
                    found.notes[path] = "being written"
        except OSError as error:
            if error.errno not in disk.FULL:
                raise
            found.notes[path], found.left_out[path] = "no room", _stamp(listed)


def _stamp(facts: os.stat_result) -> list[int]:
    return [facts.st_ino, facts.st_size, facts.st_ctime_ns]


def _by_stamp(known: Iterable[Snapshot | None]) -> dict[tuple[object, ...], File]:
    """The known files by stamp and name. The path is left out, so that the files of a folder that
    was renamed are not read again.
    """
    tables = (table for each in known if each for table in (each.aside, each.files))
    return {
        (path.rpartition("/")[2], *file["stamp"]): file
        for table in tables
        for path, file in table.items()
        if file["settled"]
    }


def _times(tree: homes.Tree) -> dict[str, list[float]]:
    return {path: [each.st_ctime, each.st_mtime] for path, each in tree.folders.items()}
