"""A contestant's trials: taking one, reading its log, and dropping the files of the one before.

Only a home's latest trial of a task is graded or kept, so trials take a bounded part of the share.
"""

import shutil
from collections.abc import Mapping
from contextlib import suppress

from olympiad.marshal.errors import Declined
from olympiad.marshal.grading import folders
from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.hand_ins.hand_in_files import Opener, receipt_entry, store_files
from olympiad.marshal.grading.model.grading_budget import can_be_tried
from olympiad.marshal.grading.model.grading_entries import Tried
from olympiad.marshal.grading.model.hand_in import HandIn, job_of
from olympiad.marshal.hall.model.protocol import LOG
from olympiad.marshal.storage import fresh
from olympiad.marshal.tasks.model.data_sets import DataSet
from olympiad.marshal.tasks.model.task_rules import TaskRules


def require_a_trial(book: Book, rules: TaskRules, home: str) -> None:
    """Decline unless the home may have another trial of the task."""
    if not can_be_tried(rules):
        raise Declined("trial impossible", "")
    if not book.trials_left(rules, home):
        raise Declined("trial used up", "")


def take_trial(
    book: Book,
    rules: TaskRules,
    sources: Mapping[str, Opener],
    *,
    seat: str,
    home: str,
    id: str,
    at: float,
) -> HandIn:
    """Store and journal a trial, in place of the home's last one, even if that has not ended."""
    sha256, size = store_files(id, rules, sources)
    with book.lock:
        earlier = [*book.trials(rules.key, home)]
        receipt = receipt_entry(rules, seat, home, len(earlier) + 1, sha256, size)
        book.write(Tried(**vars(receipt)), id, at)
    for each in earlier[-2:]:  # A steward may have stopped before it dropped the one before last.
        shutil.rmtree(folders.of_hand_in(each.id), ignore_errors=True)
    return book.hand_ins[id]


def public_log(rules: TaskRules, made: HandIn) -> str:
    """What a hand-in or a trial printed on the public data."""
    with suppress(FileNotFoundError):
        if run := made.on(rules, DataSet.PUBLIC).run:
            return fresh.path(folders.of_run(job_of(run)) / LOG).read_text(errors="replace")
    return ""
