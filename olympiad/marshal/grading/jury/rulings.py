"""The jury's rulings: grading again, counting another hand-in, overruling, and annulling a task.

Each needs a reason, goes into the journal, and answers with what it applied to.
"""

import time
from collections.abc import Callable
from contextlib import suppress
from math import isfinite
from typing import Any

from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.errors import Refused
from olympiad.marshal.grading.hand_ins.frozen_homes import FrozenHome
from olympiad.marshal.grading.jury.lookup import Lookup
from olympiad.marshal.grading.model.grading_entries import Overruled, Rerun
from olympiad.marshal.grading.model.hand_in import HandIn
from olympiad.marshal.grading.model.jury_entries import Counted
from olympiad.marshal.grading.model.round_record import Annulled, AnnulmentUndone
from olympiad.marshal.grading.model.standings import points
from olympiad.marshal.tasks.model.task_rules import TaskRules

WITHDRAWN = "withdrawn"


class Rulings:
    """`seat` is an entrant's seat or home, and `task` is like `spirals` or `day-1/spirals`."""

    def __init__(self, lookup: Lookup) -> None:
        self._lookup, self._book = lookup, lookup.book
        self.requests: dict[str, Callable[..., object]] = {
            each.__name__: each for each in (self.annul, self.count, self.overrule, self.rerun)
        }

    def rerun(
        self, task: str, seat: str = "", number: int | None = None, round: str = "", **why: str
    ) -> dict[str, Any]:
        """Have one hand-in graded again, by default the one that counts. With no seat, all are."""
        (rules, started), book = self._lookup.task(task, round), self._book
        about = {"round": started.name, "task": rules.name}
        if not seat:
            book.write(Rerun(**about, what="every hand-in", **_with_a_reason(why)))
            with book.lock:
                seats = book.rounds[started.name].seats
                return about | {"count": sum(len(book.candidates(rules.key, h)) for h in seats)}
        about = self._about(rules, started, seat)
        made = self._hand_in(rules, about, number)
        what = f"hand-in {made.receipt.number}"
        book.write(Rerun(**about, hand_in=made.id, what=what, **_with_a_reason(why)))
        return about | {"count": 1}

    def count(
        self, seat: str, task: str, number: int | str, round: str = "", **why: str
    ) -> dict[str, Any]:
        """Make that hand-in count. Number 0 is the frozen home, and `withdrawn` undoes this."""
        (rules, started), book = self._lookup.task(task, round), self._book
        about, why = self._about(rules, started, seat), _with_a_reason(why)
        before, id = self._figures(rules, started, about["home"]), None
        if number == 0:
            if time.time() < started.deadline(about["home"]):
                raise Refused(f"the home of {about['seat']} is frozen only at its deadline")
            frozen = FrozenHome(book, self._lookup.state, started, about["home"])
            id = frozen.hand_in_for_the_jury(rules)
        elif number != WITHDRAWN:
            id = self._hand_in(rules, about, number).id
        elif not book.ruled(rules.key, about["home"]):
            raise Refused(f"the jury has chosen no hand-in of {about['seat']} in {rules.name}")
        book.write(Counted(**about, number=number, hand_in=id, **why))
        return about | {"before": before, "after": self._figures(rules, started, about["home"])}

    def overrule(
        self, seat: str, task: str, score: str, round: str = "", sure: object = False, **why: str
    ) -> dict[str, Any]:
        """Give a raw score. One that looks like a slip is `doubted`, unless they are `sure`."""
        (rules, started), book = self._lookup.task(task, round), self._book
        about, why = self._about(rules, started, seat), _with_a_reason(why)
        before, given = self._figures(rules, started, about["home"]), _score(score)
        if isinstance(given, str):
            if not book.overruled(rules.key, about["home"]):
                raise Refused(f"the jury has given {about['seat']} no score for {rules.name}")
        elif not sure and (doubt := self._doubt(rules, started, given)):
            return about | {"doubted": doubt}
        book.write(Overruled(**about, score=given, **why))
        return about | {"before": before, "after": self._figures(rules, started, about["home"])}

    def annul(self, task: str, round: str = "", undo: bool = False, **why: str) -> dict[str, str]:
        """Take a task out of the results, or put it back."""
        rules, started = self._lookup.task(task, round)
        about = {"round": started.name, "task": rules.name}
        if undo != (rules.name in self._book.rounds[started.name].annulled):
            raise Refused(f"{started.name}/{rules.name} is {'not' if undo else 'already'} annulled")
        self._book.write((AnnulmentUndone if undo else Annulled)(**about, **_with_a_reason(why)))
        return about

    def _about(self, rules: TaskRules, started: StartedRound, who: str) -> dict[str, str]:
        home = self._lookup.home(who, started)
        seat = self._book.rounds[started.name].seats[home]
        return {"seat": seat, "home": home, "round": started.name, "task": rules.name}

    def _hand_in(self, rules: TaskRules, about: dict[str, str], number: int | str | None) -> HandIn:
        with self._book.lock:
            every = {
                it.receipt.number: it for it in self._book.candidates(rules.key, about["home"])
            }
            counts = self._book.counting(rules, about["home"])
        if not (made := counts if number is None else every.get(int(number))):
            numbers = ", ".join(map(str, every)) or "none"
            raise Refused(f"{about['seat']} has no such hand-in of {rules.name}; it has {numbers}")
        return made

    def _figures(self, rules: TaskRules, started: StartedRound, home: str) -> dict[str, Any]:
        with self._book.lock:
            mark = self._lookup.mark(rules, started, home)
        return {"verdict": mark.verdict, "raw": mark.raw, "points": mark.points}

    def _doubt(self, rules: TaskRules, started: StartedRound, raw: float) -> str | None:
        """A score is doubted if it is far outside the task's scale and every score in the task."""
        with self._book.lock:
            homes = self._book.rounds[started.name].seats
            scores = [self._lookup.mark(rules, started, home).raw for home in homes]
        known = [each for each in (rules.baseline, rules.target, *scores) if each is not None]
        if not known:
            return None
        low, high = min(known), max(known)
        if low - (margin := 2 * (max(high, 0) - min(low, 0))) <= raw <= high + margin:
            return None
        worth = points(rules, raw, is_alone=False)
        return (
            f"{raw:g} is far outside the raw scores of {rules.name}, which run from {low:g} to "
            f"{high:g}." + (f" It would be worth {worth:g} points." if worth is not None else "")
        )


def _with_a_reason(why: dict[str, str]) -> dict[str, str]:
    if not why.get("reason", "").strip():
        raise Refused("give a reason, for the journal")
    return why


def _score(text: str) -> float | str:
    with suppress(ValueError):
        if isfinite(number := float(text)):
            return number
    if text != WITHDRAWN:
        raise Refused(f"a score is a number with a point, like 0.75, or `{WITHDRAWN}`")
    return text
