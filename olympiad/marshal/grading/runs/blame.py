"""Whether an output that score.py rejects is invalid, or score.py itself is broken.

An exception does not say: a wrong heading and a damaged file of answers both raise one. So the
verdict rests on what the same scorer makes of other outputs, above all the reference solutions'.
Where those have not been tried, they are tried now, and the verdict waits for them.
"""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, replace

from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.jury.solutions import solutions_of, take_solution
from olympiad.marshal.grading.model.gradebook import Changes
from olympiad.marshal.grading.model.grading_entries import (
    SCORER_CHECK,
    STARTER,
    TRIALS,
    Scored,
    Verdict,
)
from olympiad.marshal.grading.model.hand_in import Step
from olympiad.marshal.grading.runs.endings import Outcome
from olympiad.marshal.grading.runs.queue import is_trial_due
from olympiad.marshal.messages.model.board import Declined
from olympiad.marshal.tasks.model.task_rules import TaskKey, TaskRules

_UNPROVEN = " (score.py has scored no reference solution; see `olympiad task check`)"


@dataclass
class Evidence:
    """What one version of a task's scorer has done so far."""

    scored_any: bool = False
    scored_a_reference: bool = False
    rejected_a_reference: bool = False
    crashed_on_a_reference: bool = False
    is_awaited: bool = False
    """Whether the starter or a reference solution is still being tried."""

    def verdict(self, *, is_deliberate: bool) -> Verdict | None:
        """The verdict on a rejected output, or None while that must wait for a trial.

        A rejection is deliberate if score.py raised ValueError.
        A score of another output is weaker proof than a reference's: a broken scorer may return 0
        for a poor output before it reads the answers.
        """
        if self.scored_a_reference or (is_deliberate and self.scored_any):
            return Verdict.INVALID_OUTPUT
        if self.is_awaited:
            return None
        if is_deliberate:
            return Verdict.FAULT if self.rejected_a_reference else Verdict.INVALID_OUTPUT
        works = self.scored_any and not self.crashed_on_a_reference
        return Verdict.INVALID_OUTPUT if works else Verdict.FAULT


class Blame:
    def __init__(self, book: Book) -> None:
        self._book, self._changes = book, Changes(book)
        self._unreviewed = defaultdict[TaskKey, set[str]](set)
        """By task, the homes whose work has changed since its faults were last reviewed."""
        self._reviewed: object = None
        self._asked: set[str] = set()
        """The Jobs whose rejected output has already had the solutions tried."""

    def decide(self, step: Step, end: Outcome) -> Outcome | None:
        """The outcome to record for a scoring that has a `rejection`, or None if it must wait."""
        is_deliberate, rules = end.verdict is Verdict.INVALID_OUTPUT, step.rules
        verdict: Verdict | None = end.verdict
        if step.hand_in.receipt.home != TRIALS:
            known = self._evidence(rules)
            is_clear = known.scored_a_reference or (is_deliberate and known.scored_any)
            if not is_clear and not known.is_awaited and step.name not in self._asked:
                self._try_the_solutions(rules)
                self._asked.add(step.name)
            verdict = self._evidence(rules).verdict(is_deliberate=is_deliberate)
        elif self._evidence(rules).scored_a_reference:
            verdict = Verdict.INVALID_OUTPUT
        if verdict is None:
            return None
        fields = dict(end.fields)
        if verdict is Verdict.INVALID_OUTPUT:
            fields["message"] = fields.pop("rejection")
        elif step.hand_in.receipt.home != TRIALS:
            fields["detail"] = f"{(fields.get('detail') or '').rstrip()}{_UNPROVEN}"
        return Outcome(verdict, end.began, fields)

    def review_faults(self) -> None:
        """Turn a fault into an invalid output once the scorer has been shown to work."""
        with (book := self._book).lock:
            if self._reviewed == (now := (book.revision, tasks := book.tasks)):
                return
            for task, home in self._changes.take(tasks):
                self._unreviewed[task].add(home)
            pending = [
                tasks[task] for task, homes in self._unreviewed.items() if homes and task in tasks
            ]
        for rules in pending:
            if self._evidence(rules).verdict(is_deliberate=False) is Verdict.INVALID_OUTPUT:
                for home in [*self._unreviewed[rules.key]]:
                    self._review(rules, home)
        self._reviewed = now

    def _review(self, rules: TaskRules, home: str) -> None:
        with (book := self._book).lock:
            for each in book.summary(rules, home).by_verdict.get(Verdict.FAULT, ()):
                if "rejection" in (last := each.history[-1]) and each.result(rules) is last:
                    book.write(_as_invalid(Scored.read(last)))
            self._unreviewed[rules.key].discard(home)

    def _evidence(self, rules: TaskRules) -> Evidence:
        with (book := self._book).lock:
            found = Evidence()
            for each in book.made(rules.key, TRIALS):
                if each.receipt.is_bad_output:
                    continue
                is_scored = (verdict := each.verdict(rules)) is Verdict.SCORED
                found.scored_any |= is_scored
                found.is_awaited |= is_trial_due(each, rules)
                if each.receipt.trial != STARTER:
                    result = each.result(rules)
                    has_crashed = bool(result and "rejection" in result)
                    is_refused = verdict is Verdict.INVALID_OUTPUT and Scored.matches(result or {})
                    found.scored_a_reference |= is_scored
                    found.crashed_on_a_reference |= has_crashed
                    found.rejected_a_reference |= has_crashed or is_refused
            found.scored_any = found.scored_any or any(
                Verdict.SCORED in book.summary(rules, home).by_verdict
                for task, home in reversed(book.changed)
                if task == rules.key and home != TRIALS
            )
        return found

    def _try_the_solutions(self, rules: TaskRules) -> None:
        """Hand in the solutions that have no result with this version of the task."""
        with self._book.lock:
            trials = self._book.made(rules.key, TRIALS)
            tried = {
                it.receipt.trial
                for it in trials
                if it.result(rules) and not it.receipt.is_bad_output
            }
        for solution in solutions_of(rules):
            if solution.name not in tried:
                with suppress(Declined):  # `olympiad task check` says why.
                    take_solution(self._book, rules, solution, SCORER_CHECK)


def _as_invalid(fault: Scored) -> Scored:
    return replace(
        fault,
        verdict=Verdict.INVALID_OUTPUT,
        message=fault.rejection,
        rejection=None,
        detail=(fault.detail or "").removesuffix(_UNPROVEN),
        reason="score.py has since been shown to work",
    )
