"""Which round, task and entrant a request of the jury's means. An unclear one is refused."""

import threading
import time

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.errors import Refused
from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.model.round_record import homes_meant
from olympiad.marshal.grading.model.standings import Mark, mark
from olympiad.marshal.grading.recorder import Recorder
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.tasks.model.task_rules import TaskRules


class Lookup:
    def __init__(self, view: View, book: Book) -> None:
        self._view, self.book, self._lock = view, book, threading.Lock()
        self._recorder = Recorder(book.journal.entries, book.rounds, book.write)

    @property
    def state(self) -> State:
        return self._view.state

    def catch_up(self) -> None:
        """Bring the rounds' records up to date with the hall and with the last push."""
        with self._lock:
            self.book.follow_the_tasks()
            self._recorder.catch_up(self.state, self.book.tasks)

    def started_rounds(self) -> dict[str, StartedRound]:
        return {started.name: started for started in self.state.clock(time.time()).started_rounds}

    def started(self, round: str) -> StartedRound:
        """The round of that name, or with an empty name the latest."""
        started_rounds = self.started_rounds()
        if not (started := started_rounds.get(round or next(reversed(started_rounds), ""))):
            raise Refused(f"{round} has not been run" if round else "no round has been run")
        return started

    def task(self, task: str, round: str) -> tuple[TaskRules, StartedRound]:
        """The task that is named as `spirals` or `day-1/spirals`.

        A bare name is enough if only one round has it, not counting those for practice.
        """
        self.catch_up()
        within, _, name = task.removeprefix("tasks/").strip("/").rpartition("/")
        if within and round not in ("", within):
            raise Refused(f"{task} is not in the round {round}")
        started_rounds = (
            [self.started(within or round)]
            if within or round
            else [*self.started_rounds().values()]
        )
        every = [
            (it, started)
            for started in started_rounds
            for it in self.book.rounds[started.name].tasks.values()
        ]
        found = [(rules, started) for rules, started in every if rules.name == name]
        found = [it for it in found if not self.book.rounds[it[1].name].practice] or found
        names = ", ".join("/".join(rules.key) for rules, _ in found or every) or "none"
        if not found:
            raise Refused(f"no graded task {task} has been set; those that have: {names}")
        if len(found) > 1:
            raise Refused(f"several rounds have a task {name}; name one of {names}")
        return found[0]

    def home(self, who: str, started: StartedRound) -> str:
        """The entrant with that home, or with that seat then or now."""
        meant = homes_meant(who, self.book.rounds[started.name].seats, self.state.spec.places)
        if not meant:
            raise Refused(f"{who} had no part in {started.name}")
        if len(meant) > 1:
            raise Refused(
                f"{who} has been the seat of several entrants of {started.name}; give the code "
                f"or the name of the one that you mean, or their home: {', '.join(meant)}"
            )
        return meant[0]

    def mark(self, rules: TaskRules, started: StartedRound, home: str) -> Mark:
        return mark(self.book, rules, started, home, is_alone=False)
