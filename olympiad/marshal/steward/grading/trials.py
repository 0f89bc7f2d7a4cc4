"""The trials of `olympiad task check`: a task's starter and solutions, handed in as a contestant's
work would be."""

import uuid
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from olympiad.marshal.model.board import Declined
from olympiad.marshal.model.grading_entries import TRIALS
from olympiad.marshal.model.hand_in import HandIn
from olympiad.marshal.model.push import JURY_FOLDER, TASKS
from olympiad.marshal.model.run import Refused
from olympiad.marshal.model.task_rules import TaskRules
from olympiad.marshal.steward import share
from olympiad.marshal.steward.grading.book import Book
from olympiad.marshal.steward.grading.grader import Grader
from olympiad.marshal.steward.grading.hand_in_files import (
    hand_in_id,
    receipt_entry,
    require_complete,
    store_files,
)
from olympiad.marshal.steward.mirror import listing
from olympiad.marshal.steward.view import View


class Trials:
    def __init__(self, view: View, book: Book, grader: Grader) -> None:
        self._view, self._book, self._grader = view, book, grader
        self.requests: dict[str, Callable[..., object]] = {
            each.__name__: each for each in (self.check_tasks, self.trials)
        }

    def check_tasks(self, round: str = "", task: str = "") -> list[dict[str, str]]:
        """Queue trials. With no round, of every round's tasks."""
        every = [self._book.rules((round, task))] if task else self._book.tasks.values()
        if not (tasks := [rules for rules in every if round in ("", rules.round)]):
            raise Refused(f"{round or 'the event'} has no task with a task.yaml on the share")
        spare = self._view.state.spec.spare
        if not any(spare.values()) and (why := self._grader.why_seats_are_needed()):
            raise Refused(f"no place is spare, and {why}")
        return [trial for rules in tasks for trial in take_trials(self._book, rules)]

    def trials(self, ids: list[str]) -> dict[str, Any]:
        with self._book.lock:
            due = {step.hand_in.id for step in self._grader.due().values()}
            lines = {id: self._line(self._book.hand_ins[id]) for id in ids}
        return {"trials": lines, "left": len(due & {*ids}), "holdup": self._grader.holdup}

    def _line(self, made: HandIn) -> dict[str, Any]:
        rules = self._book.rules(made.task)
        result = made.result(rules) or {}
        return {
            **{name: result.get(name) for name in ("live", "final", "cell", "detail")},
            "verdict": made.verdict(rules),
            "seconds": (made.run(rules) or {}).get("seconds"),
            "limit": rules.seconds,
        }


def take_trials(book: Book, rules: TaskRules) -> Iterator[dict[str, str]]:
    """Hand in a task's starter and each reference solution. Gives each one's `id`, or why not."""
    task = share.OWN / TASKS / rules.round / rules.name
    starter = {path: task / "starter" / path for path in listing(task / "starter")}
    starter |= {each.name: each for each in task.glob("statement.*ipynb")}
    trials: dict[str, tuple[dict[str, Path], str | None]] = {"starter": ({}, None)}
    for path in sorted(listing(solutions := task / JURY_FOLDER / "solutions")):
        name, _, inside = path.partition("/")
        own = name if rules.run and Path(name).suffix != Path(rules.run).suffix else None
        if inside:
            trials.setdefault(name, ({}, None))[0][inside] = solutions / path
        elif not rules.run or name.endswith((".ipynb", ".py")):
            trials[name] = {own or rules.run or rules.output or name: solutions / path}, own

    for name, (files, run) in trials.items():
        id, told = (
            hand_in_id(uuid.uuid4()),
            {"round": rules.round, "task": rules.name, "trial": name},
        )
        paths = [*rules.select(starter | files), *filter(None, [run])]
        sources = {path: partial(_opened, (starter | files)[path]) for path in paths}
        try:
            kept = store_files(id, rules, sources if run else require_complete(rules, sources))
        except Declined as why:
            declined = why.args[0].removeprefix("hand-in ")
            yield told | {"declined": declined, "what": str(why), "runs": rules.run}
            continue
        number = len(book.made(rules.key, TRIALS)) + 1
        book.write(
            receipt_entry(rules, "task check", TRIALS, number, *kept, trial=name, run=run), id
        )
        yield told | {"id": id}


def _opened(path: Path) -> BinaryIO:
    return path.open("rb")
