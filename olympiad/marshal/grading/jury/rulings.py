"""The jury's rulings: grading again, counting another hand-in, overruling, and annulling a task.

Each needs a reason, goes into the journal, and answers with what it applied to.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from math import isfinite

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.errors import Refused
from olympiad.marshal.grading.hand_ins.frozen_homes import FrozenHome
from olympiad.marshal.grading.jury.lookup import Lookup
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
from olympiad.marshal.grading.model.scores import most_points, part_scores, points, scale_of
from olympiad.marshal.grading.model.standings import Mark, marks_in
from olympiad.marshal.tasks.model.task_rules import Part, TaskRules


class Rulings:
    def __init__(self, lookup: Lookup, catch_up: Callable[[], None]) -> None:
        self._lookup, self._book, self._catch_up = lookup, lookup.book, catch_up

    def rerun(self, request: RerunHandIns) -> Ruling:
        (rules, started), book = self._task(request), self._book
        if not request.seat:
            book.write(Rerun(**_signed(request, rules), what="every hand-in"))
            with book.lock:
                homes = book.rounds[started.name].seats
                count = sum(len(book.candidates(rules.key, home)) for home in homes)
            return Ruling(*rules.key, count=count)
        seat, home = self._entrant(request.seat, started)
        made = self._hand_in(rules, seat, home, request.number)
        what = f"hand-in {made.receipt.number}"
        book.write(
            Rerun(**_signed(request, rules), seat=seat, home=home, hand_in=made.id, what=what)
        )
        return Ruling(*rules.key, seat, home, count=1)

    def count(self, request: CountHandIn) -> Ruling:
        (rules, started), book, number = self._task(request), self._book, request.number
        (seat, home), signed = self._entrant(request.seat, started), _signed(request, rules)
        before, id = self._figures(rules, started, home), None
        if number == 0:
            if time.time() < started.deadline(home):
                raise Refused(f"the home of {seat} is frozen only at its deadline")
            id = FrozenHome(book, self._lookup.state, started, home).hand_in_for_the_jury(rules)
        elif number != WITHDRAWN:
            id = self._hand_in(rules, seat, home, number).id
        elif not book.ruled(rules.key, home):
            raise Refused(f"the jury has chosen no hand-in of {seat} in {rules.name}")
        book.write(Counted(**signed, seat=seat, home=home, number=number, hand_in=id))
        after = self._figures(rules, started, home)
        return Ruling(*rules.key, seat, home, before=before, after=after)

    def overrule(self, request: OverruleScore) -> Ruling:
        (rules, started), book = self._task(request), self._book
        (seat, home), signed = self._entrant(request.seat, started), _signed(request, rules)
        before, given = self._figures(rules, started, home), _score(request.score)
        part, name = _part(rules, request.part), request.part or None
        if isinstance(given, str):
            if not book.overruled(rules.key, home, name):
                what = f"the part {name} of {rules.name}" if part else rules.name
                raise Refused(f"the jury has given {seat} no score for {what}")
        elif part and book.overruled(rules.key, home):
            raise Refused(
                f"the jury's score for the whole of {rules.name} would hide that; withdraw it first"
            )
        elif rules.parts and not part and not 0 <= given <= most_points(rules):
            raise Refused(
                f"{rules.name} has parts, so give its points, from 0 to {most_points(rules):g}; or "
                "name one part, and give its raw score"
            )
        elif not request.sure and (doubt := self._doubt(rules, part, started, given)):
            return Ruling(*rules.key, seat, home, doubted=doubt)
        book.write(Overruled(**signed, seat=seat, home=home, score=given, part=name))
        after = self._figures(rules, started, home)
        return Ruling(*rules.key, seat, home, before=before, after=after)

    def annul(self, request: AnnulTask) -> Ruling:
        (rules, started), undo = self._task(request), request.undo
        if undo != (rules.name in self._book.rounds[started.name].annulled):
            raise Refused(f"{started.name}/{rules.name} is {'not' if undo else 'already'} annulled")
        self._book.write((AnnulmentUndone if undo else Annulled)(**_signed(request, rules)))
        return Ruling(*rules.key)

    def _task(self, request: RulingRequest) -> tuple[TaskRules, StartedRound]:
        self._catch_up()
        return self._lookup.task(request.task, request.round)

    def _entrant(self, who: str, started: StartedRound) -> tuple[str, str]:
        """The seat that the entrant had in the round, and their home."""
        home = self._lookup.home(who, started)
        return self._book.rounds[started.name].seats[home], home

    def _hand_in(self, rules: TaskRules, seat: str, home: str, number: int | str | None) -> HandIn:
        with self._book.lock:
            every = {str(it.receipt.number): it for it in self._book.candidates(rules.key, home)}
            counts = self._book.counting(rules, home)
        if not (made := counts if number is None else every.get(str(number))):
            numbers = ", ".join(every) or "none"
            raise Refused(f"{seat} has no such hand-in of {rules.name}; it has {numbers}")
        return made

    def _figures(self, rules: TaskRules, started: StartedRound, home: str) -> Figures:
        outcome = self._marks(rules, started)[home]
        return Figures(outcome.verdict, outcome.raw, outcome.points, outcome.parts)

    def _marks(self, rules: TaskRules, started: StartedRound) -> dict[str, Mark]:
        with self._book.lock:
            return marks_in(self._book, rules, started, self._lookup.state.planned.disqualified)

    def _doubt(
        self, rules: TaskRules, part: Part | None, started: StartedRound, raw: float
    ) -> str | None:
        """A score is doubted if it is far outside the scale and scores of its task or part."""
        marks = self._marks(rules, started).values()
        scale: tuple[float | None, float | None] = rules.baseline, rules.target
        name, scores = rules.name, [each.raw for each in marks]
        worth = points(rules, raw, is_alone=False)
        if part:
            name, scale, place = (
                f"{name}/{part.name}",
                scale_of(rules, part),
                rules.parts.index(part),
            )
            scores = [each.parts[place].raw for each in marks]
            worth = part_scores(rules, {part.name: raw})[place].points
        elif rules.parts:
            return None
        if not (known := [each for each in (*scale, *scores) if each is not None]):
            return None
        low, high = min(known), max(known)
        if low - (margin := 2 * (max(high, 0) - min(low, 0))) <= raw <= high + margin:
            return None
        return (
            f"{raw:g} is far outside the raw scores of {name}, which run from {low:g} to "
            f"{high:g}." + (f" It would be worth {worth:g} points." if worth is not None else "")
        )


def _part(rules: TaskRules, name: str) -> Part | None:
    part = next((each for each in rules.parts if each.name == name), None)
    if name and not part:
        names = ", ".join(each.name for each in rules.parts) or "none"
        raise Refused(f"{rules.name} has no part {name}; it has {names}")
    return part


def _signed(request: RulingRequest, rules: TaskRules) -> dict[str, str]:
    """The fields that every ruling's entry has."""
    if not request.reason.strip():
        raise Refused("give a reason, for the journal")
    return {"round": rules.round, "task": rules.name, "by": request.by, "reason": request.reason}


def _score(text: str) -> float | str:
    with suppress(ValueError):
        if isfinite(number := float(text)):
            return number
    if text != WITHDRAWN:
        raise Refused(f"a score is a number with a point, like 0.75, or `{WITHDRAWN}`")
    return text
