"""The requests of `olympiad task check`. staff/grading/task_check.py judges the results."""

from collections.abc import Iterator
from functools import partial

from olympiad.marshal.errors import Refused
from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.jury.solutions import hidden_files, solutions_of, take_solution
from olympiad.marshal.grading.model.grading_entries import TASK_CHECK
from olympiad.marshal.grading.model.replies import Trial, TrialsProgress
from olympiad.marshal.grading.model.requests import FollowTrials, StartTrials
from olympiad.marshal.grading.model.task_trials import is_trial_due, start_trials, with_results
from olympiad.marshal.grading.runs.grader import Grader
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.tasks.model.task_rules import TaskRules


class Trials:
    def __init__(self, view: View, book: Book, grader: Grader) -> None:
        self._view, self._book, self._grader = view, book, grader

    def start(self, request: StartTrials) -> list[Trial]:
        round, task = request.round, request.task
        self._book.follow_the_tasks()  # They may have been pushed a moment ago.
        every = [self._book.rules((round, task))] if task else self._book.tasks.values()
        if not (tasks := [rules for rules in every if round in ("", rules.round)]):
            raise Refused(f"{round or 'the event'} has no task with a task.yaml on the share")
        spare = self._view.state.spec.spare
        if not any(spare.values()) and (why := self._grader.why_seats_are_needed()):
            raise Refused(f"no place is spare, and {why}")
        return [trial for rules in tasks for trial in self._take(rules)]

    def follow(self, request: FollowTrials) -> TrialsProgress:
        with (book := self._book).lock:
            # The last trial may just have shown that the scorer works.
            self._grader.blame.review_faults()
            made = [book.hand_ins[each.id] for each in request.trials if each.id]
            left = sum(is_trial_due(each, book.rules(each.task)) for each in made)
            return TrialsProgress([*map(self._updated, request.trials)], left, self._grader.holdup)

    def _take(self, rules: TaskRules) -> Iterator[Trial]:
        take = partial(take_solution, self._book, rules, TASK_CHECK)
        return start_trials(rules, solutions_of(rules), hidden_files(rules), take)

    def _updated(self, trial: Trial) -> Trial:
        rules = self._book.rules((trial.round, trial.task))
        return with_results(trial, self._book.hand_ins[trial.id], rules) if trial.id else trial
