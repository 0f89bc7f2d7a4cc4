"""How a Job ended, and whose doing that was, from what Kubernetes says of its pod. Pure."""

from datetime import datetime

from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.hand_in import Step
from olympiad.marshal.grading.model.job_plan import (
    JUDGE,
    KEEP,
    RUN,
    SCORE,
    is_judged,
    judges_seconds,
)
from olympiad.marshal.grading.model.job_reports import Interruption as Interruption
from olympiad.marshal.grading.model.job_reports import Outcome as Outcome
from olympiad.marshal.grading.model.job_reports import (
    Report,
    out_of_memory,
    outcome_of,
    overdue_scorer,
    parsed,
)
from olympiad.marshal.hall.model.kube_objects import Object

SETUP_SECONDS = 90
"""What a run's container may take beyond the limit, to copy, and to start and stop its kernel."""
SILENCE_SECONDS = 180
"""How long past its limit a silent run is left. By then a lost worker would have been noticed."""
RECORDS_SECONDS = 60
"""How long a judge's verdict waits for the run to end, and for its log to be kept."""
STUCK_SECONDS = 15 * 60
"""How long a pod may take to start, or to copy each GiB that its outputs may have."""
_BY_A_SIGNAL = 128
"""A container that a signal has ended has this exit status, plus the signal's number."""
_States = dict[str, Object]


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
    states = _states(step, status := pod.get("status", {}))
    first, *_ = states.values()
    began = _time(_details(first).get("startedAt")) or now

    if _has_succeeded(step, states):
        return _as_reported(step, states, began)
    if trouble := _trouble(step, pod, began):
        return trouble
    # A kubelet starts nothing after a container in which any process was killed for memory.
    if (end := first.get("terminated")) and (end["exitCode"] or _was_killed(end)):
        return _crash(step, end, began)
    if end and JUDGE in states:
        return _after_the_judge(step, states, began, now)
    if status.get("phase") == "Failed":
        last = states.get(KEEP, first).get("terminated", {})
        return Interruption((status.get("message") or last.get("message") or "it failed")[-300:])
    if "running" in first:
        return _if_overdue(step, began, now)
    since = (end or {}).get("finishedAt") or _condition(pod, "PodScheduled").get(
        "lastTransitionTime"
    )
    patience = STUCK_SECONDS * max(1, step.rules.output_size / 2**30 if end else 1)
    if since and now > _time(since) + patience:
        return Interruption(f"it is stuck: {_details(first).get('reason')}")
    return None


def _states(step: Step, status: Object) -> _States:
    """The state of each container by name. The first is that of the program that decides."""
    earlier, later = (
        status.get(it) or [{}] for it in ("initContainerStatuses", "containerStatuses")
    )
    if is_judged(step):
        named = {each.get("name"): each for each in later}
        found = {name: named.get(name, {}) for name in (JUDGE, RUN, KEEP)}
    else:
        found = {SCORE: later[0]} if step.scores else {RUN: earlier[0], KEEP: later[0]}
    return {name: each.get("state", {}) for name, each in found.items()}


def _has_succeeded(step: Step, states: _States) -> bool:
    last = states.values() if is_judged(step) else [*states.values()][-1:]
    return all(each.get("terminated", {}).get("exitCode") == 0 for each in last)


def _as_reported(step: Step, states: _States, began: float) -> Outcome | Interruption:
    end = outcome_of(step, _reports(states), began)
    if step.scores or JUDGE in states or _reports(states)[RUN].get("verdict") != Verdict.RAN:
        return end
    whole = _time(states[RUN]["terminated"].get("finishedAt")) - began
    # Either the worker was slow, or the report's time is forged.
    if isinstance(end, Outcome) and whole > step.seconds + SETUP_SECONDS:
        seconds = end.fields["seconds"]
        return Interruption(f"it reports {seconds:.0f} s, but its container took {whole:.0f} s")
    return end


def _after_the_judge(
    step: Step, states: _States, began: float, now: float
) -> Outcome | Interruption | None:
    """The ending of a pod whose judge has reported, and whose other containers have not all."""
    run, reports = states[RUN].get("terminated"), _reports(states)
    if run and _was_killed(run):
        reports[RUN] = {**reports[RUN], "verdict": Verdict.OUT_OF_MEMORY}
    # If the runner crashed, the judge may have mistaken that for a failure of the contestant's.
    elif run and run["exitCode"]:
        return _crashed_run(run, began)
    has_ended = run and (run["exitCode"] or "terminated" in states[KEEP])
    if has_ended or now > _time(states[JUDGE]["terminated"].get("finishedAt")) + RECORDS_SECONDS:
        return outcome_of(step, reports, began)
    return None


def _trouble(step: Step, pod: Object, began: float) -> Outcome | Interruption | None:
    """The ending of a pod that Kubernetes has refused or taken away."""
    status = pod.get("status", {})
    reason, message = status.get("reason", ""), status.get("message", "")
    is_known = reason.startswith("OutOf") or reason == "UnexpectedAdmissionError"
    if is_known or message.startswith("Pod was rejected"):  # Every refusal's message begins so.
        return Interruption(f"{reason}: {message[:300]}", counts=False, is_refusal=True)
    if reason == "Evicted" and "exceeds the limit" in message:
        if step.scores or f'"{JUDGE}-' in message:  # The message names the volume.
            return Outcome(Verdict.FAULT, began, {"detail": message})
        return Outcome(Verdict.ERROR, began, {"detail": message, "error": "OSError"})
    target = _condition(pod, "DisruptionTarget")
    if target.get("reason") == "PreemptionByScheduler":
        return Interruption("it made way", counts=False)
    if target or "deletionTimestamp" in pod["metadata"]:
        return Interruption(target.get("message") or "its pod was removed")
    return None


def _if_overdue(step: Step, began: float, now: float) -> Outcome | Interruption | None:
    if step.scores:
        return overdue_scorer(step, began) if now >= began + step.seconds else None
    # A judge ends itself a tenth past its limit, after it has waited for the run to start.
    judges = 1.1 * judges_seconds(step) + SILENCE_SECONDS if is_judged(step) else 0
    if now < began + step.seconds + judges + SILENCE_SECONDS:
        return None
    return Interruption("it gave no report, long after its time limit")


def _crash(step: Step, end: Object, began: float) -> Outcome | Interruption:
    """The ending of a pod whose deciding container has failed."""
    if not (step.scores or is_judged(step)):
        return _crashed_run(end, began)
    if end.get("reason") not in ("Error", "OOMKilled"):  # As when its worker was restarted.
        return Interruption(_why(end))
    fields = {"detail": f"{'score' if step.scores else 'judge'}.py was killed: {_why(end)}"}
    # The contestant's code may have sent the judge more than it could hold.
    if _was_killed(end) and not step.scores:
        fields["rejection"] = "the judge ran out of memory on it"
    return Outcome(Verdict.FAULT, began, fields)


def _crashed_run(end: Object, began: float) -> Outcome | Interruption:
    """A run writes `begun` just before the contestant's first line."""
    if end.get("reason") not in ("Error", "OOMKilled"):
        return Interruption(_why(end))
    if _was_killed(end) and (report := parsed(end.get("message"))):
        return out_of_memory(report, began)
    # The runner outlives the contestant's code, so this is its own crash, or it was killed.
    why = f"{_why(end)}: {end.get('message', '')[-300:]}"
    if end["exitCode"] > _BY_A_SIGNAL and parsed(end.get("message")).get("begun"):
        fields = {"error": "DeadKernelError", "detail": "it killed the program that ran it"}
        return Interruption(why, at_last=Outcome(Verdict.ERROR, began, fields))
    return Interruption(why)


def _was_killed(end: Object) -> bool:
    return bool(end.get("reason") == "OOMKilled")


def _why(end: Object) -> str:
    return f"{end.get('reason')}, exit status {end['exitCode']}"


def _reports(states: _States) -> dict[str, Report]:
    return {name: parsed(it.get("terminated", {}).get("message")) for name, it in states.items()}


def _condition(pod: Object, kind: str) -> Object:
    every = pod.get("status", {}).get("conditions", ())
    return next((each for each in every if (each["type"], each["status"]) == (kind, "True")), {})


def _details(state: Object) -> Object:
    """The details of a container's state, whether that is waiting, running or terminated."""
    return next(iter(state.values()), {})


def _time(stamp: str | None) -> float:
    return datetime.fromisoformat(stamp).timestamp() if stamp else 0
