"""Runs one hand-in, in a home that is laid out as a seat's. This file runs in the seats' image.

usage: run_hand_in.py JSON

The docstring of this package describes the order and the report.
"""

import json
import os
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from judge_link import SOCKET
from run_clock import Clock, JudgedClock
from run_code import run_code
from run_network import await_closed_network
from run_record import RECORD, ROOT, Log, tells_of_no_memory, write_report
from run_watchers import Opens, Stalls
from seat_environment import HOME, TASKS, in_task
from seat_starters import hand_out
from seat_usage import memory_kills

HAND_IN = ROOT / "run/hand-in"


def lay_out(task: Path, outputs: list[str]) -> Path:
    """Make the task's folder from the starter, with the hand-in copied over it.

    An output file that came with either is removed, so that only what this run writes is scored.
    """
    folder: Path = HOME / task.name
    (HOME / "tasks").symlink_to(TASKS)
    hand_out(task, folder)
    for each in sorted(HAND_IN.rglob("*")):
        copy_over(each, folder / each.relative_to(HAND_IN))
    for pattern in outputs:
        for path in {folder / pattern, *folder.glob(pattern)}:
            # Do not follow the link into the task's data.
            if path.resolve().is_relative_to(folder.resolve()):
                shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    return folder


def copy_over(source: Path, target: Path) -> None:
    """Make a file or folder of the hand-in, even where the starter has the other of the two.

    A hand-in keeps no modes, and any of its files may be a program, so each is made executable.
    """
    if target.is_symlink() or target.is_file():
        target.unlink()
    if source.is_dir():
        target.mkdir(exist_ok=True)
    else:
        shutil.rmtree(target, ignore_errors=True)
        shutil.copyfile(source, target).chmod(0o755)


def main(order: dict[str, Any]) -> None:
    if os.environ.get("SEAT") == "grading":  # On an author's laptop, nothing closes the network.
        await_closed_network()
    task, output = TASKS / order["round"] / order["task"], order.get("output") or []
    clock = JudgedClock(SOCKET, _begun) if order.get("judged") else Clock(order["seconds"], _begun)
    folder = lay_out(task, [output] if isinstance(output, str) else output)
    log, kills = Log(), memory_kills()
    os.environ |= in_task(order["round"], order["task"])
    stalls, hidden = Stalls(HAND_IN), [task / "data" / path for path in order.get("hidden", ())]
    opens = Opens(task / "data", hidden) if hidden else None
    report = run_code(task, folder, order, dict(os.environ), clock, log)
    if report["verdict"] == "fault" and not order.get("judged"):
        # Crash instead of reporting, since the steward believes no run's report that blames the
        # jury.
        sys.exit(report["detail"])
    printed = log.close()
    if (trace := report.pop("traceback", None)) and order.get("trial"):
        report["detail"] = trace
    if memory_kills() > kills:  # Then the pod ends here, and the report is all that is kept.
        where = f" by code cell {cell}" if (cell := report.get("cell")) else ""
        detail = f"a process was killed{where}. The log ends:\n{printed[-500:]}"
        report |= {"verdict": "out of memory", "detail": detail}
    report |= {"lacked_memory": True} if tells_of_no_memory(printed) else {}
    write_report(report | {"stalled": stalls.longest, "read_hidden": opens and opens.were_seen()})
    with suppress(OSError):  # Beside a judge, the log's arrival says that the run is over.
        (draft := RECORD / "log.part").write_text(printed, encoding="utf-8")
        draft.replace(RECORD / "log.txt")


def _begun() -> None:
    write_report({"begun": True})


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
