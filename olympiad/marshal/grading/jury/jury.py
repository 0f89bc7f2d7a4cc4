"""Starting and stopping the grading of a round, for the desk and the CLI alike."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from olympiad.marshal.clock.model.started_round import LEAD_SECONDS, StartedRound
from olympiad.marshal.errors import Declined
from olympiad.marshal.grading.hand_ins.frozen_homes import FrozenHome, homes_logged_in
from olympiad.marshal.grading.jury.lookup import Lookup
from olympiad.marshal.grading.jury.reports import Reports
from olympiad.marshal.grading.model.grading_entries import GradingBegun, GradingEnded
from olympiad.marshal.grading.model.replies import Progress
from olympiad.marshal.grading.model.requests import StartGrading, StopGrading
from olympiad.marshal.grading.model.standings import mark
from olympiad.marshal.storage import share
from olympiad.marshal.tasks.model.task_rules import TaskKey


class Jury:
    def __init__(self, lookup: Lookup, reports: Reports, catch_up: Callable[[], None]) -> None:
        self._lookup, self._book = lookup, lookup.book
        self._reports, self._catch_up = reports, catch_up

    def rounds_to_grade(self) -> list[str]:
        self._catch_up()
        *earlier, last = self._lookup.graded_rounds() or [self._lookup.started("")]
        unfinished = [each.name for each in earlier if not self._is_finished(each)]
        self._await_the_end(last)
        return [*unfinished, last.name]

    def start_grading(self, request: StartGrading) -> Progress:
        self._await_the_end(started := self._lookup.started(request.round))
        self._catch_up()
        book = self._book
        with book.lock:
            if not (tasks := book.ranked_tasks(started.name)):
                why = f"{started.name} has no task with a task.yaml on the share"
                raise Declined("nothing to grade", why, round=started.name)

        came = homes_logged_in(book, state := self._lookup.state, started)

        def examine(home: str) -> None:
            frozen = FrozenHome(book, state, started, home, has_logged_in=home in came)
            for rules in tasks:
                frozen.examine(rules)

        with share.lock("grade"), ThreadPoolExecutor(8) as threads:
            list(threads.map(examine, book.rounds[started.name].seats))
            if not book.grading.get(started.name):
                book.write(GradingBegun(round=started.name, by=request.by, reason=request.reason))
        return self._reports.progress(started.name)

    def stop_grading(self, request: StopGrading) -> list[str]:
        with self._book.lock:
            rounds = self._book.being_graded()
            for round in rounds:
                self._book.write(GradingEnded(round=round, by=request.by, reason=request.reason))
        return rounds

    def complete_records(self) -> list[TaskKey]:
        self._catch_up()
        self._book.journal.mend()
        return list(self._book.tasks)

    def _is_finished(self, started: StartedRound) -> bool:
        (book := self._book).summarise(started.name)
        with book.lock:
            homes, tasks = book.rounds[started.name].seats, book.ranked_tasks(started.name)
            marks = (mark(book, rules, started, home) for rules in tasks for home in homes)
            return book.rounds[started.name].practice or all(each.is_settled for each in marks)

    def _await_the_end(self, started: StartedRound) -> None:
        """Wait for the moment that `round end` needs to take effect. Refuse any longer wait."""
        if (left := started.last - time.time()) > LEAD_SECONDS:
            why = f"{started.name} is still running for someone; see `olympiad round status`"
            raise Declined("still has time", why, round=started.name)
        if started.stopped:
            self._lookup.state.clock(time.time()).require_no_stopped_clock()
        time.sleep(max(0, left))
