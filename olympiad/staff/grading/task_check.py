"""Trying each task's starter, its reference solutions and some bad outputs, and judging them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import groupby

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.marshal.grading.model.grading_entries import NOT_TRIED, Verdict
from olympiad.marshal.grading.model.replies import Trial
from olympiad.marshal.grading.model.requests import FollowTrials, StartTrials
from olympiad.marshal.tasks.model.solutions import STARTER, BadOutput
from olympiad.staff.grading import requests


async def check_tasks(
    access: Access, round: str, task: str, show: Callable[[int, int, str], None]
) -> list[Trial]:
    """The judged trials. `show` is told how many are done, of how many, and why the rest wait."""
    queued = await marshal.ask(access, StartTrials(round=round, task=task))
    total = sum(bool(each.id) for each in queued)
    news = requests.watch(access, FollowTrials(trials=queued))
    while (told := await anext(news)).left:
        show(total - told.left, total, told.holdup)
    tasks = groupby(told.trials, key=lambda each: (each.round, each.task))
    return [trial for _, of_a_task in tasks for trial in judge(list(of_a_task))]


def judge(trials: list[Trial]) -> Iterator[Trial]:
    """One task's trials, each with its problem if it has one."""
    scores = {
        each.trial: each.final
        for each in trials
        if each.final is not None and not each.is_bad_output
    }
    for each in trials:
        find = _problem_of_bad_output if each.is_bad_output else _problem_of_solution
        yield replace(each, problem=find(each, scores))


def _problem_of_solution(trial: Trial, scores: dict[str, float]) -> str | None:
    """`scores` are the final scores of the starter and the solutions, by name."""
    if trial.final is None or trial.failed_on:
        where = f" on the {trial.failed_on} set" if trial.failed_on else ""
        return None if trial.verdict == NOT_TRIED else f"It got no score{where}."
    # A starter that only writes a placeholder need read nothing, unless it is all that there is.
    may_ignore = trial.trial == STARTER and not trial.namesake and len(scores) > 1
    if trial.read_hidden is False and not may_ignore:
        instead = f"; does it read {trial.namesake}?" if trial.namesake else "."
        return f"The hidden data was not used: it opened none of the jury's files in data/{instead}"
    if (starter := scores.get(STARTER)) is not None and trial.sign * (trial.final - starter) < 0:
        return f"It scores worse than the starter's {starter:.8g}; is `better` in task.yaml right?"
    return None


def _problem_of_bad_output(trial: Trial, scores: dict[str, float]) -> str | None:
    """A bad output may get a score if that is worse than some solution's, and is no better than
    any solution's or the baseline."""
    program = "judge.py" if trial.trial == BadOutput.NO_CODE else "score.py"
    refuse = f"Have {program} raise ValueError for it."
    if trial.final is not None:
        leads = [trial.sign * (trial.final - each) for each in scores.values()]
        gains = trial.baseline is not None and trial.sign * (trial.final - trial.baseline) > 0
        if gains or max(leads, default=0) > 0 or min(leads, default=0) == 0:
            return f"It scores as well as real work does. {refuse}"
    # No hand-in reaches the scorer without its output, so only a score for that can do harm.
    elif trial.verdict == Verdict.FAULT and trial.trial != BadOutput.MISSING:
        advice = refuse if scores else "A file in jury/solutions/ must score first."
        return f"Such a hand-in would be left for the jury, and not called invalid. {advice}"
    return None
