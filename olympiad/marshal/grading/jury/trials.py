"""The requests of `olympiad task check`. olympiad/grading/task_check.py judges the results."""

from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Any

from olympiad.marshal.errors import Refused
from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.jury import solutions
from olympiad.marshal.grading.model.grading_entries import TASK_CHECK, BadOutput
from olympiad.marshal.grading.model.hand_in import HandIn
from olympiad.marshal.grading.runs.grader import Grader
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.messages.model.board import Declined
from olympiad.marshal.tasks.model.task_rules import TaskRules


class Trials:
    def __init__(self, view: View, book: Book, grader: Grader) -> None:
        self._view, self._book, self._grader = view, book, grader
        self.requests: dict[str, Callable[..., object]] = {
            each.__name__: each for each in (self.check_tasks, self.trials)
        }

    def check_tasks(self, round: str = "", task: str = "") -> list[dict[str, Any]]:
        """Queue trials. With no round, of every round's tasks."""
        every = [self._book.rules((round, task))] if task else self._book.tasks.values()
        if not (tasks := [rules for rules in every if round in ("", rules.round)]):
            raise Refused(f"{round or 'the event'} has no task with a task.yaml on the share")
        spare = self._view.state.spec.spare
        if not any(spare.values()) and (why := self._grader.why_seats_are_needed()):
            raise Refused(f"no place is spare, and {why}")
        return [trial for rules in tasks for trial in self._take(rules)]

    def trials(self, ids: list[str]) -> dict[str, Any]:
        with self._book.lock:
            self._grader.blame.review_faults()  # The last trial may just have proved the scorer.
            due = {step.hand_in.id for step in self._grader.due().values()}
            lines = {id: self._line(self._book.hand_ins[id]) for id in ids}
        return {"trials": lines, "left": len(due & {*ids}), "holdup": self._grader.holdup}

    def _take(self, rules: TaskRules) -> Iterator[dict[str, Any]]:
        """Each trial's `id`, or why it was declined."""
        about = {"round": rules.round, "task": rules.name}
        hidden = solutions.hidden_files(rules) if rules.run else []
        names = {PurePosixPath(path).name for path in hidden}
        for each in solutions.solutions_of(rules):
            copy = next((path for path in each.files if PurePosixPath(path).name in names), None)
            told = {**about, "trial": each.name, "namesake": copy}
            try:
                id = solutions.take_solution(self._book, rules, each, TASK_CHECK, hidden or None)
            except Declined as why:
                declined = why.args[0].removeprefix("hand-in ")
                yield told | {"declined": declined, "what": str(why), "runs": rules.run}
            else:
                yield told | {"id": id}
        for kind in BadOutput if rules.submit else ():
            id = solutions.take_bad_output(self._book, rules, kind)
            yield {**about, "trial": kind, "id": id, "is_bad_output": True}

    def _line(self, made: HandIn) -> dict[str, Any]:
        rules = self._book.rules(made.task)
        run, result = made.run(rules) or {}, made.result(rules) or {}
        return {
            **{name: result.get(name) for name in ("live", "final", "cell", "detail", "message")},
            **{name: run.get(name) for name in ("seconds", "read_hidden")},
            "verdict": made.verdict(rules),
            "limit": rules.seconds,
            "sign": rules.sign,
            "baseline": rules.baseline,
        }
