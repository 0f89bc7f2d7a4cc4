"""The files of a folder on the organiser's laptop, as they are to be on the share."""

import os
import stat
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from olympiad.errors import BadInput
from olympiad.marshal.tasks.model.public_files import is_clutter

MOST_FILES = 2_000_000

Guard = Callable[[str, Path], None]
"""Given a path and where it really is, raises if a link has led where it must not."""


class LocalFile(NamedTuple):
    source: str | bytes
    """Its path, or its content."""
    size: int
    stamp: int
    executable: bool = False


def files_in(folder: Path, prefix: str, guard: Guard = lambda *_: None) -> dict[str, LocalFile]:
    """Every file, by `prefix` and its path. A link counts as what it leads to."""
    found = {}
    try:
        for path, file in _walk(folder, prefix, (folder.resolve(),), guard):
            found[path] = file
            if len(found) > MOST_FILES:
                raise BadInput(f"{folder} has over {MOST_FILES:,} files, which is the limit")
    except OSError as error:
        raise BadInput(f"cannot read {error.filename}: {error.strerror}") from None
    return found


def local_file(source: str, facts: os.stat_result) -> LocalFile:
    # With ctime, since unpacking an archive can change a file and keep its size and mtime.
    stamp = facts.st_mtime_ns + facts.st_ctime_ns
    return LocalFile(source, facts.st_size, stamp, bool(facts.st_mode & stat.S_IXUSR))


def _walk(
    folder: Path, prefix: str, above: tuple[Path, ...], guard: Guard
) -> Iterator[tuple[str, LocalFile]]:
    guard(prefix, above[-1])
    with os.scandir(folder) as listing:
        entries = sorted(listing, key=lambda entry: entry.name)
    for entry in entries:
        if is_clutter(entry.name):
            continue
        path = f"{prefix}/{entry.name}"
        real = _target(entry, path, above) if entry.is_symlink() else None
        if entry.is_dir():
            yield from _walk(Path(entry), path, (*above, real or above[-1] / entry.name), guard)
        elif entry.is_file():
            if real:
                guard(path, real)
            yield path, local_file(entry.path, entry.stat())


def _target(link: os.DirEntry[str], path: str, above: tuple[Path, ...]) -> Path:
    """A broken link is not skipped: it may lead to a disk that is not plugged in."""
    if not Path(link).exists():
        raise BadInput(f"{path} is a link to {Path(link).readlink()}, which does not exist")
    if any(each.is_relative_to(real := Path(link).resolve()) for each in above):
        raise BadInput(f"{path} is a link to a folder that it is in")
    return real
