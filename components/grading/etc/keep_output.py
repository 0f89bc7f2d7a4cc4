"""Copies a run's output, notebook and log to the share. This file runs in the seats' image.

usage: keep_output.py JSON

The contestant's code has ended by now. What it left may be anything, so no link is followed.
"""

import json
import os
import shutil
import stat
import sys
from pathlib import Path

ROOT = Path(os.environ.get("SEAT_MOUNTS", "/"))
RECORD, KEPT, REPORT = ROOT / "run/record", ROOT / "run/kept", ROOT / "dev/termination-log"
LARGEST = 256 * 2**20


def keep(top: Path, path: str, target: Path) -> dict[str, str]:
    source = top / path
    try:
        if any(each.is_symlink() for each in (source, *source.parents) if top in each.parents):
            return {"verdict": "invalid output", "detail": "it is a link"}
        if not stat.S_ISREG((facts := source.stat()).st_mode):
            return {"verdict": "invalid output", "detail": "it is not a file"}
        if facts.st_size > LARGEST:
            return {"verdict": "invalid output", "detail": f"it is over {LARGEST >> 20} MiB"}
        original = source.open("rb")
    except (FileNotFoundError, NotADirectoryError):
        return {"verdict": "no output"}
    except PermissionError:
        return {"verdict": "invalid output", "detail": "it cannot be read"}
    target.parent.mkdir(parents=True, exist_ok=True)
    with original, target.open("wb") as copy:
        shutil.copyfileobj(original, copy)
        copy.flush()
        os.fsync(copy.fileno())
    return {"verdict": "ran"}


if __name__ == "__main__":
    order, home = json.loads(sys.argv[1]), Path(os.environ["SEAT_HOME"])
    for name in ("executed.ipynb", "log.txt"):
        keep(RECORD, name, KEPT / name)
    output = f"{order['task']}/{order['output']}"
    REPORT.write_text(json.dumps(keep(home, output, KEPT / "output" / order["output"])))
