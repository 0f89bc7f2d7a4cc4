"""A task on its author's machine: finding it, and laying out its files as the share has them."""

import filecmp
import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from olympiad.config.tasks.local_files import LocalFile, opened
from olympiad.config.tasks.task_folders import read_task
from olympiad.errors import BadInput
from olympiad.marshal.grading.model.job_plan import Views
from olympiad.marshal.tasks.model.data_sets import ANSWERS, DATA, data_files, jury_files
from olympiad.marshal.tasks.model.ended_rounds import path_of
from olympiad.marshal.tasks.model.pushed import TASKS, is_the_jurys
from olympiad.marshal.tasks.model.task_rules import SETTINGS, TaskRules

_NO_ROUND = "local"


@dataclass(frozen=True)
class LocalTask:
    folder: Path
    rules: TaskRules
    files: Mapping[str, LocalFile]
    """What a push would send, by path in the task."""

    @classmethod
    def read(cls, folder: Path) -> "LocalTask":
        folder = Path(os.path.abspath(folder))  # noqa: PTH100 (A link keeps its own name.)
        is_in_an_event = folder.parent.parent.name == TASKS
        files, rules = read_task(folder, folder.parent.name if is_in_an_event else _NO_ROUND)
        has_software = rules.models or rules.packages or rules.requirements
        start = f"{path_of(rules.key)}/"
        inside = {path.removeprefix(start): file for path, file in files.items()}
        return cls(folder, replace(rules, software="own" if has_software else ""), inside)

    def are_alike(self, one: str, other: str) -> bool:
        sources = (f"{self.files[it].source!s}{self.files[it].rest}" for it in (one, other))
        return filecmp.cmp(next(sources), next(sources), shallow=False)

    def make_views(self, folder: Path) -> None:
        """Make the views that the task's programs mount, all but that of its software.

        They are read-only copies, so that a solution can change the author's files no more than it
        could the hall's. A file that several views have is copied once.
        """
        rules, views, copies = self.rules, Views.of(self.rules), dict[str, Path]()
        public = (it for it in self.files if not is_the_jurys(f"{rules.name}/{it}"))
        needed = (it for it in public if rules.public_program or it.split("/")[0] != DATA)
        wanted = {views.round: {f"{rules.name}/{it}": it for it in needed}}
        for each in rules.hidden_sets:
            wanted[views.data[each]] = data_files(each, rules.replace, self.files)
            wanted[views.jury[each]] = jury_files(each, self.files)
            (folder / views.jury[each] / ANSWERS).mkdir(parents=True)
        for view, files in wanted.items():
            (folder / view).mkdir(exist_ok=True)
            for name, path in files.items():
                (target := folder / view / name).parent.mkdir(parents=True, exist_ok=True)
                if copies.setdefault(path, target) is target:
                    self.copy(path, target)
                else:
                    target.hardlink_to(copies[path])
            for inner, _, _ in os.walk(folder / view):
                Path(inner).chmod(0o555)

    def copy(self, path: str, target: Path) -> None:
        with opened(file := self.files[path]) as original, target.open("wb") as copy:
            shutil.copyfileobj(original, copy, 2**20)
        target.chmod(0o555 if file.executable else 0o444)


def find_tasks(event_folder: Path, place: str) -> list[LocalTask]:
    """The graded tasks that `place` names: ROUND[/NAME] in the event's folder, or any folder."""
    folders = (event_folder / TASKS / place, event_folder / place)
    for folder in folders:
        for depth in ("", "[!.]*/", "[!.]*/[!.]*/", f"{TASKS}/[!.]*/[!.]*/"):
            if found := sorted(folder.glob(depth + SETTINGS)):
                return [LocalTask.read(each.parent) for each in found]
    there = next(filter(Path.is_dir, folders), None)
    raise BadInput(
        f"{there.resolve()} has no task with a {SETTINGS}"
        if there
        else f"there is no folder {folders[0]} or {folders[1]}; name ROUND[/NAME] or a folder"
    )
