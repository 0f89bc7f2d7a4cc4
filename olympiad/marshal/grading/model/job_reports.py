"""Working out how a step ended from the reports of its programs. Pure.

A run's report comes from where the contestant's code ran, so nothing in it is taken on trust. Those
of a scorer and a judge are trusted, since only the task's own code ran there.
"""

import builtins
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.hand_in import Step
from olympiad.marshal.grading.model.job_plan import JUDGE, KEEP, RUN, SCORE
from olympiad.marshal.tasks.model.data_sets import DataSet

STALL_SECONDS = 10
"""A worker or a share that stands still for longer than this may have caused a time-out."""
_ERRORS = {
    *(n for n, it in vars(builtins).items() if isinstance(it, type) and issubclass(it, Exception)),
    *("CalledProcessError", "DeadKernelError", "KeyboardInterrupt", "LinAlgError", "NotANotebook"),
    *("StdinNotImplementedError", "SystemExit", "UsageError"),
}
"""The exceptions that a contestant is told by name. Their own could spell the hidden data."""
_OF_A_RUN = (Verdict.RAN, Verdict.TIMED_OUT, Verdict.OUT_OF_MEMORY, Verdict.ERROR)
_OF_A_SCORE = ("live", "final", "parts", "message", "rejection", "detail", "seconds")
_MOST_CELLS, _LONGEST_NAME, _LONGEST_DETAIL = 10_000, 100, 2000
Report = Mapping[str, Any]


@dataclass(frozen=True)
class Interruption:
    """An end that is no fault of the contestant's or of the task's."""

    why: str
    counts: bool = True
    is_refusal: bool = False
    """Whether the worker's kubelet would not admit the pod."""
    at_last: "Outcome | None" = None
    """The outcome to record if the last try also ends like this. With None it is a fault."""


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    began: float
    fields: dict[str, Any] = field(default_factory=dict)
    """Further fields of its journal entry."""


def parsed(message: str | None) -> Report:
    """A program's report, which is empty if it left none that can be read."""
    try:
        return dict(json.loads(message or ""))
    except (RecursionError, TypeError, ValueError):
        return {}


def outcome_of(step: Step, reports: Mapping[str, Report], began: float) -> Outcome | Interruption:
    """How a step ended, from the report of each of its programs, by name."""
    if SCORE in reports:
        return _score(reports[SCORE], "score.py", began)
    timer, judge = reports.get(JUDGE, reports[RUN]), reports.get(JUDGE, {})
    has_stalled = (_number(timer.get("stalled")) or 0) > STALL_SECONDS
    failures = timer.get("verdict"), *judge.get("failures", ())
    if has_stalled and (Verdict.TIMED_OUT in failures or judge.get("is_overdue")):
        return Interruption("it timed out while its worker or the share stood still")
    if JUDGE in reports:
        return _judged(step, judge, reports[RUN], began)
    return _run(step, reports[RUN], reports[KEEP], began)


def out_of_memory(run: Report, began: float) -> Outcome:
    return Outcome(Verdict.OUT_OF_MEMORY, began, {"detail": _text(run.get("detail"))})


def overdue_scorer(step: Step, began: float) -> Outcome:
    return Outcome(Verdict.FAULT, began, {"detail": f"score.py did not end in {step.seconds:g} s"})


def _run(step: Step, report: Report, kept: Report, began: float) -> Outcome | Interruption:
    verdict = next((each for each in _OF_A_RUN if each == report.get("verdict")), Verdict.ERROR)
    seconds = min(step.seconds, max(0, _number(report.get("seconds")) or 0))
    fields: dict[str, Any] = {"seconds": round(seconds, 1), "detail": _text(report.get("detail"))}
    if step.hand_in.receipt.hidden and isinstance(report.get("read_hidden"), bool):
        fields["read_hidden"] = report["read_hidden"]
    if verdict is Verdict.RAN and "verdict" not in kept:
        return Interruption("its output was not reported on")
    has_failed = (kept["verdict"] if verdict is Verdict.RAN else verdict) != Verdict.RAN
    if (
        has_failed
        and report.get("lacked_memory")
        and step.leaves_it_open(Verdict.OUT_OF_MEMORY, {})
    ):
        return out_of_memory(report, began)  # A file may be missing only because its maker died.
    if verdict is Verdict.RAN:
        # The detail is one of a few fixed texts, so the contestant may see it.
        why = dict.fromkeys(("detail", "message"), kept.get("detail"))
        return Outcome(Verdict(kept["verdict"]), began, fields | why)
    error = _error(step, report) if verdict is Verdict.ERROR else {}
    return Outcome(verdict, began, fields | error)


def _judged(step: Step, judge: Report, run: Report, began: float) -> Outcome | Interruption:
    """How a judged run ended.

    The judge's report decides, and the run's can only show that a failure was for lack of memory.
    """
    if judge.get("verdict") == "interrupted":
        return Interruption(judge["detail"])
    end, was_killed = _score(judge, "judge.py", began), run.get("verdict") == Verdict.OUT_OF_MEMORY
    is_error = end.verdict is Verdict.ERROR
    if was_killed and (is_error or step.leaves_it_open(Verdict.OUT_OF_MEMORY, {})):
        return out_of_memory(run, began)
    end = Outcome(end.verdict, began, end.fields | _error(step, judge)) if is_error else end
    # A judge may have scored what was left. If a full slice might have done more, that score must
    # not pass for the live one, by which another hand-in would count.
    ends = end, *(_caught(step, judge, each, began) for each in judge.get("failures", ()))
    return next((each for each in ends if step.leaves_it_open(each.verdict, each.fields)), end)


def _caught(step: Step, judge: Report, kind: str, began: float) -> Outcome:
    """The outcome that one of a judge's `failures` would have been, had it not been caught."""
    fields = {"seconds": judge.get("seconds"), "detail": f"the judge caught this failure: {kind}"}
    if kind in (Verdict.TIMED_OUT, Verdict.OUT_OF_MEMORY):
        return Outcome(Verdict(kind), began, fields)
    return Outcome(Verdict.ERROR, began, fields | _error(step, {"error": kind}))


def _score(report: Report, program: str, began: float) -> Outcome:
    if "verdict" not in report:
        return Outcome(Verdict.FAULT, began, {"detail": f"{program} ended its process"})
    return Outcome(Verdict(report["verdict"]), began, {it: report.get(it) for it in _OF_A_SCORE})


def _error(step: Step, report: Report) -> dict[str, Any]:
    """An exception's type and cell.

    On hidden data only well-known types are named, since a class of the contestant's own could
    spell that data in its name.
    """
    error, cell = _text(report.get("error")), _number(report.get("cell"))
    is_told = error in _ERRORS or step.data_set is DataSet.PUBLIC
    return {
        "error": error[:_LONGEST_NAME] if error and is_told else "Exception",
        "cell": int(cell) if cell and 1 <= cell <= _MOST_CELLS else None,
    }


def _number(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and abs(value) < 1e9 else None


def _text(value: object) -> str | None:
    return value[-_LONGEST_DETAIL:] if isinstance(value, str) else None
