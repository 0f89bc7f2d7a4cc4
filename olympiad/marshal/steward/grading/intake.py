"""Taking hand-ins: from a home, and from a frozen home."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from olympiad.marshal.model.board import Declined
from olympiad.marshal.model.run import Run
from olympiad.marshal.model.snapshot import GRACE_SECONDS
from olympiad.marshal.model.state import State
from olympiad.marshal.model.task_rules import TaskRules
from olympiad.marshal.steward import freeze, fresh, homes, share
from olympiad.marshal.steward.grading.book import Book
from olympiad.marshal.steward.grading.hand_in_files import (
    Opener,
    hand_in_id,
    receipt_entry,
    require_complete,
    store_files,
)


def hand_in(book: Book, state: State, seat: str, task: str, id: str, at: float) -> None:
    """Copy a task's files out of a home. `at` is when the contestant asked, by the gate's clock.

    Given again with the same `id`, it is taken once.
    """
    place, run = share.place_of(seat, state), state.clock(time.time()).run
    if not (run and place.timed and run.start <= at < run.deadline(place.home)):
        raise Declined("hand-in closed", "")
    if not (rules := book.tasks.get((run.name, task))) or not rules.submit:
        names = (each.name for each in book.of_round(run.name) if each.submit)
        raise Declined("hand-in unknown", ", ".join(names) or "-")
    with share.lock(f"{place.home}.hand-in"):
        if id in book.hand_ins:
            return
        if not book.attempts_left(rules, place.home):
            raise Declined("hand-in used up", "")
        store = share.store_of(place.home)
        store.need_room(rules.size, urgent=True)
        cutoff = run.deadline(place.home) + GRACE_SECONDS + store.skew()
        kept = store_files(
            id, rules, _in_the_home(fresh.path(share.HOMES / place.home), rules, cutoff)
        )
        number = len(book.made(rules.key, place.home)) + 1
        book.write(receipt_entry(rules, seat, place.home, number, *kept), id, at)


def take_from_frozen_home(book: Book, state: State, seat: str, run: Run) -> None:
    """For each task that they did not hand in, what their home held at their deadline."""
    home = state.spec.places[seat].home
    deadline, work = run.deadline(home), None
    for rules in book.of_round(run.name):
        id = hand_in_id(rules.key, home, deadline)
        if id in book.hand_ins or book.made(rules.key, home):
            continue
        work = work or freeze.frozen(state, seat, run)["work"]
        start = f"{rules.name}/"
        files = {p.removeprefix(start): f for p, f in work.files.items() if p.startswith(start)}
        sources = {p: partial(share.open_content, home, files[p]) for p in rules.select(files)}
        with suppress(Declined):  # It would have been declined from them, too.
            kept = store_files(id, rules, require_complete(rules, sources))
            book.write(receipt_entry(rules, seat, home, 0, *kept), id, deadline)


def _in_the_home(home: Path, rules: TaskRules, cutoff: float) -> Mapping[str, Opener]:
    @contextmanager
    def opened(path: str) -> Iterator[BinaryIO]:
        try:
            with homes.reading(home, f"{rules.name}/{path}") as file:
                before = fresh.fstat(file.fileno())
                yield file
                after = fresh.fstat(file.fileno())
        except homes.Unreadable:
            raise Declined("hand-in missing", path) from None
        if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
            raise Declined("hand-in changing", path)
        if before.st_ctime > cutoff:
            raise Declined("hand-in closed", "")

    folder, paths = fresh.path(home / rules.name), []
    if folder.is_dir() and not folder.is_symlink():
        paths = [path for each in homes.walk(folder).files.values() for path in each]
    return require_complete(rules, {path: partial(opened, path) for path in rules.select(paths)})
