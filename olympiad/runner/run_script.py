"""Runs a script, or a driver, as a process of its own. This file runs in the seats' image."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from run_clock import Clock
from run_record import TAIL, Log, Report, failure

_SOLUTION = Path(__file__).with_name("run_solution.py")


def run_script(
    file: Path | None,
    folder: Path,
    environment: dict[str, str],
    clock: Clock,
    log: Log,
    setup: dict[str, Any] | None,
) -> Report:
    """Run a script in a new process, and return the report.

    `setup` is passed to run_solution.py, and is given only for a task with a judge or a driver.
    """
    streams = {"stdin": subprocess.DEVNULL, "stdout": log.pipe, "stderr": log.pipe}
    how: dict[str, Any] = {"cwd": folder, "env": environment, **streams}
    arguments = [str(_SOLUTION), json.dumps(setup)] if setup else [str(file)]
    clock.start()
    script = subprocess.Popen([sys.executable, "-u", *arguments], start_new_session=True, **how)
    try:
        while script.poll() is None and not clock.is_over():
            with suppress(subprocess.TimeoutExpired):
                script.wait(0.02)
        status = script.poll()
    finally:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(script.pid, signal.SIGKILL)
    if status:
        return clock.stop(_failure(status, log.close()))
    return clock.stop({"verdict": "timed out" if status is None else "ran"})


def _failure(status: int, printed: str) -> Report:
    """The report of a script that failed. After an uncaught exception Python exits with 1, and the
    exception's type is read from the last traceback.
    """
    tail = printed[-TAIL:]
    _, frame, rest = tail.rpartition('  File "')
    kind = r"(?m)^(?:\w+\.)*(\w+(?:Error|Exception))\b(.*)"
    if not (raised := re.search(kind, rest) if frame and status == 1 else None):
        return failure("SystemExit", None, f"SystemExit: exit status {status}")
    trace = tail[max(0, tail.rfind("Traceback (most recent call last)")) :]
    return failure(raised[1], None, raised[1] + raised[2], trace)
