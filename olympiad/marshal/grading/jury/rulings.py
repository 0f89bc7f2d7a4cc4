"""The jury's rulings: grading again, counting another hand-in, overruling, and annulling a task.

Each needs a reason, goes into the journal, and answers with what it applied to.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple, TypeVar

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.errors import Declined, Outdated, Refused
from olympiad.marshal.grading.hand_ins.frozen_homes import FrozenHome
from olympiad.marshal.grading.jury.lookup import Lookup
from olympiad.marshal.grading.jury.seen import id_of, state_of
from olympiad.marshal.grading.model.grading_entries import Overruled, Rerun
from olympiad.marshal.grading.model.hand_in import HandIn
from olympiad.marshal.grading.model.jury_entries import Counted
from olympiad.marshal.grading.model.replies import Figures, Ruling
from olympiad.marshal.grading.model.requests import (
    WITHDRAWN,
    AnnulTask,
    CountHandIn,
    OverruleScore,
    RerunHandIns,
    RulingRequest,
)
from olympiad.marshal.grading.model.round_record import Annulled, AnnulmentUndone
from olympiad.marshal.grading.model.standings import marks_in, rulebook_of
from olympiad.marshal.journal.model.typed_entry import TypedEntry
from olympiad.marshal.marking.model.typed_number import typed_number
from olympiad.marshal.results.model.marks import Mark, raws_of, scales_in_use
from olympiad.marshal.results.model.points import earned, scales_of, worth
from olympiad.marshal.results.model.rounding import Rounding
from olympiad.marshal.tasks.model.task_rules import TaskRules

_Asked = TypeVar("_Asked", RerunHandIns, CountHandIn, OverruleScore)


class _Work(NamedTuple):
    """One entrant's work on one task, with the seat that they had in its round."""

    rules: TaskRules
    started: StartedRound
    seat: str
    home: str


class _Doubt(Declined):
    """A score looks like a slip, and is given only to someone who is sure of it."""


class Rulings:
    def __init__(self, lookup: Lookup, catch_up: Callable[[], None]) -> None:
        self._lookup, self._book, self._catch_up = lookup, lookup.book, catch_up
        self._one_at_a_time = threading.Lock()

    def rerun(self, request: RerunHandIns) -> Ruling:
        if request.seat:
            return replace(self._rule(request, self._rerun), count=1)
        (rules, started), book = self._task(request), self._book
        _require_a_program(rules)
        book.write(Rerun(**_signed(request, rules), what="every hand-in"))
        with book.lock:
            homes = book.rounds[started.name].seats
            count = sum(len(book.candidates(rules.key, home)) for home in homes)
        return Ruling(*rules.key, count=count)

    def count(self, request: CountHandIn) -> Ruling:
        return self._rule(request, self._counted)

    def overrule(self, request: OverruleScore) -> Ruling:
        return self._rule(request, self._overruled)

    def annul(self, request: AnnulTask) -> Ruling:
        (rules, started), undo = self._task(request), request.undo
        if undo != (rules.name in self._book.rounds[started.name].annulled):
            raise Refused(f"{started.name}/{rules.name} is {'not' if undo else 'already'} annulled")
        self._book.write((AnnulmentUndone if undo else Annulled)(**_signed(request, rules)))
        return Ruling(*rules.key)

    def _task(self, request: RulingRequest) -> tuple[TaskRules, StartedRound]:
        self._catch_up()
        return self._lookup.task(request.task, request.round)

    def _rule(self, request: _Asked, decide: Callable[[_Asked, _Work], TypedEntry]) -> Ruling:
        """Journal a ruling on one entrant's work, unless it is a repeat of one that is there."""
        (rules, started), book = self._task(request), self._book
        home = self._lookup.home(request.seat, started)
        work = _Work(rules, started, book.rounds[started.name].seats[home], home)
        with self._one_at_a_time:
            ruling = Ruling(*rules.key, work.seat, home, before=self._figures(work))
            if not book.journal.get(id := id_of(request)):
                with book.lock:
                    if request.seen not in (None, state_of(book, rules, started, home)):
                        raise Outdated("ruled meanwhile", "the work or its score has changed")
                try:
                    book.write(decide(request, work), id)
                except _Doubt as why:
                    return replace(ruling, doubted=str(why), doubt=(why.word, why.facts))
            return replace(ruling, after=self._figures(work))

    def _rerun(self, request: RerunHandIns, work: _Work) -> Rerun:
        _require_a_program(work.rules)
        signed, made = _signed(request, work.rules), self._hand_in(work, request.number)
        what = f"hand-in {made.receipt.number}"
        return Rerun(**signed, seat=work.seat, home=work.home, hand_in=made.id, what=what)

    def _counted(self, request: CountHandIn, work: _Work) -> Counted:
        (rules, started, seat, home), book, id = work, self._book, None
        signed, number = _signed(request, rules), request.number
        if number == 0:
            if time.time() < started.deadline(home):
                raise Declined(
                    "not frozen yet", f"the home of {seat} is frozen only at its deadline"
                )
            id = FrozenHome(book, self._lookup.state, started, home).hand_in_for_the_jury(rules)
        elif number != WITHDRAWN:
            id = self._hand_in(work, number).id
        elif not book.ruled(rules.key, home):
            raise Refused(f"the jury has chosen no hand-in of {seat} in {rules.name}")
        return Counted(**signed, seat=seat, home=home, number=number, hand_in=id)

    def _overruled(self, request: OverruleScore, work: _Work) -> Overruled:
        (rules, _, seat, home), book = work, self._book
        signed, place, name = _signed(request, rules), _place(rules, request.part), request.part
        given = WITHDRAWN if request.score == WITHDRAWN else typed_number(request.score)
        if isinstance(given, str):
            if not book.overruled(rules.key, home, name or None):
                what = f"the part {name} of {rules.name}" if name else rules.name
                raise Refused(f"the jury has given {seat} no score for {what}")
        elif name and book.overruled(rules.key, home):
            why = (
                f"the jury's score for the whole of {rules.name} would hide that; withdraw it first"
            )
            raise Declined("whole is overruled", why)
        elif rules.parts and not name:
            if not 0 <= given <= (most := worth(rules, self._rounding(rules))):
                why = (
                    f"{rules.name} has parts, so give its points, from 0 to {most:g}; or name one "
                    "part, and give its raw score"
                )
                raise Declined("give points", why, most=f"{most:g}")
        elif not request.sure:
            self._require_no_doubt(work, place, given)
        return Overruled(**signed, seat=seat, home=home, score=given, part=name or None)

    def _hand_in(self, work: _Work, number: int | str | None) -> HandIn:
        rules, _, seat, home = work
        with self._book.lock:
            every = {str(it.receipt.number): it for it in self._book.candidates(rules.key, home)}
            counts = self._book.counting(rules, home)
        if not (made := counts if number is None else every.get(str(number))):
            numbers = ", ".join(every) or "none"
            raise Refused(f"{seat} has no such hand-in of {rules.name}; it has {numbers}")
        return made

    def _figures(self, work: _Work) -> Figures:
        outcome = self._marks(work)[work.home]
        return Figures(outcome.verdict, outcome.raw, outcome.points, outcome.parts)

    def _marks(self, work: _Work) -> dict[str, Mark]:
        disqualified = self._lookup.state.planned.disqualified
        with self._book.lock:
            return marks_in(self._book, work.rules, work.started, disqualified)

    def _rounding(self, rules: TaskRules) -> Rounding:
        return rulebook_of(self._book, [rules.round]).rounding

    def _require_no_doubt(self, work: _Work, place: int, raw: float) -> None:
        """Doubt a score that is far outside the others, or that may move everyone's points."""
        rules, marks = work.rules, self._marks(work)
        name = f"{rules.name}/{rules.parts[place].name}" if rules.parts else rules.name
        scores = [it for each in marks.values() if (it := raws_of(each)[place]) is not None]
        scale = next(iter(scales_of(rules)[place:]), None)
        if not (known := [*scores, *((scale.baseline, scale.target) if scale else ())]):
            return
        low, high = min(known), max(known)
        blanks = {"score": f"{raw:g}", "name": name, "low": f"{low:g}", "high": f"{high:g}"}
        if rules.relative and self._would_set_the_top(work, marks, place, raw):
            why = "{score} would be the best score in {name}, and so may lower everyone's points."
            raise _Doubt("doubt top", why.format_map(blanks), **blanks)
        if not low - (margin := 2 * (max(high, 0) - min(low, 0))) <= raw <= high + margin:
            why = "{score} is far outside the raw scores of {name}, which run from {low} to {high}."
            if scale:
                why += " It would be worth {points} points."
                blanks["points"] = f"{earned(raw, scale, self._rounding(rules)):g}"
            word = "doubt far worth" if scale else "doubt far"
            raise _Doubt(word, why.format_map(blanks), **blanks)

    def _would_set_the_top(
        self, work: _Work, marks: dict[str, Mark], place: int, raw: float
    ) -> bool:
        rulebook = rulebook_of(self._book, [work.rules.round])
        out = self._lookup.state.planned.disqualified
        rivals = {home: mark for home, mark in marks.items() if rulebook.may_rank(home, out)}
        scale = scales_in_use(work.rules, rivals.values())[place]
        return work.home in rivals and scale.share(raw) > 1


def _require_a_program(rules: TaskRules) -> None:
    if rules.is_marked_by_hand:
        raise Refused(f"{rules.name} is marked by hand, so there is nothing to run")


def _place(rules: TaskRules, part: str) -> int:
    """The index of a part's scale. A task with no parts has one scale."""
    names = [each.name for each in rules.parts]
    if part and part not in names:
        raise Refused(f"{rules.name} has no part {part}; it has {', '.join(names) or 'none'}")
    return names.index(part) if part else 0


def _signed(request: RulingRequest, rules: TaskRules) -> dict[str, str]:
    """The fields that every ruling's entry has."""
    if not request.reason.strip():
        raise Declined("no reason", "give a reason, for the journal")
    return {"round": rules.round, "task": rules.name, "by": request.by, "reason": request.reason}
