"""The trials of `olympiad task check`, and what they show of a task's scorer or judge. Pure.

An exception in a scorer does not say whose fault it is: a wrong heading and a damaged file of
answers both raise one. So the verdict rests on what the same scorer makes of other outputs, above
all the reference solutions'.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any

from olympiad.marshal.errors import Declined
from olympiad.marshal.grading.model.grading_entries import DECLINED, NOT_TRIED, Scored, Verdict
from olympiad.marshal.grading.model.hand_in import HandIn
from olympiad.marshal.grading.model.job_reports import Outcome
from olympiad.marshal.grading.model.replies import Trial
from olympiad.marshal.grading.model.scores import FINAL, LIVE, parts_in, score_in
from olympiad.marshal.tasks.model.data_sets import DataSet
from olympiad.marshal.tasks.model.solutions import STARTER, Solution, bad_outputs
from olympiad.marshal.tasks.model.task_rules import MOST_FILES, TaskRules


@dataclass
class Evidence:
    """What one version of a task's scorer has done so far."""

    scored_any: bool = False
    scored_a_reference: bool = False
    rejected_a_reference: bool = False
    crashed_on_a_reference: bool = False
    is_awaited: bool = False
    """Whether the starter or a reference solution is still being tried."""

    @classmethod
    def of(
        cls, trials: Iterable[HandIn], rules: TaskRules, data_set: DataSet, *, has_full: bool = True
    ) -> "Evidence":
        """Gather the evidence from a task's trials on one set.

        If `has_full` is false, no full slice is to be had, so a trial that needs one is not
        awaited.
        """
        found = cls()
        for each in (it for it in trials if not it.receipt.is_bad_output):
            graded = each.on(rules, data_set)
            is_scored, result = graded.verdict is Verdict.SCORED, graded.result or {}
            found.scored_any |= is_scored
            is_due = not result and is_trial_due(each, rules)
            found.is_awaited |= is_due and (has_full or not each.undecided(rules))
            if each.receipt.trial != STARTER:
                has_crashed = "rejection" in result
                is_refused = graded.verdict is Verdict.INVALID_OUTPUT and (
                    rules.has_a_judge or Scored.matches(result)
                )
                found.scored_a_reference |= is_scored
                found.crashed_on_a_reference |= has_crashed
                found.rejected_a_reference |= has_crashed or is_refused
        return found

    @property
    def shows_that_it_works(self) -> bool:
        return self.verdict(is_deliberate=False) is Verdict.INVALID_OUTPUT

    def verdict(self, *, is_deliberate: bool) -> Verdict | None:
        """The verdict on a rejected output, or None while that must wait for a trial.

        A rejection is deliberate if score.py raised ValueError.
        A score of another output is weaker proof than a reference's: a broken scorer may return 0
        for a poor output before it reads the answers.
        """
        if self.scored_a_reference or (is_deliberate and self.scored_any):
            return Verdict.INVALID_OUTPUT
        if self.is_awaited:
            return None
        if is_deliberate:
            return Verdict.FAULT if self.rejected_a_reference else Verdict.INVALID_OUTPUT
        works = self.scored_any and not self.crashed_on_a_reference
        return Verdict.INVALID_OUTPUT if works else Verdict.FAULT


def as_invalid(end: Outcome) -> Outcome:
    """An outcome that has a `rejection`, once that is known to be the output's fault."""
    fields = dict(end.fields)
    fields["message"] = fields.pop("rejection")
    return Outcome(Verdict.INVALID_OUTPUT, end.began, fields)


def is_trial_due(trial: HandIn, rules: TaskRules) -> bool:
    """Whether an author's trial still has a step to do.

    A trial is never graded a second time, since each `task check` hands in new ones.
    """
    return bool((step := trial.next_step(rules)) and not step.reason)


def start_trials(
    rules: TaskRules,
    solutions: Iterable[Solution],
    hidden: list[str],
    take: Callable[[Solution, list[str] | None], str],
) -> Iterator[Trial]:
    """Hand in the solutions and some bad outputs.

    `take` is given each with the `hidden` files to watch. It returns an id, or raises `Declined`.
    """
    if rules.is_marked_by_hand or not rules.submit:
        reason = "is marked by hand" if rules.is_marked_by_hand else "takes no hand-in"
        detail = f"the task {reason}, so there is nothing to grade"
        yield Trial(*rules.key, STARTER, NOT_TRIED, detail=detail)
        return
    names = {PurePosixPath(path).name for path in hidden}
    for each in solutions:
        copy = next((path for path in each.files if PurePosixPath(path).name in names), None)
        trial = Trial(*rules.key, each.name, Verdict.WAITING, namesake=copy)
        try:
            id = take(each, hidden or None)
        except Declined as why:
            declined = why.args[0].removeprefix("hand-in ")
            if each.name == STARTER and declined == "missing" and not rules.run:
                detail = "the task runs no file of the starter's, and it holds no answer"
                yield replace(trial, verdict=NOT_TRIED, detail=detail)
            else:
                yield replace(trial, verdict=DECLINED, detail=f"{declined}: {why}")
        else:
            yield replace(trial, id=id)
    for each in bad_outputs(rules):
        yield Trial(*rules.key, each.name, Verdict.WAITING, take(each, None), is_bad_output=True)


def require_acceptable(rules: TaskRules, solution: Solution, size: int = 0) -> None:
    """Decline a solution of that many bytes, if the same files of a contestant's would be."""
    files = solution.handed_in(rules)
    if not (solution.run or solution.is_bad_output) and (missing := rules.missing(files)):
        raise Declined("hand-in missing", ", ".join(missing))
    if len(files) > MOST_FILES:
        raise Declined("hand-in too many", f"{MOST_FILES}")
    if size > rules.size:
        raise Declined("hand-in too large", f"{rules.size / 2**20:g} MiB")


def with_results(trial: Trial, made: HandIn, rules: TaskRules) -> Trial:
    """The trial as it stands. With several sets, its verdict is its first failure."""
    gradings = {each: made.on(rules, each) for each in made.sets_to_try(rules)}
    failed = [each for each, graded in gradings.items() if graded.verdict is not Verdict.SCORED]
    shown = gradings[failed[0] if failed else rules.final_set]
    live, final = (gradings[each].result for each in (rules.live_set, rules.final_set))
    runs = [run for each in rules.hidden_sets if (run := gradings[each].run)]
    told: dict[str, Any] = {
        it: (shown.result or {}).get(it) for it in ("cell", "detail", "message")
    }
    return replace(
        trial,
        **told,
        verdict=shown.verdict,
        failed_on=failed[0] if failed and failed[0] is not DataSet.HIDDEN else None,
        live=score_in(rules, live, LIVE),
        final=score_in(rules, final, FINAL),
        parts=[*parts_in(rules, final, FINAL)],
        seconds=max((run["seconds"] for run in runs if "seconds" in run), default=None),
        limit=rules.seconds,
        read_hidden=min((run["read_hidden"] for run in runs if "read_hidden" in run), default=None),
        sign=1 if rules.parts else rules.sign,
        baseline=None if rules.parts else rules.baseline,
    )
