"""This program calls a task's score.py on one output. It runs in the seats' image.

usage: score_output.py JSON

The order has `round`, `task`, `run`, `driver`, `trial` and `output` as a run's has, and these keys:
  of_a_run   Whether /output is what a run left, and not a hand-in.
  parts      The names of the task's parts.
  gpu        Whether the scorer has a GPU.
  endpoint   Whether the scorer may reach a destination.
"""

import json
import os
import sys
import time
from importlib import import_module
from typing import Any

from run_record import ROOT, Report, write_report
from scores import JURY, enter, fault, report_of

OUTPUT = ROOT / "output"


def score(order: dict[str, Any]) -> Report:
    """Call score.py, and report on it. It gets the one output, or the folder of several."""
    output = OUTPUT / order["output"] if isinstance(order["output"], str) else OUTPUT
    if order.get("of_a_run") and not (output.exists() and any(OUTPUT.iterdir())):
        return {"verdict": "fault", "detail": "its output is missing on the share; `rerun` it"}
    try:
        function = import_module("score").score
    except BaseException:
        return fault()
    return report_of(lambda: function(output, JURY / "answers"), order)


if __name__ == "__main__":
    enter(given := json.loads(sys.argv[1]))
    began = time.monotonic()
    write_report(score(given) | {"seconds": round(time.monotonic() - began, 1)})
    os._exit(0)  # A thread of score.py's must not keep the pod.
