"""Handing in a task's own files as trials: its starter, its solutions, and bad outputs."""

import filecmp
import io
import re
import uuid
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.hand_ins.hand_in_files import (
    Opener,
    hand_in_id,
    receipt_entry,
    require_complete,
    store_files,
)
from olympiad.marshal.grading.model.grading_entries import STARTER, TASK_CHECK, TRIALS, BadOutput
from olympiad.marshal.storage import share
from olympiad.marshal.tasks.mirror import listing
from olympiad.marshal.tasks.model.pushed import JURY_FOLDER, TASKS
from olympiad.marshal.tasks.model.task_rules import TaskRules

_CONTENTS = {BadOutput.EMPTY: b"", BadOutput.MALFORMED: b"this is,not\nan output\n{of,this,task\n"}
_MOST_WATCHED = 50


@dataclass(frozen=True)
class Solution:
    name: str
    files: Mapping[str, Path]
    """The starter's files, with the solution's own laid over them."""
    run: str | None = None
    """The file to run, if it is a script where the task runs a notebook, or the reverse."""


def solutions_of(rules: TaskRules) -> list[Solution]:
    """The starter, and then each reference solution."""
    task = _folder(rules)
    starter = {path: task / "starter" / path for path in listing(task / "starter")}
    starter |= {each.name: each for each in task.glob("statement.*ipynb")}
    found = {STARTER: Solution(STARTER, starter)}
    for path in sorted(listing(folder := task / JURY_FOLDER / "solutions")):
        name, _, inside = path.partition("/")
        if inside:
            so_far = found.get(name, found[STARTER]).files
            found[name] = Solution(name, {**so_far, inside: folder / path})
        elif not rules.run or name.endswith((".ipynb", ".py")):
            own = name if rules.run and Path(name).suffix != Path(rules.run).suffix else None
            place = own or rules.run or rules.output or name
            found[name] = Solution(name, starter | {place: folder / path}, own)
    return list(found.values())


def take_solution(
    book: Book, rules: TaskRules, solution: Solution, by: str, hidden: list[str] | None = None
) -> str:
    """Hand in a solution and return its id. It is declined as a contestant's hand-in would be."""
    paths = [*rules.select(solution.files), *filter(None, [solution.run])]
    sources: Mapping[str, Opener] = {it: partial(_opened, solution.files[it]) for it in paths}
    if not solution.run:
        require_complete(rules, sources)
    return _take(book, rules, sources, by, trial=solution.name, run=solution.run, hidden=hidden)


def take_bad_output(book: Book, rules: TaskRules, kind: BadOutput) -> str:
    """Hand in an output that goes straight to the scorer, and return its id."""
    globs = [] if kind is BadOutput.MISSING else rules.submit
    names = [rules.output] if rules.output else [re.sub(r"[*?]|\[.*?\]", "x", it) for it in globs]
    files = [it for it in names if not any(other.startswith(f"{it}/") for other in names)]
    sources = {it: partial(io.BytesIO, _CONTENTS[kind]) for it in files if kind in _CONTENTS}
    unlimited = replace(rules, size=2**20)
    return _take(book, unlimited, sources, TASK_CHECK, trial=kind, is_bad_output=True)


def hidden_files(rules: TaskRules) -> list[str]:
    """Some files of jury/data/ that seats do not have. A run that uses hidden data opens one.

    Each folder gives one before any gives a second, and one that replaces a public file is first.
    """
    public, hidden = _folder(rules) / "data", _folder(rules) / JURY_FOLDER / "data"
    shared, taken, places = listing(public).keys(), Counter[PurePosixPath](), {}
    for path in sorted(listing(hidden), key=lambda path: (path not in shared, path)):
        places[path] = taken[folder := PurePosixPath(path).parent]
        taken[folder] += 1
    differing = (
        path
        for path in sorted(places, key=places.__getitem__)
        if path not in shared or not filecmp.cmp(public / path, hidden / path, shallow=False)
    )
    return list(islice(differing, _MOST_WATCHED))


def _take(book: Book, rules: TaskRules, sources: Mapping[str, Opener], by: str, **how: Any) -> str:
    kept = store_files(id := hand_in_id(uuid.uuid4()), rules, sources)
    with book.lock:
        number = len(book.made(rules.key, TRIALS)) + 1
        book.write(receipt_entry(rules, by, TRIALS, number, *kept, **how), id)
    return id


def _opened(file: Path) -> BinaryIO:
    return file.open("rb")


def _folder(rules: TaskRules) -> Path:
    return share.OWN / TASKS / rules.round / rules.name
