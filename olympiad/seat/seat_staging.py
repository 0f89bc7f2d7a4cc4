"""Putting a hand-in's files aside at the press. This file runs in the seat's image.

The contestant can then go on working while the steward is slow or away. The steward trusts none of
it: it selects the files again, and takes none that was written after the gate's time.
"""

import os
import shutil
import unicodedata
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path

_MOST_FILES = 2000


def stage(folder: Path, copy: Path, submit: Sequence[str], size: int) -> bool:
    """Copy the files that the task's patterns may select.

    If they are too large, are being written, or do not fit into the home, return False and leave no
    copy.
    """
    try:
        found = {path: path.stat() for path in _selected(folder, submit)}
        if len(found) > _MOST_FILES or sum(each.st_size for each in found.values()) > 2 * size:
            return False
        copy.mkdir(parents=True)
        for path in sorted(found, key=lambda each: found[each].st_size):  # Notebooks come first.
            (target := copy / path.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)  # Over NFS, closing it reports a full quota.
            if _stamp(path.stat()) != _stamp(found[path]):
                raise OSError(f"{path} is being written")
    except OSError:
        shutil.rmtree(copy, ignore_errors=True)
        return False
    return True


def _selected(folder: Path, submit: Sequence[str]) -> Iterator[Path]:
    patterns = [_composed(pattern + below) for pattern in submit for below in ("", "/*")]
    for parent, _, names in () if folder.is_symlink() else os.walk(folder):
        for path in (Path(parent, name) for name in names):
            name = _composed(str(path.relative_to(folder)))
            is_wanted = any(fnmatchcase(name, pattern) for pattern in patterns)
            if is_wanted and path.is_file() and not path.is_symlink():
                yield path


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _stamp(facts: os.stat_result) -> tuple[int, int, int]:
    return facts.st_ino, facts.st_size, facts.st_mtime_ns
