"""Which round, task and entrant a request of the jury's means. An unclear one is refused."""

import threading
import time

from olympiad.marshal.model.run import Refused, Run
from olympiad.marshal.model.standings import Mark, mark
from olympiad.marshal.model.state import State
from olympiad.marshal.model.task_rules import TaskRules
from olympiad.marshal.steward.grading.book import Book
from olympiad.marshal.steward.recorder import Recorder
from olympiad.marshal.steward.view import View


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

    def runs(self) -> dict[str, Run]:
        return {run.name: run for run in self.state.clock(time.time()).runs}

    def run(self, round: str) -> Run:
        """The round of that name, or with an empty name the latest."""
        runs = self.runs()
        if not (run := runs.get(round or next(reversed(runs), ""))):
            raise Refused(f"{round} has not been run" if round else "no round has been run")
        return run

    def task(self, task: str, round: str) -> tuple[TaskRules, Run]:
        """The task that is named as `spirals` or `day-1/spirals`.

        A bare name is enough if only one round has it, not counting those for practice.
        """
        self.catch_up()
        within, _, name = task.removeprefix("tasks/").strip("/").rpartition("/")
        if within and round not in ("", within):
            raise Refused(f"{task} is not in the round {round}")
        runs = [self.run(within or round)] if within or round else [*self.runs().values()]
        every = [(it, run) for run in runs for it in self.book.rounds[run.name].tasks.values()]
        found = [(rules, run) for rules, run in every if rules.name == name]
        found = [it for it in found if not self.book.rounds[it[1].name].practice] or found
        names = ", ".join("/".join(rules.key) for rules, _ in found or every) or "none"
        if not found:
            raise Refused(f"no graded task {task} has been set; those that have: {names}")
        if len(found) > 1:
            raise Refused(f"several rounds have a task {name}; name one of {names}")
        return found[0]

    def home(self, who: str, run: Run) -> str:
        """The entrant with that home, or with that seat then or now."""
        seats, today = self.book.rounds[run.name].seats, self.state.spec.places.get(who)
        meant = [h for h, seat in seats.items() if who in (h, seat) or (today and today.home == h)]
        if not meant:
            raise Refused(f"{who} had no part in {run.name}")
        if len(meant) > 1:
            raise Refused(
                f"{who} has been the seat of several entrants of {run.name}; give the code or the "
                f"name of the one that you mean, or their home: {', '.join(meant)}"
            )
        return meant[0]

    def mark(self, rules: TaskRules, run: Run, home: str) -> Mark:
        return mark(self.book, rules, run, home, is_alone=False)
