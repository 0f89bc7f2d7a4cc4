"""Whether an output that score.py rejects is invalid, or score.py itself is broken.

model/task_trials.py has the rule, which rests on the reference solutions. Where those have not been
tried, they are tried now, and the verdict waits for them.
"""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from olympiad.marshal.errors import Declined
from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.jury.solutions import solutions_of, take_solution
from olympiad.marshal.grading.model.gradebook import Changes
from olympiad.marshal.grading.model.grading_entries import (
    SCORER_CHECK,
    TRIALS,
    JobResult,
    Ran,
    Scored,
    Verdict,
)
from olympiad.marshal.grading.model.hand_in import Step, set_of
from olympiad.marshal.grading.model.task_trials import Evidence, as_invalid, is_trial_due
from olympiad.marshal.grading.runs.endings import Outcome
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.tasks.model.data_sets import DataSet
from olympiad.marshal.tasks.model.task_rules import TaskKey, TaskRules

_UNPROVEN = " (score.py has scored no reference solution; see `olympiad task check`)"


class Blame:
    def __init__(self, book: Book, has_full: Callable[[str], bool] = lambda _: True) -> None:
        """`has_full` says whether a run of that round can get a full slice just now."""
        self._book, self._changes, self._has_full = book, Changes(book), has_full
        self._unreviewed = defaultdict[tuple[TaskKey, DataSet], set[str]](set)
        """By task and set, the homes that have a fault which may yet be an invalid output."""
        self._reviewed: object = None
        self._asked: set[str] = set()
        """The Jobs whose rejected output has already had the solutions tried."""

    def decide(self, step: Step, end: Outcome) -> Outcome | None:
        """The outcome to record, or None if it has a `rejection` whose verdict must wait.

        Each set is judged by itself, since the answers of only one may be damaged.
        """
        if end.fields.get("rejection") is None or step.leaves_it_open(end.verdict, end.fields):
            return end
        is_deliberate, rules, data_set = (
            end.verdict is Verdict.INVALID_OUTPUT,
            step.rules,
            step.data_set,
        )
        verdict: Verdict | None = end.verdict
        # On public data the contestant sees the whole exception, and can judge whose fault it is.
        if data_set is DataSet.PUBLIC:
            verdict = Verdict.INVALID_OUTPUT
        elif step.hand_in.receipt.home != TRIALS:
            known = self._evidence(rules, data_set)
            is_clear = known.scored_a_reference or (is_deliberate and known.scored_any)
            if not is_clear and not known.is_awaited and step.name not in self._asked:
                self._try_the_solutions(rules, data_set)
                self._asked.add(step.name)
            verdict = self._evidence(rules, data_set).verdict(is_deliberate=is_deliberate)
        elif self._evidence(rules, data_set).scored_a_reference:
            verdict = Verdict.INVALID_OUTPUT
        if verdict is None:
            return None
        if verdict is Verdict.INVALID_OUTPUT:
            return as_invalid(end)
        fields = dict(end.fields)
        if step.hand_in.receipt.home != TRIALS:
            fields["detail"] = f"{(fields.get('detail') or '').rstrip()}{_UNPROVEN}"
        return Outcome(verdict, end.began, fields)

    def review_faults(self) -> None:
        """Turn a fault into an invalid output once the scorer has been shown to work."""
        with (book := self._book).lock:
            if self._reviewed == (now := (book.revision, tasks := book.tasks)):
                return
            changed = [each for each in self._changes.take(tasks) if each[0] in tasks]
        for task, home in changed:
            for data_set, _ in self._rejections(tasks[task], home):
                with book.lock:  # `task check` reviews faults too, from another thread.
                    self._unreviewed[task, data_set].add(home)
        for (task, data_set), homes in [*self._unreviewed.items()]:
            rules = tasks.get(task)
            if homes and rules and self._evidence(rules, data_set).shows_that_it_works:
                for home in [*homes]:
                    self._review(rules, data_set, home)
        self._reviewed = now

    def _review(self, rules: TaskRules, data_set: DataSet, home: str) -> None:
        with self._book.lock:
            for its_set, fault in self._rejections(rules, home):
                if its_set is data_set:
                    self._book.write(_as_invalid(fault))
            self._unreviewed[rules.key, data_set].discard(home)

    def _rejections(self, rules: TaskRules, home: str) -> list[tuple[DataSet, Entry]]:
        """The home's faults that may turn out to be invalid outputs, each with its set."""
        with self._book.lock:
            faults = self._book.summary(rules, home).by_verdict.get(Verdict.FAULT, ())
            results = [each.counted(rules)[1].result or {} for each in faults]
        return [(set_of(result), result) for result in results if "rejection" in result]

    def _evidence(self, rules: TaskRules, data_set: DataSet) -> Evidence:
        with (book := self._book).lock:
            trials, has_full = book.made(rules.key, TRIALS), self._has_full(rules.round)
            found = Evidence.of(trials, rules, data_set, has_full=has_full)
            found.scored_any = found.scored_any or any(
                data_set in book.summary(rules, home).scored_on
                for task, home in reversed(book.changed)
                if task == rules.key and home != TRIALS
            )
        return found

    def _try_the_solutions(self, rules: TaskRules, data_set: DataSet) -> None:
        """Hand in the solutions that this version of the task has not tried on that set."""
        with self._book.lock:
            trials = self._book.made(rules.key, TRIALS)
            tried = {
                it.receipt.trial
                for it in trials
                if (it.on(rules, data_set).result or is_trial_due(it, rules))
                and not it.receipt.is_bad_output
            }
        for solution in solutions_of(rules):
            if solution.name not in tried:
                with suppress(Declined):  # `olympiad task check` says why.
                    take_solution(self._book, rules, SCORER_CHECK, solution)


def _as_invalid(entry: Entry) -> JobResult:
    fault = Scored.read(entry) if Scored.matches(entry) else Ran.read({**entry, "job": entry["id"]})
    return replace(
        fault,
        verdict=Verdict.INVALID_OUTPUT,
        message=fault.rejection,
        rejection=None,
        detail=(fault.detail or "").removesuffix(_UNPROVEN),
        reason="score.py has since been shown to work",
    )
