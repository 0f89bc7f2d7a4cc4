"""Keeping each seat's hand-ins and runs within its part of the share.

A hand-in is never deleted, so one that does not fit is declined. A run can be made again, so the
files of runs that do not count are dropped. model/grading_budget.py has the amounts.
"""

import shutil
from contextlib import suppress
from math import inf

from olympiad.marshal.grading import folders
from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.model import grading_budget
from olympiad.marshal.grading.model.gradebook import Changes, Whose
from olympiad.marshal.grading.model.grading_budget import SMALL_HAND_IN
from olympiad.marshal.grading.model.grading_entries import TRIALS, Ran
from olympiad.marshal.grading.model.hand_in import job_of, set_of
from olympiad.marshal.hall.model.hall_spec import HallSpec
from olympiad.marshal.hall.model.protocol import LOG
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.storage import disk, fresh, share
from olympiad.marshal.tasks.mirror import listing
from olympiad.marshal.tasks.model.data_sets import DataSet
from olympiad.marshal.tasks.model.task_rules import BEST, MOST_ATTEMPTS, TaskRules

_NOTE = "dropped.txt"
_WHY = b"This run's files were dropped to save room on the share, while it did not count.\n"
_LOG_TAIL = 2**14


def largest_hand_in(book: Book, spec: HallSpec, rules: TaskRules, home: str) -> int:
    """The most bytes that this home's next hand-in of a task may hold."""
    used = sum(each.receipt.size for each in book.made(rules.key, home))
    left = _allowance(grading_budget.for_hand_ins(rules), free_bytes(), book, spec) - used
    # Faults use no attempts, so the number of attempts alone does not limit small hand-ins.
    is_within = used < grading_budget.for_hand_ins(rules) + MOST_ATTEMPTS * SMALL_HAND_IN
    return min(rules.size, max(left, SMALL_HAND_IN if is_within else 0))


def is_gone(run: str) -> bool:
    """Whether a run's output was dropped, or did not come back from the second copy."""
    return fresh.path(folders.of_run(run) / _NOTE).exists() or not folders.of_run(run).is_dir()


def empty(run: str, *spared: str) -> None:
    """Delete a run's files. Its folders stay, since a pod that is ending may have them mounted."""
    for path in listing(folders.of_run(run)).keys() - {*spared}:
        (folders.of_run(run) / path).unlink(missing_ok=True)


def free_bytes() -> int:
    return shutil.disk_usage(share.OWN).free


class RunBudget:
    def __init__(self, view: View, book: Book) -> None:
        self._view, self._book = view, book
        self._sizes: dict[str, int] = {}
        """What dropping each finished run would free."""
        self._changes = Changes(book)
        self._held: dict[Whose, int | None] = {}
        """The bytes that each entrant's runs of each task take. None if they must be added up."""
        self.runs_at_once = 1
        """How many runs one home may have under way or waiting to be scored. Any of them may leave
        the largest output that is allowed."""

    def enforce(self) -> None:
        """Drop the files of runs that do not count, wherever an entrant is over the budget."""
        free, book, spec = free_bytes(), self._book, self._view.state.spec
        largest = max(map(grading_budget.largest_run, book.tasks.values()), default=1)
        self.runs_at_once = max(1, free // 4 // largest)
        with book.lock:
            self._held |= dict.fromkeys(self._changes.take(tasks := book.tasks))
        if None not in self._held.values():
            return
        most = {
            task: _allowance(grading_budget.for_runs(rules), free, book, spec)
            for task, rules in tasks.items()
        }
        for whose, held in self._held.items():
            task, home = whose
            if task not in tasks:
                self._held[whose] = 0
            elif held is None or held > most[task]:
                runs = self._runs(whose)
                if home != TRIALS:
                    self._drop_public(tasks[task], home, runs)
                if (excess := sum(map(self._size, runs)) - most[task]) > 0:
                    self._free(excess, self._droppable(tasks[task], home, runs))
                self._held[whose] = sum(map(self._size, runs))

    def _runs(self, whose: Whose) -> dict[str, Entry]:
        """Each run that an entrant's work has had, by the name of its Job."""
        with self._book.lock:
            every = *self._book.hand_ins_of(whose), *self._book.trials(*whose)
            return {job_of(it): it for each in every for it in each.history if Ran.matches(it)}

    def _droppable(self, rules: TaskRules, home: str, runs: dict[str, Entry]) -> list[str]:
        """The runs whose files may be dropped: first those that were repeated, then the largest.

        An output that waits to be scored stays, and so do the runs of the finalists. With `counts:
        best` every hand-in is a finalist, so only the runs of the one that counts stay.
        """
        with (book := self._book).lock:
            summary = book.summary(rules, home)
            own = filter(None, [summary.counts]) if rules.counts == BEST else summary.finalists
            made = [*book.hand_ins_of((rules.key, home)), *book.to_try(rules, home)]
            graded = [it for each in made for it in each.gradings(rules)]
            behind = [it for each in own for it in (each.counted(rules)[1], each.final(rules))]
        latest = {job_of(it.run) for it in graded if it.run}
        kept = *behind, *(it for it in graded if not it.result)
        needed = {job_of(it.run) for it in kept if it.run}
        others = (run for run in runs if run not in needed and self._size(run))
        return sorted(others, key=lambda run: (run in latest, -self._size(run)))

    def _drop_public(self, rules: TaskRules, home: str, runs: dict[str, Entry]) -> None:
        """Drop all but a contestant's latest runs on public data, whatever room the share has."""
        if public := {run for run, entry in runs.items() if set_of(entry) is DataSet.PUBLIC}:
            with self._book.lock:
                latest = [it.on(rules, DataSet.PUBLIC) for it in self._book.to_try(rules, home)]
            older = public - {job_of(each.run) for each in latest if each.run}
            self._free(inf, [run for run in older if self._size(run)])

    def _free(self, excess: float, runs: list[str]) -> None:
        for run in runs:
            if excess <= 0:
                return
            # Create the note first. An empty file needs no room, so this works on a full share.
            (folders.of_run(run) / _NOTE).touch()
            empty(run, _NOTE, LOG)
            kept = {folders.of_run(run) / _NOTE: _WHY}
            with suppress(FileNotFoundError):
                log = folders.of_run(run) / LOG
                kept[log] = log.read_bytes()[-_LOG_TAIL:]
            excess, self._sizes[run] = excess - self._sizes[run], 0
            disk.write_whole(kept)

    def _size(self, run: str) -> int:
        if run not in self._sizes:
            files = listing(folders.of_run(run))
            is_dropped = _NOTE in files and files.keys() <= {_NOTE, LOG}
            self._sizes[run] = 0 if is_dropped else sum(size for size, _ in files.values())
        return self._sizes[run]


def _allowance(budget: int, free: int, book: Book, spec: HallSpec) -> int:
    homes = sum(place.disk for place in spec.places.values())
    claimants = 2 * len(spec.places) * len(book.tasks)  # Hand-ins and runs each claim a part.
    return grading_budget.allowance(budget, free=free, homes=homes, claimants=claimants)
