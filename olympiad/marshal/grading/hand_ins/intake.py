"""Taking a hand-in or a trial from a home."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

from olympiad.marshal.errors import Declined
from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.hand_ins.budget import largest_hand_in
from olympiad.marshal.grading.hand_ins.contestant_trials import require_a_trial, take_trial
from olympiad.marshal.grading.hand_ins.hand_in_files import (
    Opener,
    receipt_entry,
    require_complete,
    store_files,
)
from olympiad.marshal.grading.model.hand_in import HandIn
from olympiad.marshal.grading.model.requests import TakeHandIn
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.history.model.snapshot import GRACE_SECONDS
from olympiad.marshal.storage import fresh, homes, share
from olympiad.marshal.tasks.model.task_rules import TaskRules

STAGING = ".cache/hand-ins"
"""In a home, where its seat puts a hand-in's files aside. No snapshot holds `.cache`."""


def hand_in(book: Book, state: State, request: TakeHandIn) -> HandIn:
    """Copy a task's files out of a home, as they were when the contestant pressed the button.

    The caller holds the home's lock on hand-ins.
    """
    seat, task, id, at, staged = request.seat, request.task, request.id, request.at, request.staged
    place, clock = share.place_of(seat, state), state.clock(time.time())
    begun = (each for each in reversed(clock.started_rounds[clock.cleared :]) if each.start <= at)
    if not ((started := next(begun, None)) and place.timed and at < started.deadline(place.home)):
        raise Declined("hand-in closed", "")
    if not (rules := book.tasks.get((started.name, task))) or not rules.submit:
        names = (each.name for each in book.of_round(started.name) if each.submit)
        raise Declined("hand-in unknown", ", ".join(names) or "-")
    if request.is_trial:
        require_a_trial(book, rules, place.home)
    elif not book.attempts_left(rules, place.home):
        raise Declined("hand-in used up", "")
    store, home = share.store_of(place.home), fresh.path(share.HOMES / place.home)
    most = rules.size if request.is_trial else largest_hand_in(book, state.spec, rules, place.home)
    # A trial may not use the share's reserve, which is kept for real hand-ins.
    store.need_room(most, urgent=not request.is_trial)
    folder, cutoff = rules.name, request.saved or at
    if staged and staged["submit"] == list(rules.submit) and _is_a_folder(home, f"{STAGING}/{id}"):
        # Nobody edits the staged copy, so the cutoff can allow for clocks that differ a little.
        folder, cutoff = f"{STAGING}/{id}", staged["at"] + GRACE_SECONDS
    cutoff = min(cutoff, started.deadline(place.home) + GRACE_SECONDS) + store.skew()
    sources = _unchanged(home, folder, rules, cutoff)
    if request.is_trial:
        return take_trial(book, rules, sources, seat=seat, home=place.home, id=id, at=at)
    try:
        kept = store_files(id, replace(rules, size=most), sources)
    except Declined as why:
        if why.args[0] == "hand-in too large" and most < rules.size:
            raise Declined("hand-in no room", f"{most / 2**20:.3g} MiB") from None
        raise
    number = len(book.made(rules.key, place.home)) + 1
    book.write(receipt_entry(rules, seat, place.home, number, *kept), id, at)
    return book.hand_ins[id]


def _unchanged(home: Path, folder: str, rules: TaskRules, cutoff: float) -> Mapping[str, Opener]:
    """A folder's files. Reading them declines the hand-in if anything changed after `cutoff`.

    Changes are told by ctime, which no contestant can set. A folder's ctime shows that a file in
    it was deleted or swapped.
    """

    @contextmanager
    def opened(path: str) -> Iterator[BinaryIO]:
        try:
            with homes.reading(home, f"{folder}/{path}") as file:
                before = fresh.fstat(file.fileno())
                yield file
                after = fresh.fstat(file.fileno())
        except homes.Unreadable:
            raise Declined("hand-in missing", path) from None
        if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
            raise Declined("hand-in changing", path)
        if before.st_ctime > cutoff:
            raise Declined("hand-in changed", path)
        # The folders are checked last, since a reason that names a file is of more use.
        if path == paths[-1] and any(each.st_ctime > cutoff for each in tree.folders.values()):
            raise Declined("hand-in changed", f"{rules.name}/")

    is_there = _is_a_folder(home, folder)
    tree = homes.walk(fresh.path(home / folder)) if is_there else homes.Tree(home)
    paths = rules.select(path for each in tree.files.values() for path in each)
    return require_complete(rules, {path: partial(opened, path) for path in paths})


def _is_a_folder(home: Path, path: str) -> bool:
    """Whether the path is a folder that is reached through no link."""
    with (
        suppress(FileNotFoundError, NotADirectoryError, PermissionError),
        homes.open_folder(home, path),
    ):
        return True
    return False
