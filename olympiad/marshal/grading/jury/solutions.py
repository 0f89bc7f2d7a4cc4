"""Handing in a task's own files from the share: its starter, its solutions, and bad outputs."""

import filecmp
import io
import uuid
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO

from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.hand_ins.hand_in_files import (
    hand_in_id,
    receipt_entry,
    store_files,
)
from olympiad.marshal.grading.model.grading_entries import TRIALS
from olympiad.marshal.grading.model.task_trials import require_acceptable
from olympiad.marshal.storage import fresh, share
from olympiad.marshal.tasks.mirror import listing
from olympiad.marshal.tasks.model import solutions
from olympiad.marshal.tasks.model.data_sets import DATA, SOLUTIONS
from olympiad.marshal.tasks.model.pushed import TASKS
from olympiad.marshal.tasks.model.solutions import STARTER, Solution
from olympiad.marshal.tasks.model.task_rules import TaskRules


def solutions_of(rules: TaskRules) -> list[Solution]:
    statements = (each.name for each in fresh.path(_folder(rules)).glob("statement.*"))
    return solutions.solutions_of(rules, {*statements, *_paths(rules, STARTER, SOLUTIONS)})


def hidden_files(rules: TaskRules) -> list[str]:
    def are_alike(one: str, other: str) -> bool:
        return filecmp.cmp(_folder(rules) / one, _folder(rules) / other, shallow=False)

    overlays = (str(each.overlay) for each in rules.hidden_sets)
    return solutions.hidden_files(rules, _paths(rules, DATA, *overlays), are_alike)


def take_solution(
    book: Book, rules: TaskRules, by: str, solution: Solution, hidden: list[str] | None = None
) -> str:
    """Hand in a solution and return its id. It is declined as a contestant's hand-in would be."""
    sources = {name: partial(_opened, rules, it) for name, it in solution.handed_in(rules).items()}
    require_acceptable(rules, solution)
    limits = replace(rules, size=2**20) if solution.is_bad_output else rules
    kept = store_files(id := hand_in_id(uuid.uuid4()), limits, sources)
    how: dict[str, Any] = solution.on_its_receipt | {"hidden": hidden}
    with book.lock:
        number = len(book.made(rules.key, TRIALS)) + 1
        book.write(receipt_entry(rules, by, TRIALS, number, *kept, **how), id)
    return id


def _paths(rules: TaskRules, *folders: str) -> set[str]:
    return {path for it in folders for path in listing(_folder(rules) / it, start=f"{it}/")}


def _opened(rules: TaskRules, file: str | bytes) -> BinaryIO:
    return io.BytesIO(file) if isinstance(file, bytes) else (_folder(rules) / file).open("rb")


def _folder(rules: TaskRules) -> Path:
    return share.OWN / TASKS / rules.round / rules.name
