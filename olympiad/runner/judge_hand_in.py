"""This program calls a task's judge.py, which talks to one run. It runs in the seats' image.

usage: judge_hand_in.py JSON

The docstring of this package describes the order and the report. An exception in judge.py may come
from a reply that it did not expect, so it is reported with a `rejection`, as a scorer's is.
"""

import json
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, NoReturn

from judge_link import SOCKET
from judge_runner import Failed, Runner
from judge_solution import Misuse, Solution
from run_record import Report, write_report
from run_watchers import Stalls
from scores import JURY, censored, enter, fault, report_of
from seat_environment import TASKS

_ending = threading.Lock()


def judge(runner: Runner, order: dict[str, Any]) -> Report:
    try:
        function: Callable[..., object] = import_module("judge").judge
    except BaseException:
        return dict(fault())
    # Import NumPy now, or that would be charged to the contestant's time at the first array.
    with suppress(ImportError):
        import_module("numpy")
    solution = Solution(runner, TASKS / order["round"] / order["task"] / "data", _fit_to_show)
    raised: BaseException | None = None

    def call() -> object:
        nonlocal raised
        try:
            return function(solution, JURY / "answers")
        except BaseException as error:
            raised = error
            raise

    report: Report = report_of(call, order)
    # The run ended before the contestant's code began. That stands even if the judge caught the
    # failure and gave a score.
    if runner.ended and not runner.has_begun:
        return dict(runner.ended.report)
    if isinstance(raised, Failed):
        return dict(raised.report)
    if report["verdict"] == "scored" or (raised and raised is runner.refusal):
        return report
    if isinstance(raised, Misuse) or not runner.has_begun:
        return {"verdict": "fault", "detail": report.get("detail")}
    if failure := runner.ended or (None if raised else runner.failed_call):
        return dict(failure.report)  # The judge caught it, and then had nothing to score.
    if not raised:  # It may have returned a reply of the wrong type as the score.
        return {"rejection": "the judge could not score it: TypeError"} | report
    return report


def _fit_to_show(name: str) -> str:
    """Censor a name before it is shown to the contestant.

    A judge may have made it out of hidden data, or out of what the solution said.
    """
    return str(censored(name, (JURY / "judge.py").read_text(errors="replace")))


def _end(report: Report, then: Callable[[], None] = lambda: None) -> NoReturn:
    """End the process, whichever thread calls this, and whatever threads judge.py has left."""
    with _ending:
        write_report(report)
        then()
        with suppress(Exception):
            sys.stdout.flush()
        os._exit(0)


def main(order: dict[str, Any]) -> None:
    enter(order)
    stalls = Stalls(JURY)

    def end(report: Report) -> NoReturn:
        seconds = round(min(runner.seconds, order["seconds"]), 1)
        facts = {"seconds": seconds, "stalled": stalls.longest, "failures": runner.failures()}
        _end(report | facts, runner.hang_up)

    try:
        runner = Runner(SOCKET, order, end)
    except Failed as failed:
        _end(failed.report)
    end(judge(runner, order))


if __name__ == "__main__":
    main(json.loads(sys.argv[1]))
