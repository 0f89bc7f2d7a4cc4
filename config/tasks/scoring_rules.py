"""The rules of the event folder's tasks, from their `task.yaml` alone.

Ranking needs no more, so the folder may lack the tasks' data, statements and scorers.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from unicodedata import normalize

from olympiad.config.tasks.task_settings import read_settings
from olympiad.errors import file_errors
from olympiad.marshal.tasks.model.data_sets import ANSWERS, DATA
from olympiad.marshal.tasks.model.pushed import TASKS, is_the_jurys
from olympiad.marshal.tasks.model.task_rules import SETTINGS, TaskRules


def read_scoring_rules(folder: Path, rounds: Sequence[str]) -> list[TaskRules]:
    """Read every task's rules. The tasks of `rounds` come first, in that order."""
    found = []
    for file in sorted(folder.glob(f"{TASKS}/[!.]*/[!.]*/{SETTINGS}")):
        round, name = (normalize("NFC", each) for each in file.parts[-3:-1])
        if not is_the_jurys(name):
            with file_errors(f"cannot read {file}"):
                inside = _outline(file.parent)
                settings = read_settings(file, f"{TASKS}/{round}/{name}/{SETTINGS}", inside)
            found.append(settings.rules(round, name, inside))
    return sorted(found, key=lambda rules: [*rounds, rules.round].index(rules.round))


def _outline(task: Path) -> set[str]:
    """The paths of a task's files, without its data, of which there may be a million."""
    paths = set()
    for parent, folders, files in os.walk(task):
        folders[:] = [each for each in folders if each not in (DATA, ANSWERS)]
        paths |= {(Path(parent) / each).relative_to(task).as_posix() for each in files}
    return paths
