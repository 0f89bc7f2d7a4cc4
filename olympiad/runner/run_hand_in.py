"""Runs one hand-in, in a home that is laid out as a seat's. This file runs in the seats' image.

usage: run_hand_in.py JSON
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from run_notebook import run_notebook
from run_record import RECORD, ROOT, TAIL, Log, Report, begin, failure, write_report
from run_watchers import Opens, Stalls
from seat_environment import HOME, TASKS, at_home, given, link_models
from seat_starters import hand_out
from seat_usage import memory_kills

HAND_IN = ROOT / "run/hand-in"


def lay_out(task: Path, output: str) -> Path:
    """Make the task's folder from the starter, with the hand-in copied over it.

    An output file that came with either is removed, so that only what this run writes is scored.
    """
    folder: Path = HOME / task.name
    (HOME / "tasks").symlink_to(TASKS)
    link_models()
    hand_out(task, folder)
    shutil.copytree(HAND_IN, folder, dirs_exist_ok=True, copy_function=copy_as_executable)
    (folder / output).unlink(missing_ok=True)
    return folder


def copy_as_executable(source: str, target: str) -> None:
    """Copy a file and make it executable. A hand-in keeps no modes, and any of its files may be a
    program.
    """
    Path(shutil.copyfile(source, target)).chmod(0o755)


def run_script(
    file: Path, folder: Path, environment: dict[str, str], limit: float, log: Log
) -> Report:
    streams = {"stdin": subprocess.DEVNULL, "stdout": log.pipe, "stderr": log.pipe}
    how: dict[str, Any] = {"cwd": folder, "env": environment, **streams}
    began = begin()
    script = subprocess.Popen([sys.executable, "-u", file], start_new_session=True, **how)
    try:
        status = script.wait(limit)
        report = {"verdict": "ran"} if status == 0 else {"verdict": "error", "status": status}
    except subprocess.TimeoutExpired:
        report = {"verdict": "timed out"}
    with suppress(ProcessLookupError):
        os.killpg(script.pid, signal.SIGKILL)
    return report | {"seconds": time.monotonic() - began}


def script_failure(status: int, printed: str) -> Report:
    """The report of a script that failed. After an uncaught exception Python exits with 1, and the
    exception's type is read from the last traceback.
    """
    _, frame, rest = printed[-TAIL:].rpartition('  File "')
    kind = r"(?m)^(?:\w+\.)*(\w+(?:Error|Exception))\b(.*)"
    raised = re.search(kind, rest) if frame and status == 1 else None
    error, said = raised.groups() if raised else ("SystemExit", f": exit status {status}")
    return failure(error, None, error + said)


def main(order: dict[str, Any]) -> None:
    task = TASKS / order["round"] / order["task"]
    folder, log, kills = lay_out(task, order["output"]), Log(), memory_kills()
    os.environ |= given()  # As in a seat's server. `at_home` builds on these.
    environment, file, limit = os.environ | at_home(), folder / order["run"], order["seconds"]
    stalls, hidden = Stalls(HAND_IN), [task / "data" / path for path in order.get("hidden", ())]
    opens = Opens(hidden) if hidden else None
    if file.suffix == ".ipynb":
        report = run_notebook(file, environment, limit, log)
    else:
        report = run_script(file, folder, environment, limit, log)
    printed = log.close()
    if status := report.pop("status", None):
        report |= script_failure(status, printed)
    if memory_kills() > kills:  # Then the pod ends here, and the report is all that is kept.
        where = f" by code cell {cell}" if (cell := report.get("cell")) else ""
        detail = f"a process was killed{where}. The log ends:\n{printed[-500:]}"
        report |= {"verdict": "out of memory", "detail": detail}
    with suppress(OSError):
        (RECORD / "log.txt").write_text(printed, encoding="utf-8")
    write_report(report | {"stalled": stalls.longest, "read_hidden": opens and opens.were_seen()})


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
