"""A task's files as its Jobs see them, in folders of hard links that are called views.

A view is made once and is named by what it holds. It is never changed, because a worker's NFS
client could go on reading the old files for a minute. A correction therefore makes new views, and a
large data folder has its own so that it need not be linked again.
"""

import shutil
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from olympiad.marshal.grading import folders
from olympiad.marshal.storage import fresh, share
from olympiad.marshal.tasks.mirror import link_all, listing
from olympiad.marshal.tasks.model.pushed import JURY_FOLDER, TASKS, within
from olympiad.marshal.tasks.model.task_rules import TaskRules, hash_of_files
from olympiad.marshal.tasks.public import select


class Views(NamedTuple):
    round: str
    """What a seat has in /tasks/<round>, without the large data folders."""
    data: str
    """The task's data/, with jury/data/ laid over it."""
    jury: str
    """The task's jury/, which only a scorer mounts."""
    others: dict[str, str]
    """The large data folders of the round's other tasks, by task."""

    @classmethod
    def of(cls, rules: TaskRules) -> "Views":
        def name(kind: str, *digests: str) -> str:
            return f"{kind}-{hash_of_files({rules.round: repr(digests)})[:20]}"

        others = {task: name("data", it) for task, it in rules.large_data.items()}
        others.pop(rules.name, None)
        return cls(
            name("public", rules.files.partition("/")[0]),
            name("input", rules.name, rules.data),
            name("jury", rules.name, rules.data, rules.scorer),
            others,
        )

    @property
    def names(self) -> set[str]:
        return {self.round, self.data, self.jury, *self.others.values()}


def mounts_of(rules: TaskRules) -> dict[str, str]:
    """The views that a run and a scorer both mount, by their paths in the container."""
    views, round = Views.of(rules), f"/tasks/{rules.round}"
    data = views.others | {rules.name: views.data}
    return {round: views.round} | {f"{round}/{task}/data": view for task, view in data.items()}


class ViewMaker:
    def __init__(self) -> None:
        self._made: set[str] = set()

    def has(self, rules: TaskRules) -> bool:
        return self._made >= Views.of(rules).names

    def make(self, tasks: Iterable[TaskRules]) -> None:
        tasks = list(tasks)
        for rules in (each for each in tasks if not self.has(each)):
            views, graded = Views.of(rules), [it.name for it in tasks if it.round == rules.round]
            self._make(views.round, partial(_link_round, rules, graded))
            self._make(views.data, partial(_link_data, rules, rules.name, with_hidden=True))
            self._make(views.jury, partial(_link_jury, rules))
            for task, name in views.others.items():
                self._make(name, partial(_link_data, rules, task, with_hidden=False))

    def remove_all_but(self, tasks: Iterable[TaskRules]) -> None:
        """Delete the views that these tasks do not need. Call it only while no Job runs."""
        wanted = {name for rules in tasks for name in Views.of(rules).names}
        if self._made - wanted:
            self._made &= wanted
            for folder in folders.of_view("").iterdir():
                if folder.name not in wanted:
                    shutil.rmtree(folder, ignore_errors=True)

    def _make(self, name: str, fill: Callable[[Path], None]) -> None:
        if not fresh.path(folders.of_view(name)).exists():
            with folders.whole(folders.of_view(name)) as draft:
                fill(draft)
        self._made.add(name)


def _link_round(rules: TaskRules, graded: list[str], view: Path) -> None:
    round, large = share.OWN / TASKS / rules.round, [f"{it}/data" for it in rules.large_data]
    starts = tuple(f"{each}/" for each in large)
    link_all(round, [it for it in select(round, large).public if not it.startswith(starts)], view)
    for task in {*graded, *rules.large_data}:  # Other views are mounted on these.
        (view / task / "data").mkdir(parents=True, exist_ok=True)


def _link_data(rules: TaskRules, task: str, view: Path, *, with_hidden: bool) -> None:
    round, others = share.OWN / TASKS / rules.round, rules.large_data.keys() - {task}
    public = within(f"{task}/data", select(round, [f"{it}/data" for it in others]).public)
    overlay = round / task / JURY_FOLDER / "data"
    hidden = listing(overlay) if with_hidden else {}
    link_all(round / task / "data", [path for path in public if path not in hidden], view)
    link_all(overlay, hidden, view)


def _link_jury(rules: TaskRules, view: Path) -> None:
    jury = share.OWN / TASKS / rules.round / rules.name / JURY_FOLDER
    link_all(jury, listing(jury), view)
    (view / "answers").mkdir(exist_ok=True)
