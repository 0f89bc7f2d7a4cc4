"""Copies a run's output, notebook and log to the share. This file runs in the seats' image.

usage: keep_output.py JSON

The contestant's code has ended by now. What it left may be anything, so no link is followed.
"""

import errno
import json
import os
import shutil
import stat
import sys
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

ROOT = Path(os.environ.get("SEAT_MOUNTS", "/"))
RECORD, KEPT, REPORT = ROOT / "run/record", ROOT / "run/kept", ROOT / "dev/termination-log"
LARGEST = 256 * 2**20
RECORDS = {"log.txt": 4 * 2**20, "executed.ipynb": 28 * 2**20}
"""The records of a run, each with its largest size. marshal/grading/model/grading_budget.py relies
on these sizes and on `LARGEST`.
"""
_CHUNK, _RESERVE = 2**23, 2**30


def keep(top: Path, path: str, target: Path, largest: int) -> dict[str, str]:
    source = top / path
    try:
        if any(each.is_symlink() for each in (source, *source.parents) if top in each.parents):
            return {"verdict": "invalid output", "detail": "it is a link"}
        if not stat.S_ISREG((facts := source.stat()).st_mode):
            return {"verdict": "invalid output", "detail": "it is not a file"}
        if facts.st_size > largest:
            return {"verdict": "invalid output", "detail": f"it is over {largest >> 20} MiB"}
        original = source.open("rb")
    except (FileNotFoundError, NotADirectoryError):
        return {"verdict": "no output"}
    except PermissionError:
        return {"verdict": "invalid output", "detail": "it cannot be read"}
    target.parent.mkdir(parents=True, exist_ok=True)
    with original:
        copy_leaving_room(original, target, facts.st_size)
    return {"verdict": "ran"}


def copy_leaving_room(original: BinaryIO, target: Path, size: int) -> None:
    """Copy a file, unless that takes the room that saves, hand-ins and cuts need.

    A file of over 5 MiB must leave 1 GiB free, and a smaller one less. The room is looked at again
    after each chunk, since other workers copy at the same time.
    """
    try:
        with target.open("wb") as copy:
            while chunk := original.read(_CHUNK):
                rest = size - copy.tell()
                if shutil.disk_usage(target.parent).free - rest < min(_RESERVE, 200 * size):
                    raise OSError(errno.ENOSPC, "the share is nearly full")
                copy.write(chunk)
                copy.flush()
                os.fsync(copy.fileno())
    except OSError:
        target.unlink(missing_ok=True)
        raise


if __name__ == "__main__":
    order, home = json.loads(sys.argv[1]), Path(os.environ["SEAT_HOME"])
    for name, largest in RECORDS.items():
        with suppress(OSError):  # A result does not depend on these.
            keep(RECORD, name, KEPT / name, largest)
    output = f"{order['task']}/{order['output']}"
    REPORT.write_text(json.dumps(keep(home, output, KEPT / "output" / order["output"], LARGEST)))
