"""What a contestant may ask about hand-ins, and all that they are ever told of a run."""

import time
from collections.abc import Callable, Iterable
from typing import Any

from olympiad.marshal.model.board import Declined
from olympiad.marshal.model.grading_entries import Chosen
from olympiad.marshal.model.hand_in import HandIn
from olympiad.marshal.model.task_rules import TaskRules
from olympiad.marshal.steward import share
from olympiad.marshal.steward.grading import intake
from olympiad.marshal.steward.grading.book import Book
from olympiad.marshal.steward.grading.grader import Grader
from olympiad.marshal.steward.view import View

THE_BEST = "the best"


class Contestants:
    def __init__(self, view: View, book: Book, grader: Grader) -> None:
        self._view, self._book, self._grader = view, book, grader
        self.requests: dict[str, Callable[..., object]] = {
            each.__name__: each for each in (self.attempts, self.choose, self.hand_in)
        }

    def hand_in(self, seat: str, task: str, id: str, at: float) -> dict[str, Any]:
        """The receipt, or the word by which it is `declined`."""
        try:
            intake.hand_in(self._book, self._view.state, seat, task, id, at)
        except Declined as why:
            return {"declined": why.args[0], "what": str(why)}
        made = self._book.hand_ins[id]
        return self._attempt(made, self._book.rules(made.task))

    def attempts(self, seat: str) -> list[dict[str, Any]]:
        """By task of the round, once that has begun."""
        book, home = self._book, share.place_of(seat, self._view.state).home
        told = []
        with book.lock:
            for rules in self._tasks(seat):
                counts, chosen = book.counting(rules, home), book.chosen(rules.key, home)
                told.append(
                    {
                        "name": rules.name,
                        "title": rules.title,
                        "files": rules.submit,
                        "left": book.attempts_left(rules, home),
                        "chosen": chosen and chosen.receipt.number,
                        "counts": counts and counts.receipt.number,
                        "attempts": [self._attempt(it, rules) for it in book.made(rules.key, home)],
                    }
                )
        return told

    def choose(self, seat: str, task: str, number: str) -> None:
        """With no `number`, the best counts again. The gate has seen that their clock runs."""
        book, home = self._book, share.place_of(seat, self._view.state).home
        with book.lock:
            for rules in (each for each in self._tasks(seat) if each.name == task):
                numbers = (each.receipt.number for each in book.made(rules.key, home))
                wanted: int | str = next((n for n in numbers if str(n) == number), THE_BEST)
                if wanted != book.choices.get((rules.key, home), THE_BEST):
                    whose = {"seat": seat, "home": home, "round": rules.round, "task": task}
                    book.write(Chosen(**whose, number=wanted))

    def versions(self, seats: Iterable[str]) -> dict[str, str]:
        """By seat, what changes whenever its `attempts` do. It waits for no lock."""
        places, book = self._view.state.spec.places, self._book
        busy = [book.hand_ins[id].receipt.home for id in self._grader.running]
        return {
            seat: f"{book.changes[home]}-{book.changes['']}-{busy.count(home)}-{hash(tasks)}"
            for seat in seats
            if seat in places and (home := places[seat].home) and (tasks := self._tasks(seat))
        }

    def _tasks(self, seat: str) -> tuple[TaskRules, ...]:
        state, now = self._view.state, time.time()
        if (
            not (run := state.clock(now).run)
            or now < run.start
            or not state.spec.places[seat].timed
        ):
            return ()
        return tuple(rules for rules in self._book.of_round(run.name) if rules.submit)

    def _attempt(self, made: HandIn, rules: TaskRules) -> dict[str, Any]:
        result = made.result(rules) or {}
        is_running = not result and made.id in self._grader.running
        return {
            "number": made.receipt.number,
            "at": made.at,
            "sha256": made.receipt.sha256,
            "verdict": "running" if is_running else made.verdict(rules),
            "live": f"{result['live']:.6g}" if "live" in result else None,
            **{name: result.get(name) for name in ("error", "cell", "message")},
        }
