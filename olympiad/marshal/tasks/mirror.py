"""Making one folder of the share hold the same files as another.

A pushed file is never changed in place, so the two folders share it as a hard link, which takes no
room. A file that was put on the share by hand is copied.
"""

import filecmp
import logging
import os
import shutil
import stat
import uuid
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from olympiad.marshal.storage import disk, fresh
from olympiad.marshal.tasks.model.pushed import folder_of


class Facts(NamedTuple):
    size: int
    mtime_ns: int


Listing = dict[str, Facts]


def listing(
    folder: Path, is_left_out: Callable[[str], bool] = lambda _: False, start: str = ""
) -> Listing:
    """The files below a folder as the server has them now, with `start` before each path.

    Links are followed, and a broken one is skipped.
    """

    def walk(prefix: str, above: tuple[int, ...]) -> Iterator[tuple[str, Facts]]:
        for entry in _entries(folder / prefix):
            if is_left_out(path := prefix + entry.name):
                continue
            try:
                facts = fresh.stat(entry)
            except OSError as error:
                if not entry.is_symlink():
                    raise
                logging.info("%s is left out: %s", entry.path, error.strerror)
                continue
            if stat.S_ISREG(facts.st_mode):
                yield start + path, Facts(facts.st_size, facts.st_mtime_ns)
            elif stat.S_ISDIR(facts.st_mode) and facts.st_ino not in above:
                yield from walk(f"{path}/", (*above, facts.st_ino))

    return dict(walk("", (folder.stat().st_ino,))) if fresh.path(folder).is_dir() else {}


def is_linked(source: Path, target: Path) -> bool:
    """Whether two folders hold hard links to the same files and nothing else, at any depth.

    It asks for no file's attributes, since a listing has the inode numbers. That makes it about
    twenty times quicker than comparing two results of `listing`.
    """

    def inodes(folder: Path) -> dict[str, int]:
        """Each entry's inode number, by name. A folder gets 0, since it cannot be a hard link."""
        entries = _entries(folder)
        return {it.name: 0 if it.is_dir(follow_symlinks=False) else it.inode() for it in entries}

    with suppress(FileNotFoundError, NotADirectoryError):
        found = inodes(source)
        folders = (name for name, inode in found.items() if not inode)
        return found == inodes(target) and all(is_linked(source / f, target / f) for f in folders)
    return False


def mirror(
    source: Path, wanted: Listing, target: Path, drafts: Path, spared: Collection[str]
) -> list[str]:
    """Make `target` hold the `wanted` files of `source`. Returns those whose content changed.

    New files are made in `drafts` first, and then moved in together. What is unchanged is not
    touched, so a program that is reading it, or has it as its folder, goes on. The files and
    folders of `target` that are `spared` are not looked at.
    """
    had, draft = listing(target, spared.__contains__), drafts / uuid.uuid4().hex
    new = [path for path, stamp in wanted.items() if had.get(path) != stamp]
    gone = [path for path in had if path not in wanted]
    changed = [
        path
        for path in new
        if path not in had or not filecmp.cmp(source / path, target / path, shallow=False)
    ]
    try:
        link_all(source, new, draft)
        remove(target, gone)
        move_in(draft, target)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return sorted(changed + gone)


def move_in(source: Path, target: Path) -> None:
    """Move a folder's files over another's. A folder that is new arrives whole, in one step."""
    if not (source.is_dir() and fresh.path(target).is_dir()):
        source.replace(target)
        return
    for name in os.listdir(source):  # noqa: PTH208
        move_in(source / name, target / name)


def remove(root: Path, paths: Iterable[str]) -> None:
    """Remove files, and the folders that this leaves with nothing but Python's bytecode."""
    folders: set[Path] = set()
    for path in map(Path, paths):
        (root / path).unlink(missing_ok=True)
        folders.update(path.parents[:-1])
    for folder in sorted(folders, reverse=True):
        with suppress(OSError):
            if {each.name for each in (root / folder).iterdir()} <= {"__pycache__"}:
                shutil.rmtree(root / folder)


def link_all(source: Path, paths: Collection[str], target: Path) -> None:
    """Give `target` these files of `source`: a hard link to a read-only one, else a copy."""
    for folder in {"", *map(folder_of, paths)}:
        (target / folder).mkdir(parents=True, exist_ok=True)
    for path in paths:
        _link_or_copy(f"{source}/{path}", f"{target}/{path}")


def _link_or_copy(source: str, target: str) -> None:
    """Make a hard link to a read-only file of ours, or else a copy.

    The paths are strings, which for many files is much quicker than `Path`.
    """
    if stat.S_ISLNK((facts := os.lstat(source)).st_mode):
        facts = os.lstat(source := os.path.realpath(source))
    if facts.st_uid == os.getuid() and not facts.st_mode & 0o222:
        with suppress(OSError):  # Not every filesystem has hard links.
            return os.link(source, target)
    with Path(source).open("rb") as old, Path(target).open("wb") as new:
        disk.copy(old, new, facts.st_size)
    Path(target).chmod(0o755 if facts.st_mode & 0o100 else 0o644)
    return os.utime(target, ns=(facts.st_atime_ns, facts.st_mtime_ns))


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    with os.scandir(folder) as entries:
        yield from entries
