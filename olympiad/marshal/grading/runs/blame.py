"""Whether an output that score.py rejects is invalid, or score.py itself is broken.

An exception does not say: a wrong heading and a damaged file of answers both raise one. So the
verdict rests on what the same scorer makes of other outputs, above all the reference solutions'.
Where those have not been tried, they are tried now, and the verdict waits for them.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.jury.solutions import solutions_of, take_solution
from olympiad.marshal.grading.model.grading_entries import (
    SCORER_CHECK,
    STARTER,
    TRIALS,
    Scored,
    Verdict,
)
from olympiad.marshal.grading.model.hand_in import HandIn, Step
from olympiad.marshal.grading.runs.endings import Outcome
from olympiad.marshal.messages.model.board import Declined
from olympiad.marshal.tasks.model.task_rules import TaskRules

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
        """None while it must wait. A `raise ValueError` in score.py is deliberate.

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
    def __init__(self, book: Book, due: Callable[[], Mapping[str, Step]]) -> None:
        self._book, self._due = book, due
        self._known: tuple[int, dict[TaskRules, Evidence]] = (0, {})
        self._reviewed = 0
        self._asked: set[str] = set()
        """The Jobs for whose sake the solutions have been looked for."""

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
        with self._book.lock:
            if self._reviewed == len(self._book.entries):
                return
            for each in self._book.hand_ins.values():
                last = each.history[-1] if each.history else {}
                rules = self._book.tasks.get(each.task)
                if "rejection" in last and rules and each.result(rules) is last:
                    verdict = self._evidence(rules).verdict(is_deliberate=False)
                    if verdict is Verdict.INVALID_OUTPUT:
                        known = self._known[1]
                        self._book.write(_as_invalid(Scored.read(last)))
                        self._known = len(self._book.entries), known  # That is no new evidence.
            self._reviewed = len(self._book.entries)

    def _evidence(self, rules: TaskRules) -> Evidence:
        with self._book.lock:
            if self._known[0] != len(self._book.entries):
                self._known = len(self._book.entries), {}
            if rules not in self._known[1]:
                self._known[1][rules] = self._gather(rules)
            return self._known[1][rules]

    def _gather(self, rules: TaskRules) -> Evidence:
        found = Evidence()
        for each in self._book.hand_ins.values():
            if each.task != rules.key or each.receipt.is_bad_output:
                continue
            is_scored = (verdict := each.verdict(rules)) is Verdict.SCORED
            found.scored_any |= is_scored
            if each.receipt.trial:
                found.is_awaited |= self._is_due(each, rules)
            if each.receipt.trial not in (None, STARTER):
                result = each.result(rules)
                has_crashed = bool(result and "rejection" in result)
                is_refused = verdict is Verdict.INVALID_OUTPUT and Scored.matches(result or {})
                found.scored_a_reference |= is_scored
                found.crashed_on_a_reference |= has_crashed
                found.rejected_a_reference |= has_crashed or is_refused
        return found

    def _is_due(self, trial: HandIn, rules: TaskRules) -> bool:
        return bool((step := trial.next_step(rules)) and step.name in self._due())

    def _try_the_solutions(self, rules: TaskRules) -> None:
        """Those that have no result with this version of the task."""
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
