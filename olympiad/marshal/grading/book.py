"""The steward's gradebook, and the rules of the tasks that are on the share."""

import threading
import time
import uuid
from collections.abc import Mapping
from itertools import product

from olympiad.marshal.errors import Refused
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.rules import read_rules
from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.journal.model.typed_entry import TypedEntry
from olympiad.marshal.tasks.model.task_rules import TaskKey, TaskRules

_STALL_SECONDS = 10


class Book(Gradebook):
    """A gradebook that holds only what is in the journal, because it writes there first."""

    def __init__(self, journal: Journal) -> None:
        super().__init__(journal.entries)
        self.lock = threading.RLock()
        """Whoever reads or writes more than one thing holds this, and only briefly."""
        self.tasks = read_rules()
        self.journal = journal
        self._read_at = self._steady_since = time.time()

    def write(self, entry: TypedEntry, id: str = "", at: float = 0) -> None:
        """Add an entry. It is on the share's disk when this returns."""
        self.write_all({id or uuid.uuid4().hex: entry}, at)

    def write_all(self, entries: Mapping[str, TypedEntry], at: float = 0) -> None:
        """Add entries by their ids, with one write to the share."""
        stored = [{"id": id, "at": at or time.time(), **it.stored()} for id, it in entries.items()]
        with self.lock:
            self.journal.add(stored)
            # Add the journal's own copy of each entry, so that no second copy takes memory.
            for each in stored:
                self.add(self.journal.get(each["id"]) or each)

    def summarise(self, round: str) -> list[TaskRules]:
        """Bring the summaries of a round's ranked tasks up to date, and return those tasks.

        After a correction that is slow, so it takes the lock for one entrant at a time. Call it
        before reading a whole table under the lock.
        """
        with self.lock:
            tasks = self.ranked_tasks(round)
        for rules, home in product(tasks, self.rounds[round].seats):
            with self.lock:
                self.summary(rules, home)
        return tasks

    def follow_the_tasks(self) -> None:
        if (tasks := read_rules()) != self.tasks:
            self.tasks = tasks
        if (now := time.time()) > self._read_at + _STALL_SECONDS:
            self._steady_since = now
        self._read_at = now

    def was_steady_since(self, moment: float) -> bool:
        """Whether the share is known to have answered all that time."""
        return self._steady_since <= moment and time.time() < self._read_at + _STALL_SECONDS

    def of_round(self, round: str | None) -> list[TaskRules]:
        return [rules for rules in self.tasks.values() if rules.round == round]

    def rules(self, task: TaskKey) -> TaskRules:
        if not (rules := self.tasks.get(task)):
            names = ", ".join(each.name for each in self.of_round(task[0])) or "none"
            raise Refused(f"{task[0]} has no graded task {task[1]}; those pushed are: {names}")
        return rules
