"""Copies a run's outputs, notebook and log to the share. This file runs in the seats' image.

usage: keep_output.py JSON

The order has `task`, `output` and `judged` as a run's has, and these keys:
  largest   The most bytes that the outputs may have together.
  parts     The task's parts. If it has any, one output that is missing does not void the others.

What the contestant's code left may be anything, so no link is followed. A report names no file of
theirs, since a name could spell the hidden data.
"""

import errno
import json
import os
import shutil
import stat
import sys
import time
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, BinaryIO

from run_record import RECORD, ROOT, Report, write_report

KEPT = ROOT / "run/kept"
RECORDS = {"executed.ipynb": 28 * 2**20, "log.txt": 4 * 2**20}
"""The records of a run, each with its largest size. marshal/grading/model/grading_budget.py relies
on these sizes.
"""
MOST_OUTPUTS, _LONGEST_PATH = 10_000, 255
_CHUNK, _RESERVE = 2**23, 2**30


class Invalid(Exception):
    """An output that cannot be kept. Its contestant is told the message."""


def output_paths(folder: Path, order: dict[str, Any]) -> list[str]:
    """The paths in a task's folder that would be its outputs."""
    output = order["output"] or []
    return [output] if isinstance(output, str) else [*_fitting(folder, output)]


def keep_outputs(
    home: Path, order: dict[str, Any], keep: Callable[[Path, str], None], old: Container[str] = ()
) -> Report:
    """Give `keep` each output's file and path, but for those that are `old`, if they are valid."""
    folder, output = home / order["task"], order["output"] or []
    names = [output] if isinstance(output, str) else output
    try:
        paths = (path for path in output_paths(folder, order) if path not in old)
        sizes = {path: _size(home, folder / path) for path in paths}
        found = {path: size for path, size in sizes.items() if size is not None}
        if names and not found:
            return {"verdict": "no output"}
        exact = (name for name in names if not {*"*?["} & {*name})
        lacking = [name for name in exact if not any(_fits(path, name) for path in found)]
        if lacking and not order.get("parts"):
            return {"verdict": "no output", "detail": f"{lacking[0]} is missing"}
        if sum(found.values()) > order["largest"]:
            subject = "it is" if len(found) == 1 else "together they are"
            raise Invalid(f"{subject} over {order['largest'] / 2**20:g} MiB")
        for path in found:
            keep(folder / path, path)
    except Invalid as why:
        return {"verdict": "invalid output", "detail": str(why)}
    return {"verdict": "ran"}


def _fitting(folder: Path, patterns: list[str]) -> Iterator[str]:
    """The paths that fit the patterns, as in a task's `submit`. A folder stands for all in it."""
    unread, count = [""], 0
    while unread:
        prefix, entries = unread.pop(), []
        with suppress(OSError):
            entries = list(os.scandir(folder / prefix))
        for entry in entries:
            path = prefix + entry.name
            if entry.is_dir(follow_symlinks=False):
                unread.append(f"{path}/")
            elif any(_fits(path, each) for each in patterns) and not entry.is_dir():
                if (count := count + 1) > MOST_OUTPUTS:
                    raise Invalid(f"there are over {MOST_OUTPUTS:,} files")
                if len(path) > _LONGEST_PATH or not path.isprintable() or "\\" in path:
                    raise Invalid("a file's name is too long, or has an odd character")
                yield path


def _fits(path: str, pattern: str) -> bool:
    """A hidden path, like a checkpoint, fits only a hidden pattern."""
    is_shown = "/." in f"/{pattern}" or "/." not in f"/{path}"
    is_alike = path == pattern or fnmatchcase(path, pattern) or fnmatchcase(path, f"{pattern}/*")
    return is_shown and is_alike


def _size(top: Path, file: Path) -> int | None:
    """The size of a plain file below `top`, or None if there is nothing of that name."""
    try:
        if any(each.is_symlink() for each in (file, *file.parents) if top in each.parents):
            raise Invalid("it is a link")
        if not stat.S_ISREG((facts := file.stat()).st_mode):
            raise Invalid("it is not a file")
    except (FileNotFoundError, NotADirectoryError):
        return None
    except PermissionError:
        raise Invalid("it cannot be read") from None
    return facts.st_size


def _copy(source: Path, target: Path, largest: int) -> None:
    """Copy an output if it is a plain file of at most `largest` bytes.

    That is checked again once it is open, since beside a judge the run may still be changing it.
    """
    try:
        original = os.fdopen(os.open(source, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb")
    except PermissionError:
        raise Invalid("it cannot be read") from None
    with original:
        facts = os.fstat(original.fileno())
        if stat.S_ISREG(facts.st_mode) and facts.st_size <= largest:
            target.parent.mkdir(parents=True, exist_ok=True)
            copy_leaving_room(original, target, facts.st_size)


def copy_leaving_room(original: BinaryIO, target: Path, size: int) -> None:
    """Copy a file, unless that takes the room that saves, hand-ins and cuts need.

    A file of over 5 MiB must leave 1 GiB free, and a smaller one less. The room is looked at again
    after each chunk, since other workers copy at the same time.
    """
    try:
        with target.open("wb") as copy:
            while chunk := original.read(min(_CHUNK, size - copy.tell())):
                rest = size - copy.tell()
                if shutil.disk_usage(target.parent).free - rest < min(_RESERVE, 200 * size):
                    raise OSError(errno.ENOSPC, "the share is nearly full")
                copy.write(chunk)
                copy.flush()
                os.fsync(copy.fileno())
    except OSError:
        target.unlink(missing_ok=True)
        raise


def main(order: dict[str, Any]) -> None:
    # Beside a judge this starts with the run, and otherwise after it. A run writes its log last.
    while order.get("judged") and not os.path.lexists(RECORD / "log.txt"):
        time.sleep(0.2)
    for name, largest in RECORDS.items():
        with suppress(OSError, Invalid):  # A result does not depend on these.
            _copy(RECORD / name, KEPT / name, largest)

    def keep(file: Path, path: str) -> None:
        _copy(file, KEPT / "output" / path, order["largest"])

    write_report(keep_outputs(Path(os.environ["SEAT_HOME"]), order, keep))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
