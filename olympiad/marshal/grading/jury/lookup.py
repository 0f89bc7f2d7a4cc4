"""Which round, task and entrant a request of the jury's means. An unclear one is refused."""

import time

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.errors import Refused
from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.model.round_record import homes_meant
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.tasks.model.task_rules import TaskRules


class Lookup:
    def __init__(self, view: View, book: Book) -> None:
        self._view, self.book = view, book

    @property
    def state(self) -> State:
        return self._view.state

    def started_rounds(self) -> dict[str, StartedRound]:
        return {each.name: each for each in self.state.clock(time.time()).started_rounds}

    def graded_rounds(self) -> list[StartedRound]:
        """The rounds that have begun and have a task to rank."""
        with self.book.lock:
            return [it for it in self.started_rounds().values() if self.book.ranked_tasks(it.name)]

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
        within, _, name = task.removeprefix("tasks/").strip("/").rpartition("/")
        if within and round not in ("", within):
            raise Refused(f"{task} is not in the round {round}")
        named = within or round
        rounds = [self.started(named)] if named else self.started_rounds().values()
        every = [(it, each) for each in rounds for it in self.book.rounds[each.name].tasks.values()]
        found = [(rules, started) for rules, started in every if rules.name == name]
        found = [it for it in found if not self.book.rounds[it[1].name].practice] or found
        names = ", ".join("/".join(rules.key) for rules, _ in found or every) or "none"
        if not found:
            raise Refused(f"no graded task {task} has been set; those that have: {names}")
        if len(found) > 1:
            raise Refused(f"several rounds have a task {name}; name one of {names}")
        return found[0]

    def home(self, who: str, started: StartedRound) -> str:
        """The home of the one entrant who has that home, or had or has that seat."""
        meant = homes_meant(who, self.book.rounds[started.name].seats, self.state.spec.places)
        if not meant:
            raise Refused(f"{who} had no part in {started.name}")
        if len(meant) > 1:
            raise Refused(
                f"{who} has been the seat of several entrants of {started.name}; give the code "
                f"or the name of the one that you mean, or their home: {', '.join(meant)}"
            )
        return meant[0]
