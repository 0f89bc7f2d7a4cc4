"""The steward's gradebook, which holds nothing that the journal does not, and the tasks' rules."""

import threading
import time
import uuid

from olympiad.marshal.errors import Refused
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.rules import read_rules
from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.journal.model.typed_entry import TypedEntry
from olympiad.marshal.tasks.model.task_rules import TaskKey, TaskRules

_STALL_SECONDS = 10


class Book(Gradebook):
    def __init__(self, journal: Journal) -> None:
        super().__init__(journal.entries)
        self.lock = threading.RLock()
        """Held by whoever reads or writes more than one thing."""
        self.tasks = read_rules()
        self.journal = journal
        self._read_at = self._steady_since = time.time()

    def write(self, entry: TypedEntry, id: str = "", at: float = 0) -> None:
        """It is on the share's disk when this returns."""
        stored = {"id": id or uuid.uuid4().hex, "at": at or time.time(), **entry.stored()}
        with self.lock:
            self.journal.add([stored])
            self.add(stored)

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
