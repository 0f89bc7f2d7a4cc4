"""A task's files as its Jobs see them, in folders of hard links that are called views.

A view is made once and is named by what it holds. It is never changed, because a worker's NFS
client could go on reading the old files for a minute. A correction therefore makes new views, and a
large data folder has its own so that it need not be linked again. model/job_plan.py names them.
"""

import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from olympiad.marshal.grading import folders
from olympiad.marshal.grading.model.job_plan import Views
from olympiad.marshal.storage import fresh, share
from olympiad.marshal.tasks.mirror import link_all, listing
from olympiad.marshal.tasks.model.data_sets import DATA, DataSet, data_files, jury_files
from olympiad.marshal.tasks.model.pushed import JURY_FOLDER, TASK_SOFTWARE, TASKS, within
from olympiad.marshal.tasks.model.task_rules import TaskRules
from olympiad.marshal.tasks.public import select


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
            for data_set in rules.hidden_sets:
                self._make(views.data[data_set], partial(_link_data, rules, rules.name, data_set))
                self._make(views.jury[data_set], partial(_link_jury, rules, data_set))
            for task, name in views.large_data.items():
                self._make(name, partial(_link_data, rules, task, DataSet.PUBLIC))
            if views.software:
                self._make(views.software, partial(_link_software, rules))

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
    link_all(_round(rules), _public(rules, rules.large_data), view)
    for task in {*graded, *rules.large_data}:  # Other views are mounted on these.
        (view / task / DATA).mkdir(parents=True, exist_ok=True)
        (view / task / TASK_SOFTWARE).mkdir(exist_ok=True)


def _link_data(rules: TaskRules, task: str, data_set: DataSet, view: Path) -> None:
    folder, paths = _round(rules) / task, within(task, _public(rules, {*rules.large_data} - {task}))
    if overlay := data_set.overlay:
        paths += listing(folder / overlay, start=f"{overlay}/")
    _link(folder, data_files(data_set, rules.replace, paths), view)


def _link_jury(rules: TaskRules, data_set: DataSet, view: Path) -> None:
    folder = _round(rules) / rules.name
    paths = listing(folder / JURY_FOLDER, start=f"{JURY_FOLDER}/")
    _link(folder, jury_files(data_set, paths), view)
    (view / "answers").mkdir(exist_ok=True)


def _link_software(rules: TaskRules, view: Path) -> None:
    link_all(software := _round(rules) / rules.name / TASK_SOFTWARE, listing(software), view)


def _public(rules: TaskRules, without_data: Iterable[str]) -> list[str]:
    """The round's files that seats get, less these tasks' data and every task's software."""
    apart = [f"{task}/{DATA}" for task in without_data]
    software = fresh.path(_round(rules)).glob(f"*/{TASK_SOFTWARE}/*")
    apart += {f"{each.parents[1].name}/{TASK_SOFTWARE}" for each in software}
    starts = tuple(f"{each}/" for each in apart)
    return [path for path in select(_round(rules), apart).public if not path.startswith(starts)]


def _link(task: Path, files: dict[str, str], view: Path) -> None:
    """Fill a view with hard links to a task's files.

    `files` maps each path in the view to its path in the task, which must end with it. For example,
    `test.csv` may come from `jury/data/test.csv`.
    """
    by_folder = defaultdict[str, list[str]](list)
    for name, path in files.items():
        by_folder[path.removesuffix(name)].append(name)
    for folder, names in by_folder.items():
        link_all(task / folder, names, view)


def _round(rules: TaskRules) -> Path:
    return share.OWN / TASKS / rules.round
