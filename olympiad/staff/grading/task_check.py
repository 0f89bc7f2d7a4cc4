"""Trying each task's starter, its reference solutions and some bad outputs, and judging them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from olympiad.cluster.kube import Access
from olympiad.marshal.grading.model.grading_entries import STARTER, BadOutput, Verdict
from olympiad.marshal.hall.model.hall_spec import from_json
from olympiad.staff.grading import requests

NOT_TRIED, DECLINED = "not tried", "declined"
Told = dict[str, Any]
"""What the steward says of one trial."""


@dataclass(frozen=True)
class Trial:
    round: str
    task: str
    trial: str
    verdict: str
    live: float | None = None
    final: float | None = None
    seconds: float | None = None
    limit: float | None = None
    cell: int | None = None
    detail: str | None = None
    message: str | None = None
    """What a contestant would be told of an invalid output."""
    is_bad_output: bool = False
    problem: str | None = None
    """Why it fails the check, if it does."""


async def check_tasks(
    access: Access, round: str, task: str, show: Callable[[int, int, str], None]
) -> list[Trial]:
    """`show` is told how many are done, of how many, and why the rest wait."""
    queued = await requests.ask(access, "check_tasks", round=round, task=task)
    ids = [each["id"] for each in queued if "id" in each]
    news = requests.watch(access, "trials", ids=ids)
    while (told := await anext(news))["left"]:
        show(len(ids) - told["left"], len(ids), told["holdup"])
    every = [each | _result(each, told["trials"]) for each in queued]
    tasks = groupby(every, key=lambda each: (each["round"], each["task"]))
    return [trial for _, of_a_task in tasks for trial in judge(list(of_a_task))]


def judge(trials: list[Told]) -> Iterator[Trial]:
    """One task's trials, each with its problem."""
    scored = [
        it for it in trials if it["verdict"] == Verdict.SCORED and not it.get("is_bad_output")
    ]
    for each in trials:
        find = _problem_of_bad_output if each.get("is_bad_output") else _problem_of_solution
        yield replace(from_json(Trial, each), problem=find(each, scored))


def _problem_of_solution(told: Told, scored: list[Told]) -> str | None:
    is_starter = told["trial"] == STARTER
    # A starter that only writes a placeholder need read nothing, unless it is all that there is.
    may_ignore = is_starter and not told.get("namesake") and len(scored) > 1
    if told["verdict"] == Verdict.SCORED and told.get("read_hidden") is False and not may_ignore:
        instead = f"; does it read {told['namesake']}?" if told.get("namesake") else "."
        return f"The hidden data was not used: it opened no file of jury/data/ in data/{instead}"
    if told["verdict"] not in (Verdict.SCORED, NOT_TRIED):
        return "It got no score."
    starter = next((it["final"] for it in scored if it["trial"] == STARTER), None)
    if told in scored and starter is not None and told["sign"] * (told["final"] - starter) < 0:
        return f"It scores worse than the starter's {starter:.8g}; is `better` in task.yaml right?"
    return None


def _problem_of_bad_output(told: Told, scored: list[Told]) -> str | None:
    """A score is harmless if it is below a solution's, and above no solution's and no baseline."""
    if told["verdict"] == Verdict.SCORED:
        leads = [told["sign"] * (told["final"] - it["final"]) for it in scored]
        gains = (
            told["baseline"] is not None and told["sign"] * (told["final"] - told["baseline"]) > 0
        )
        if gains or max(leads, default=0) > 0 or min(leads, default=0) == 0:
            return "It scores as well as real work does. Have score.py raise ValueError for it."
    # No hand-in reaches the scorer without its output, so only a score for that can do harm.
    elif told["verdict"] != Verdict.INVALID_OUTPUT and told["trial"] != BadOutput.MISSING:
        advice = "Mend score.py" if scored else "Add a solution that scores to jury/solutions/"
        return f"Such a hand-in would be left for the jury, and not called invalid. {advice}."
    return None


def _result(queued: Told, results: dict[str, Told]) -> Told:
    if "id" in queued:
        return results[queued["id"]]
    detail = f"{queued['declined']}: {queued['what']}"
    if queued["trial"] == STARTER and queued["declined"] == "missing" and not queued["runs"]:
        return {"verdict": NOT_TRIED, "detail": "the task runs nothing, and it holds no answer"}
    return {"verdict": DECLINED, "detail": detail}
