"""The requests of `olympiad task check`. staff/grading/task_check.py judges the results."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from olympiad.marshal.errors import Refused
from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.jury import solutions
from olympiad.marshal.grading.model.grading_entries import (
    DECLINED,
    NOT_TRIED,
    STARTER,
    TASK_CHECK,
    BadOutput,
    Verdict,
)
from olympiad.marshal.grading.model.replies import Trial, TrialsProgress
from olympiad.marshal.grading.model.requests import FollowTrials, StartTrials
from olympiad.marshal.grading.runs.grader import Grader
from olympiad.marshal.grading.runs.queue import is_trial_due
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.messages.model.board import Declined
from olympiad.marshal.tasks.model.task_rules import TaskRules


class Trials:
    def __init__(self, view: View, book: Book, grader: Grader) -> None:
        self._view, self._book, self._grader = view, book, grader

    def start(self, request: StartTrials) -> list[Trial]:
        round, task = request.round, request.task
        every = [self._book.rules((round, task))] if task else self._book.tasks.values()
        if not (tasks := [rules for rules in every if round in ("", rules.round)]):
            raise Refused(f"{round or 'the event'} has no task with a task.yaml on the share")
        spare = self._view.state.spec.spare
        if not any(spare.values()) and (why := self._grader.why_seats_are_needed()):
            raise Refused(f"no place is spare, and {why}")
        return [trial for rules in tasks for trial in self._take(rules)]

    def follow(self, request: FollowTrials) -> TrialsProgress:
        with (book := self._book).lock:
            self._grader.blame.review_faults()  # The last trial may just have proved the scorer.
            made = [book.hand_ins[each.id] for each in request.trials if each.id]
            left = sum(is_trial_due(each, book.rules(each.task)) for each in made)
            return TrialsProgress([*map(self._updated, request.trials)], left, self._grader.holdup)

    def _take(self, rules: TaskRules) -> Iterator[Trial]:
        hidden = solutions.hidden_files(rules) if rules.run else []
        names = {PurePosixPath(path).name for path in hidden}
        for each in solutions.solutions_of(rules):
            copy = next((path for path in each.files if PurePosixPath(path).name in names), None)
            trial = Trial(*rules.key, each.name, Verdict.WAITING, namesake=copy)
            try:
                id = solutions.take_solution(self._book, rules, each, TASK_CHECK, hidden or None)
            except Declined as why:
                declined = why.args[0].removeprefix("hand-in ")
                if each.name == STARTER and declined == "missing" and not rules.run:
                    detail = "the task runs nothing, and it holds no answer"
                    yield replace(trial, verdict=NOT_TRIED, detail=detail)
                else:
                    yield replace(trial, verdict=DECLINED, detail=f"{declined}: {why}")
            else:
                yield replace(trial, id=id)
        for kind in BadOutput if rules.submit else ():
            id = solutions.take_bad_output(self._book, rules, kind)
            yield Trial(*rules.key, kind, Verdict.WAITING, id, is_bad_output=True)

    def _updated(self, trial: Trial) -> Trial:
        if not trial.id:
            return trial
        made, rules = self._book.hand_ins[trial.id], self._book.rules((trial.round, trial.task))
        run, result = made.run(rules) or {}, made.result(rules) or {}
        told: dict[str, Any] = {"sign": rules.sign, "baseline": rules.baseline}
        told |= {name: result.get(name) for name in ("live", "final", "cell", "detail", "message")}
        told |= {name: run.get(name) for name in ("seconds", "read_hidden")}
        return replace(trial, verdict=made.verdict(rules), limit=rules.seconds, **told)
