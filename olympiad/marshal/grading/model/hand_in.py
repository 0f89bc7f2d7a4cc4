"""One hand-in and all that was done with it: its verdict, and the next Job that it needs. Pure.

Nothing is ever struck out. A result stands for as long as the task has the digest that it names.
"""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile

from olympiad.marshal.grading.model.grading_entries import (
    HandedIn,
    Interrupted,
    JobResult,
    Ran,
    Rerun,
    Scored,
    Verdict,
)
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.tasks.model.task_rules import TaskKey, TaskRules


@dataclass(eq=False, slots=True)
class HandIn:
    id: str
    at: float
    receipt: HandedIn
    history: list[Entry] = field(default_factory=list)
    """Its results, interruptions and reruns."""
    valid_from: int = 0
    """The place in the history of the last rerun. No result before it stands."""
    faults_from: int = 0
    """A fault before this place in the history is tried again, since `grade` has begun since."""

    @property
    def task(self) -> TaskKey:
        return self.receipt.round, self.receipt.task

    @property
    def whose(self) -> tuple[TaskKey, str]:
        return self.task, self.receipt.home

    @property
    def is_frozen(self) -> bool:
        """Whether it was taken from the home of someone who handed in nothing."""
        return not self.receipt.number

    @property
    def was_ordered_again(self) -> bool:
        """Whether the jury has asked for this one in particular."""
        return any(Rerun.matches(entry) and "hand_in" in entry for entry in self.history)

    def needs_a_run(self, rules: TaskRules) -> bool:
        return bool(rules.run) and not self.receipt.is_bad_output

    def run(self, rules: TaskRules) -> Entry | None:
        """The entry of the run that stands under those rules, if there is one."""
        return self._latest(Ran, rules.data) if self.needs_a_run(rules) else None

    def result(self, rules: TaskRules) -> Entry | None:
        """The entry that has its verdict. None while it waits."""
        run = self.run(rules)
        if self.needs_a_run(rules) and (not run or run["verdict"] != Verdict.RAN):
            return run
        return self._latest(Scored, rules.scorer, of=run["id"] if run else self.id)

    def verdict(self, rules: TaskRules) -> Verdict:
        return Verdict(result["verdict"]) if (result := self.result(rules)) else Verdict.WAITING

    def next_step(self, rules: TaskRules) -> "Step | None":
        if self.result(rules):
            return None
        run = self.run(rules)
        scores = run["id"] if run else None if self.needs_a_run(rules) else self.id
        return Step(self, rules, scores, len(self.history))

    def _latest(self, kind: type[JobResult], digest: str, of: str | None = None) -> Entry | None:
        for place in reversed(range(self.valid_from, len(self.history))):
            entry = self.history[place]
            if entry["kind"] == kind.kind and entry["digest"] == digest and entry.get("of") == of:
                is_retried = entry["verdict"] == Verdict.FAULT and place < self.faults_from
                return None if is_retried else entry
        return None


@dataclass(frozen=True)
class Step:
    """A run or a scoring that is still to be done."""

    hand_in: HandIn
    rules: TaskRules
    scores: str | None
    """The id of what it scores. None for a run."""
    after: int
    """How long the hand-in's history was when this step became due."""

    @property
    def kind(self) -> type[Ran] | type[Scored]:
        return Scored if self.scores else Ran

    @property
    def digest(self) -> str:
        return self.rules.scorer if self.scores else self.rules.data

    @cached_property
    def name(self) -> str:
        """Its Job's name. A new steward computes the same, and so takes up the Jobs it finds."""
        unique = f"{self.hand_in.id}/{self.after}/{self.digest}/{self.scores}"
        return f"{self.kind.kind}-{hashlib.sha256(unique.encode()).hexdigest()[:20]}"

    @cached_property
    def turn(self) -> tuple[bool, float]:
        """Its order among one home's steps: first what has never had a result, oldest first."""
        return bool(self.reason), self.hand_in.at

    @property
    def failures(self) -> int:
        """How often it has been interrupted, other than to make way."""
        latest = takewhile(Interrupted.matches, reversed(self.hand_in.history))
        return sum(entry["counts"] for entry in latest)

    @cached_property
    def reason(self) -> str | None:
        """Why it is done again, if it is."""
        for entry in reversed(self.hand_in.history):
            if Rerun.matches(entry):
                return f"{entry.get('by')} ordered it: {entry.get('reason')}"
            if Ran.matches(entry) and self.scores:
                return None
            if self.kind.matches(entry):
                if entry["digest"] == self.digest:
                    return "the last try ended in a fault"
                what = "the scoring" if self.scores else "the task"
                return f"{what} was corrected" + f": {self.rules.reason}" * bool(self.rules.reason)
        return None
