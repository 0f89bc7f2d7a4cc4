"""How a Job ended, and whose doing that was. Pure.

A run's report comes from where the contestant's code ran, so nothing in it is taken on trust.
"""

import builtins
import json
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.hand_in import Step
from olympiad.marshal.hall.model.kube_objects import Object

SETUP_SECONDS = 90
"""What a run's container may take beyond the limit, to copy, and to start and stop its kernel."""
SILENCE_SECONDS = 180
"""How long past its limit a silent run is left. By then a lost worker would have been noticed."""
STALL_SECONDS = 10
"""A worker or a share that stands still for longer than this may have caused a time-out."""
STUCK_SECONDS = 15 * 60
_ERRORS = {
    *(n for n, it in vars(builtins).items() if isinstance(it, type) and issubclass(it, Exception)),
    *("CalledProcessError", "DeadKernelError", "KeyboardInterrupt", "LinAlgError", "NotANotebook"),
    *("StdinNotImplementedError", "SystemExit", "UsageError"),
}
"""The exceptions that a contestant is told by name. Their own could spell the hidden data."""
_OF_A_RUN = (Verdict.RAN, Verdict.TIMED_OUT, Verdict.OUT_OF_MEMORY, Verdict.ERROR)
_MOST_CELLS, _LONGEST_DETAIL = 10_000, 2000


@dataclass(frozen=True)
class Interruption:
    """An end that is no fault of the contestant's or of the task's."""

    why: str
    counts: bool = True
    is_refusal: bool = False
    """Whether the worker's kubelet would not admit the pod."""


@dataclass(frozen=True)
class Outcome:
    verdict: Verdict
    began: float
    fields: dict[str, Any] = field(default_factory=dict)
    """Further fields of its journal entry."""


def ending(
    step: Step, job: Object, pod: Object | None, now: float
) -> Outcome | Interruption | None:
    """How the Job ended, or None while it goes on.

    Up to the time `now`, the Job and its pod are known to have been as they are given here.
    """
    if not pod:
        if job.get("status", {}).get("failed"):
            return Interruption("its pod was removed", counts=False)
        is_stuck = now > _time(job["metadata"]["creationTimestamp"]) + STUCK_SECONDS
        return Interruption("no pod could be made for it") if is_stuck else None
    status = pod.get("status", {})
    last = _state(status, "containerStatuses")
    first = last if step.scores else _state(status, "initContainerStatuses")
    began = _time(_details(first).get("startedAt")) or now

    if last.get("terminated", {}).get("exitCode") == 0:
        if step.scores:
            return _score(_report(last), began)
        return _run(step, first["terminated"], _report(last), began)
    if _was_refused(status):
        why = f"{status.get('reason')}: {status.get('message', '')[:300]}"
        return Interruption(why, counts=False, is_refusal=True)
    if status.get("reason") == "Evicted" and "exceeds the limit" in status.get("message", ""):
        full = {"detail": status["message"]} | ({} if step.scores else {"error": "OSError"})
        return Outcome(Verdict.FAULT if step.scores else Verdict.ERROR, began, full)
    if taken := _disruption(pod):
        return taken
    # A kubelet starts nothing after a container in which any process was killed for memory.
    if (end := first.get("terminated")) and (end["exitCode"] or end.get("reason") == "OOMKilled"):
        return _crash(step, end, began)
    if status.get("phase") == "Failed":
        why = status.get("message") or last.get("terminated", {}).get("message") or "it failed"
        return Interruption(why[-300:])
    if "running" in first:
        if now < began + step.rules.seconds + SILENCE_SECONDS:
            return None
        if step.scores:
            return Outcome(Verdict.FAULT, began, {"detail": "score.py did not end"})
        return Interruption("it gave no report, long after its time limit")
    since = (end or {}).get("finishedAt") or _condition(pod, "PodScheduled").get(
        "lastTransitionTime"
    )
    if since and now > _time(since) + STUCK_SECONDS:
        return Interruption(f"it is stuck: {_details(first).get('reason')}")
    return None


def _was_refused(status: Object) -> bool:
    """A kubelet begins the message of every refusal alike, whatever its reason."""
    reason = status.get("reason", "")
    is_known = reason.startswith("OutOf") or reason == "UnexpectedAdmissionError"
    return bool(is_known or status.get("message", "").startswith("Pod was rejected"))


def _run(step: Step, end: Object, kept: Object, began: float) -> Outcome | Interruption:
    report, limit = _parsed(end.get("message")), step.rules.seconds
    whole = _time(end.get("finishedAt")) - began
    verdict = next((each for each in _OF_A_RUN if each == report.get("verdict")), Verdict.ERROR)
    seconds = min(limit, max(0, _number(report.get("seconds")) or 0))
    if verdict is Verdict.RAN and whole > limit + SETUP_SECONDS:  # A slow start, or a forgery.
        return Interruption(f"it reports {seconds:.0f} s, but its container took {whole:.0f} s")
    if verdict is Verdict.TIMED_OUT and (_number(report.get("stalled")) or 0) > STALL_SECONDS:
        return Interruption("it timed out while its worker or the share stood still")
    fields: dict[str, Any] = {"seconds": round(seconds, 1), "detail": _text(report.get("detail"))}
    if step.hand_in.receipt.hidden and isinstance(report.get("read_hidden"), bool):
        fields["read_hidden"] = report["read_hidden"]
    if verdict is Verdict.RAN and "verdict" not in kept:
        return Interruption("its output was not reported on")
    if verdict is Verdict.RAN:
        why = dict.fromkeys(("detail", "message"), kept.get("detail"))  # One of a few fixed texts.
        return Outcome(Verdict(kept["verdict"]), began, fields | why)
    if verdict is Verdict.ERROR:
        error, cell = _text(report.get("error")), _number(report.get("cell"))
        fields["error"] = error if error in _ERRORS else "Exception"
        fields["cell"] = int(cell) if cell and 1 <= cell <= _MOST_CELLS else None
    return Outcome(verdict, began, fields)


def _score(report: Object, began: float) -> Outcome:
    """A scorer's outcome. Its report is trusted, since only the task's own code ran there."""
    if "verdict" not in report:
        return Outcome(Verdict.FAULT, began, {"detail": "score.py ended its process"})
    names = ("live", "final", "message", "rejection", "detail", "seconds")
    return Outcome(Verdict(report["verdict"]), began, {name: report.get(name) for name in names})


def _crash(step: Step, end: Object, began: float) -> Outcome | Interruption:
    """The ending of a container that failed.

    A run writes `begun` just before the contestant's first line.
    """
    why = f"{end.get('reason')}, exit status {end['exitCode']}"
    if end.get("reason") not in ("Error", "OOMKilled"):  # As when its worker was restarted.
        return Interruption(why)
    if step.scores:
        return Outcome(Verdict.FAULT, began, {"detail": f"score.py was killed: {why}"})
    if end["reason"] == "OOMKilled" and (report := _parsed(end.get("message"))):
        return Outcome(Verdict.OUT_OF_MEMORY, began, {"detail": _text(report.get("detail"))})
    # The runner outlives the contestant's code, so this is its own crash, or it was killed.
    return Interruption(f"{why}: {end.get('message', '')[-300:]}")


def _disruption(pod: Object) -> Interruption | None:
    target = _condition(pod, "DisruptionTarget")
    if target.get("reason") == "PreemptionByScheduler":
        return Interruption("it made way", counts=False)
    if target or "deletionTimestamp" in pod["metadata"]:
        return Interruption(target.get("message") or "its pod was removed")
    return None


def _condition(pod: Object, kind: str) -> Object:
    every = pod.get("status", {}).get("conditions", ())
    return next((each for each in every if (each["type"], each["status"]) == (kind, "True")), {})


def _state(status: Object, containers: str) -> Object:
    return dict((status.get(containers) or [{}])[0].get("state", {}))


def _details(state: Object) -> Object:
    """The details of a container's state, whether that is waiting, running or terminated."""
    return next(iter(state.values()), {})


def _report(state: Object) -> Object:
    return _parsed(state["terminated"].get("message"))


def _parsed(message: str | None) -> Object:
    try:
        return dict(json.loads(message or ""))
    except (RecursionError, TypeError, ValueError):
        return {}


def _number(value: object) -> float | None:
    return float(value) if isinstance(value, int | float) and abs(value) < 1e9 else None


def _text(value: object) -> str | None:
    return value[-_LONGEST_DETAIL:] if isinstance(value, str) else None


def _time(stamp: str | None) -> float:
    return datetime.fromisoformat(stamp).timestamp() if stamp else 0
