"""One hand-in and all that was done with it: its verdicts, and the next Job that it needs. Pure.

A hand-in has up to three gradings, each with a run and a score of its own:

- The live one, whose result its contestant sees. It may be on an extra slice.
- The final one, which ranks, and is always on a seat's own kind of slice. Only a hand-in that
  counts needs it. With one hidden set and no extra slice, the live grading is also the final one.
- A public one, on the data that seats have, which explains a failure.

Nothing is ever struck out. A result stands for as long as the task has the digest that it names.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any, NamedTuple

from olympiad.marshal.grading.model.extra_slices import doubtful_failure, may_be_too_slow
from olympiad.marshal.grading.model.grading_entries import (
    TASK_CHECK,
    TRIALS,
    HandedIn,
    Interrupted,
    JobResult,
    Ran,
    Rerun,
    Scored,
    Tried,
    Undecided,
    Verdict,
)
from olympiad.marshal.grading.model.scores import allowed_scores
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.tasks.model.data_sets import DataSet
from olympiad.marshal.tasks.model.solutions import STARTER
from olympiad.marshal.tasks.model.task_rules import Digests, TaskKey, TaskRules

_HIDDEN, _PUBLIC, _RAN = DataSet.HIDDEN, DataSet.PUBLIC, Verdict.RAN
_VERDICTS = {each.value: each for each in Verdict}
"""The verdicts by value. This is faster than `Verdict(...)`, which matters because each new result
looks at all of its entrant's hand-ins.
"""


class Graded(NamedTuple):
    """The entries that stand for one grading of a hand-in."""

    run: Entry | None = None
    result: Entry | None = None
    """The entry that has the verdict. None while it waits."""

    @property
    def verdict(self) -> Verdict:
        return _VERDICTS[self.result["verdict"]] if self.result else Verdict.WAITING


_RECEIVED = Graded(None, {"verdict": Verdict.RECEIVED})


@dataclass(eq=False, slots=True)
class HandIn:
    id: str
    at: float
    receipt: HandedIn
    history: list[Entry] = field(default_factory=list)
    """Its results, interruptions and reruns."""
    valid_from: int = 0
    """The place in the history of the last rerun of every set. No result before it stands."""
    faults_from: int = 0
    """A fault before this place in the history is tried again, since `grade` has begun since."""
    was_on_extra: bool = False
    """Whether anything in the history came from an extra slice."""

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
    def is_a_contestants_trial(self) -> bool:
        return type(self.receipt) is Tried

    @property
    def was_ordered_again(self) -> bool:
        """Whether the jury has ordered a rerun of this hand-in by itself."""
        return any(Rerun.matches(entry) and "hand_in" in entry for entry in self.history)

    def add(self, entry: Entry) -> None:
        if "on_extra" in entry:
            self.was_on_extra = True
        elif entry["kind"] == Rerun.kind and "data_set" not in entry:
            self.valid_from = len(self.history)
        self.history.append(entry)

    def history_on(self, data_set: DataSet) -> list[Entry]:
        """The entries that concern one set. A rerun that names no set concerns them all."""
        return [
            entry
            for entry in self.history
            if entry.get("data_set", data_set if entry["kind"] == Rerun.kind else _HIDDEN)
            == data_set
        ]

    def needs_a_run(self, rules: TaskRules) -> bool:
        return rules.is_run and (rules.has_a_judge or not self.receipt.is_bad_output)

    def first_set(self, rules: TaskRules) -> DataSet:
        """The set on which it is graded first. Nobody would see a frozen home's live score."""
        if self.is_a_contestants_trial:
            return _PUBLIC
        if not rules.has_two_sets:
            return _HIDDEN
        return DataSet.FINAL if self.is_frozen else DataSet.LIVE

    def on(self, rules: TaskRules, data_set: DataSet) -> Graded:
        """Its grading on one set, on whichever slice.

        A score from an extra slice is kept when a full slice scores it too. Otherwise chance would
        change the live scores, and with them what counts, after the contestant had seen them.
        """
        full = self._graded(rules, data_set)
        if not self.was_on_extra:
            return full
        extra = self._graded(rules, data_set, on_extra=True)
        if not full.result:
            return extra if extra.result or not full.run else full
        is_kept = full.verdict is Verdict.FAULT or full.verdict is extra.verdict is Verdict.SCORED
        return extra if extra.result and is_kept else full

    def live(self, rules: TaskRules) -> Graded:
        """Its first grading. A contestant may be told of this one, and never of `final`."""
        look = self.on if self.was_on_extra else self._graded
        return look(rules, self.first_set(rules))

    def final(self, rules: TaskRules) -> Graded:
        """The grading that gives its final score."""
        return self._graded(rules, rules.final_set)

    def counted(self, rules: TaskRules) -> tuple[Verdict, Graded]:
        """Its verdict as the hand-in that counts, and the grading that this verdict is about."""
        live = self.live(rules)
        is_final = not (rules.has_two_sets or self.was_on_extra)
        if is_final or live.verdict in (Verdict.WAITING, Verdict.FAULT):
            return live.verdict, live
        final = self.final(rules)
        return (final.verdict, final) if final.result else (Verdict.LIVE_ONLY, live)

    def gradings(self, rules: TaskRules) -> list[Graded]:
        """All its gradings that stand, on every set and on either kind of slice."""
        sets = {set_of(entry) for entry in self.history}
        slices = {False, self.was_on_extra}
        return [self._graded(rules, it, on_extra=on_extra) for it in sets for on_extra in slices]

    def run(self, rules: TaskRules) -> Entry | None:
        return self.live(rules).run

    def result(self, rules: TaskRules) -> Entry | None:
        return self.live(rules).result

    def verdict(self, rules: TaskRules) -> Verdict:
        return self.live(rules).verdict

    def undecided(self, rules: TaskRules) -> Entry | None:
        """How it failed on an extra slice, if that is why it now needs a full one."""
        if not self.was_on_extra:
            return None
        digests = rules.digests(data_set := self.first_set(rules))
        is_scoring = self.run(rules) or not self.needs_a_run(rules)
        return self._latest(
            Undecided.kind, digests.scorer if is_scoring else digests.data, data_set, True
        )

    def next_step(self, rules: TaskRules) -> "Step | None":
        """The next step of its first grading. An author's trial goes on to its other sets."""
        if not (live := self.live(rules)).result:
            needs_full = self.is_frozen or bool(self.undecided(rules))
            return self._step(rules, self.first_set(rules), live, needs_full=needs_full)
        if self.receipt.home != TRIALS:
            return None
        others = self.sets_to_try(rules)[1:]
        steps = (self._step(rules, it, self._graded(rules, it), needs_full=True) for it in others)
        return next(filter(None, steps), None)

    def sets_to_try(self, rules: TaskRules) -> list[DataSet]:
        """The sets of an author's trial. `task check` has the starter try a public judge too."""
        is_the_starter = (self.receipt.seat, self.receipt.trial) == (TASK_CHECK, STARTER)
        return [*rules.hidden_sets, *([_PUBLIC] if is_the_starter and rules.public_program else [])]

    def final_step(self, rules: TaskRules) -> "Step | None":
        """The next step towards its final score, once it has its live result.

        If only a stretched limit let it pass, the live set is run again on a full slice first. It
        may time out there, and then another hand-in is the best, as in a hall with no extra slices.
        """
        if rules.has_two_sets and may_be_too_slow(rules, *self.live(rules)):
            full = self._graded(rules, DataSet.LIVE)
            if step := self._step(rules, DataSet.LIVE, full, needs_full=True):
                return step
        return self._step(rules, rules.final_set, self.final(rules), needs_full=True)

    def public_step(self, rules: TaskRules) -> "Step | None":
        return self._step(rules, _PUBLIC, self.on(rules, _PUBLIC), needs_full=False)

    def _step(
        self, rules: TaskRules, data_set: DataSet, so_far: Graded, *, needs_full: bool
    ) -> "Step | None":
        if so_far.result:
            return None
        run = so_far.run
        scores = run["id"] if run else None if self.needs_a_run(rules) else self.id
        after, follows_extra = len(self.history_on(data_set)), bool(run and "on_extra" in run)
        return Step(self, rules, scores, after, data_set, needs_full, follows_extra)

    def _graded(self, rules: TaskRules, data_set: DataSet, *, on_extra: bool = False) -> Graded:
        """The run and the result that stand on one set.

        With `on_extra`, those in which the run or the scorer had an extra slice.
        """
        if rules.is_marked_by_hand:
            return _RECEIVED
        digests, run = _digests(rules, data_set), None
        if self.needs_a_run(rules):
            run = self._latest(Ran.kind, digests.data, data_set, on_extra)
            if on_extra and not run:
                run = self._latest(Ran.kind, digests.data, data_set, False)
            is_unscored = data_set is _PUBLIC and not rules.public_program
            if not run or run["verdict"] != _RAN or is_unscored:
                return Graded(run, run)
        of = run["id"] if run else self.id
        return Graded(run, self._latest(Scored.kind, digests.scorer, data_set, on_extra, of))

    def _latest(
        self, kind: str, digest: str, data_set: DataSet, on_extra: bool, of: str | None = None
    ) -> Entry | None:
        place = len(self.history)
        while (place := place - 1) >= self.valid_from:
            entry = self.history[place]
            if entry["kind"] != kind:
                if entry["kind"] == Rerun.kind and entry.get("data_set") == data_set:
                    break
            elif (
                entry["digest"] == digest
                and entry.get("of") == of
                and entry.get("data_set", _HIDDEN) == data_set
                and ("on_extra" in entry) is on_extra
            ):
                is_retried = place < self.faults_from and entry["verdict"] == Verdict.FAULT
                return None if is_retried else entry
        return None


def _digests(rules: TaskRules, data_set: DataSet) -> TaskRules | Digests:
    """The digests of one set.

    For a task's single hidden set it returns the rules themselves, which have the same fields and
    are faster to read.
    """
    return rules if data_set is _HIDDEN else rules.digests(data_set)


def job_of(run: Entry) -> str:
    """The name of a run's Job, and of the folder with its files."""
    return str(run.get("job", run["id"]))


def set_of(entry: Entry) -> DataSet:
    """The set that a Job's entry is about."""
    return DataSet(entry.get("data_set", _HIDDEN))


@dataclass(frozen=True)
class Step:
    """A run or a scoring that is still to be done."""

    hand_in: HandIn
    rules: TaskRules
    scores: str | None
    """The id of what it scores. None for a run."""
    after: int
    """How long the hand-in's history on this set was when this step became due."""
    data_set: DataSet = _HIDDEN
    needs_full: bool = False
    """Whether an extra slice will not do."""
    follows_extra: bool = False
    """Whether it scores a run that had an extra slice."""
    on_extra: bool = False
    """Whether its own Job has an extra slice. The grader sets this and `stretch`."""
    stretch: float = 1
    """The factor by which every time limit grows there."""

    @property
    def kind(self) -> type[Ran] | type[Scored]:
        return Scored if self.scores else Ran

    @property
    def digest(self) -> str:
        digests = _digests(self.rules, self.data_set)
        return digests.scorer if self.scores else digests.data

    @property
    def seconds(self) -> float:
        """The time limit of the contestant's code in a run, or of the scorer in a scoring."""
        return (self.rules.scorer_limit if self.scores else self.rules.seconds) * self.stretch

    @property
    def needs_a_place(self) -> bool:
        """A run with no GPU still needs a seat's CPU and memory. A scorer needs only its GPU."""
        return not self.scores or self.rules.scorer_gpu

    @cached_property
    def name(self) -> str:
        """Its Job's name. A new steward computes the same, and so takes up the Jobs it finds."""
        unique = f"{self.hand_in.id}/{self.after}/{self.digest}/{self.scores}"
        unique += "" if self.data_set is _HIDDEN else f"/{self.data_set}"
        return f"{self.kind.kind}-{hashlib.sha256(unique.encode()).hexdigest()[:20]}"

    @cached_property
    def turn(self) -> tuple[bool, float]:
        """A sort key for one home's steps: those that never had a result first, oldest first."""
        return bool(self.reason), self.hand_in.at

    @property
    def failures(self) -> int:
        """How often it has been interrupted, other than to make way."""
        latest = takewhile(Interrupted.matches, reversed(self.hand_in.history_on(self.data_set)))
        return sum(entry["counts"] for entry in latest)

    @cached_property
    def reason(self) -> str | None:
        """Why it is done again, if it is. A full slice after an extra one needs no reason."""
        for entry in reversed(self.hand_in.history_on(self.data_set)):
            if Rerun.matches(entry):
                return f"{entry.get('by')} ordered it: {entry.get('reason')}"
            if Undecided.matches(entry) or (Ran.matches(entry) and self.scores):
                return None
            if self.kind.matches(entry):
                if entry["digest"] == self.digest:
                    is_fault = entry["verdict"] == Verdict.FAULT
                    return "the last try ended in a fault" if is_fault else None
                what = "the scoring" if self.scores else "the task"
                return f"{what} was corrected" + f": {self.rules.reason}" * bool(self.rules.reason)
        return None

    @property
    def about(self) -> dict[str, Any]:
        """The fields that every entry on this step has."""
        names, receipt = ("seat", "home", "round", "task", "number"), self.hand_in.receipt
        return {name: getattr(receipt, name) for name in names} | {
            "hand_in": self.hand_in.id,
            "data_set": None if self.data_set is _HIDDEN else self.data_set,
            "is_trial": self.hand_in.is_a_contestants_trial or None,
        }

    def entry(
        self, verdict: Verdict, fields: Mapping[str, Any], worker: str | None = None
    ) -> JobResult:
        """The journal's entry for a Job that ended so. `fields` are those of its `Outcome`."""
        on_extra = self.on_extra or self.follows_extra
        own: dict[str, Any] = self.about | {
            "verdict": verdict,
            "digest": self.digest,
            "worker": worker,
        }
        own |= {"reason": self.reason, "on_extra": on_extra or None}
        if failure := self.leaves_it_open(verdict, fields):
            told: dict[str, Any] = {
                name: fields.get(name) for name in ("seconds", "detail", "error", "cell")
            }
            told["verdict"] = failure
            return Undecided(**own | told)
        own |= {"of": self.scores} if self.scores else {}
        return self.kind(**own, **allowed_scores(fields, self.data_set, on_extra=on_extra))

    def leaves_it_open(self, verdict: Verdict, fields: Mapping[str, Any]) -> Verdict | None:
        """The failure's verdict if it came on an extra slice and a full slice might do better.

        Otherwise None, which means that the outcome stands.
        """
        is_open = self.on_extra and self.data_set is not _PUBLIC
        return doubtful_failure(verdict, fields) if is_open else None
