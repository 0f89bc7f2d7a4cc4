"""Making one folder of the share hold the same files as another.

A pushed file is never changed in place, so the two share it as a hard link, which takes no room.
One that was put there by hand is copied.
"""

import filecmp
import logging
import os
import shutil
import stat
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from olympiad.marshal.storage import disk, fresh

Listing = dict[str, tuple[int, int]]
"""The size and mtime of each file, by path."""


def listing(folder: Path, is_left_out: Callable[[str], bool] = lambda _: False) -> Listing:
    """The files, as the server has them now. Links are followed, and a broken one is skipped."""

    def walk(prefix: str, above: tuple[int, ...]) -> Iterator[tuple[str, tuple[int, int]]]:
        for name in os.listdir(folder / prefix):  # noqa: PTH208
            if is_left_out(path := prefix + name):
                continue
            try:
                facts = fresh.stat(folder / path)
            except OSError as error:
                if not (folder / path).is_symlink():
                    raise
                logging.info("%s is left out: %s", folder / path, error.strerror)
                continue
            if stat.S_ISREG(facts.st_mode):
                yield path, (facts.st_size, facts.st_mtime_ns)
            elif stat.S_ISDIR(facts.st_mode) and facts.st_ino not in above:
                yield from walk(f"{path}/", (*above, facts.st_ino))

    return dict(walk("", (folder.stat().st_ino,))) if fresh.path(folder).is_dir() else {}


def mirror(
    source: Path, wanted: Listing, target: Path, drafts: Path, spared: str = ""
) -> list[str]:
    """Make `target` hold the `wanted` files of `source`. Returns those whose content changed.

    All are made in `drafts` first, and then moved in together. What is unchanged is not touched,
    so a program that is reading it, or has it as its folder, goes on.
    """
    had, draft = listing(target, lambda path: path == spared), drafts / uuid.uuid4().hex
    new = [path for path, stamp in wanted.items() if had.get(path) != stamp]
    gone = [path for path in had if path not in wanted]
    changed = [
        path
        for path in new
        if path not in had or not filecmp.cmp(source / path, target / path, shallow=False)
    ]
    try:
        for folder in {draft, *((draft / path).parent for path in new)}:
            folder.mkdir(parents=True, exist_ok=True)
        for path in new:
            link_or_copy(source / path, draft / path)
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


def link_or_copy(source: Path, target: Path) -> None:
    """A hard link to a file that cannot change, and a copy of any other."""
    facts = source.stat()
    if facts.st_uid == os.getuid() and not facts.st_mode & 0o222:
        with suppress(OSError):  # Not every filesystem has hard links.
            return target.hardlink_to(source.resolve() if source.is_symlink() else source)
    with source.open("rb") as old, target.open("wb") as new:
        disk.copy(old, new, facts.st_size)
    target.chmod(0o755 if facts.st_mode & 0o100 else 0o644)
    os.utime(target, ns=(facts.st_atime_ns, facts.st_mtime_ns))
    return None
