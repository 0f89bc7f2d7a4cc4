"""Runs a contestant's code, in grading or in a seat. This file runs in the seats' image."""

import traceback
from pathlib import Path
from typing import Any

from run_clock import Clock, JudgedClock
from run_record import Log, Report
from run_script import run_script

DRIVER = "public/driver.py"
INSIDE_A_RUN = "OLYMPIAD_RUN"
"""A variable that is set for the contestant's code."""


def run_code(
    task: Path,
    folder: Path,
    order: dict[str, Any],
    environment: dict[str, str],
    clock: Clock,
    log: Log,
) -> Report:
    """Run the contestant's notebook or script, and any driver, and return the report.

    The verdict is `fault` if the driver is so broken that nothing was run.
    """
    file = folder / order["run"] if order.get("run") else None
    driver = task / DRIVER if order.get("driver") else None
    alone = {"mode": "unjudged"} if order.get("unjudged") else {}
    how = clock.ask() if isinstance(clock, JudgedClock) else alone
    if how is None:
        return {"verdict": "ran", "seconds": 0}
    try:
        if driver:
            compile(driver.read_bytes(), driver.name, "exec")
    except (OSError, SyntaxError, ValueError) as error:
        said = "".join(traceback.format_exception_only(error))
        return clock.stop({"verdict": "fault", "detail": f"driver.py is broken:\n{said[:500]}"})
    environment = environment | {INSIDE_A_RUN: "1"}
    paths = {"file": file and str(file), "driver": driver and str(driver)}
    setup = how | paths if how or driver else None
    if file and file.suffix == ".ipynb":
        from run_notebook import run_notebook  # Its libraries are slow to import.

        return run_notebook(file, environment, clock, log, setup)
    return run_script(file, folder, environment, clock, log, setup)
