"""What a contestant may ask about hand-ins, and all that they are ever told of a run."""

import time
from collections import Counter
from collections.abc import Callable, Iterable
from typing import Any

from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.hand_ins import intake
from olympiad.marshal.grading.hand_ins.delayed import Delayed
from olympiad.marshal.grading.model.delayed_entries import HandInDeclined
from olympiad.marshal.grading.model.grading_entries import Chosen
from olympiad.marshal.grading.model.hand_in import HandIn
from olympiad.marshal.grading.runs.grader import Grader
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.messages.model.board import Declined
from olympiad.marshal.storage import share
from olympiad.marshal.tasks.model.task_rules import TaskRules

THE_BEST = "the best"
_MOST_DECLINED = 5


class Contestants:
    def __init__(self, view: View, book: Book, grader: Grader) -> None:
        self._view, self._book, self._grader = view, book, grader
        self._delayed = Delayed(book)
        requests = self.attempts, self.choose, self.hand_in, self.hand_in_rules, self.outcome
        self.requests: dict[str, Callable[..., object]] = {each.__name__: each for each in requests}

    def hand_in(
        self,
        seat: str,
        task: str,
        id: str,
        at: float,
        *,
        home: str = "",
        delayed: bool = False,
        **how: Any,
    ) -> dict[str, Any] | None:
        """The receipt, or the word by which it is `declined`. The same `id` is taken once.

        A hand-in that was `delayed` is journalled even if it is declined: whoever pressed may be
        gone, and both the gate and the journal bring it here.
        """
        state = self._view.state
        home = home or share.place_of(seat, state).home
        with share.lock(f"{home}.hand-in"):
            try:
                if told := self.outcome(id):
                    return told
                if not (place := state.spec.places.get(seat)) or place.home != home:
                    raise Declined("hand-in closed", "")
                intake.hand_in(self._book, state, seat, task, id, at, **how)
            except (Declined, OSError) as error:
                why = error.args[0] if isinstance(error, Declined) else "hand-in failed"
                if not delayed:
                    return {"declined": why, "what": str(error)}
                about = {"seat": seat, "home": home, "task": task, "hand_in": id}
                self._delayed.decline(HandInDeclined(**about, why=why, what=str(error)), at)
        return self.outcome(id)

    def take_delayed(self) -> None:
        """A duty: take the hand-ins that gates have journalled while no steward answered."""
        for entry in self._delayed.waiting():
            asked: dict[str, Any] = {name: entry.get(name) for name in ("home", "saved", "staged")}
            which = entry["seat"], entry["task"], entry["hand_in"], entry["at"]
            self.hand_in(*which, delayed=True, **asked)

    def outcome(self, id: str) -> dict[str, Any] | None:
        """What `hand_in` answered, as far as the journal knows."""
        if made := self._book.hand_ins.get(id):
            return self._attempt(made, self._book.rules(made.task))
        return _refusal(declined) if (declined := self._delayed.declined.get(id)) else None

    def hand_in_rules(self) -> dict[str, dict[str, Any]]:
        """By `round/task`, what a seat must put aside. Gates keep it for when this is away."""
        tasks = self._book.tasks.values()
        return {f"{it.round}/{it.name}": {"submit": it.submit, "size": it.size} for it in tasks}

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
                        "declined": [
                            _refusal(it) for it in self._declined(home) if it["task"] == rules.name
                        ][-_MOST_DECLINED:],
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
        declined = Counter(each["home"] for each in self._delayed.declined.values())
        return {
            seat: f"{book.changes[home]}-{book.changes['']}-{busy.count(home)}-{hash(tasks)}"
            f"-{declined[home]}"
            for seat in seats
            if seat in places and (home := places[seat].home) and (tasks := self._tasks(seat))
        }

    def _tasks(self, seat: str) -> tuple[TaskRules, ...]:
        state, now = self._view.state, time.time()
        if (
            not (started := state.clock(now).current)
            or now < started.start
            or not state.spec.places[seat].timed
        ):
            return ()
        return tuple(rules for rules in self._book.of_round(started.name) if rules.submit)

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

    def _declined(self, home: str) -> list[Entry]:
        """Those of the round, among the journalled ones."""
        started = self._view.state.clock(time.time()).current
        every = self._delayed.declined.values()
        return [
            each
            for each in every
            if each["home"] == home and started and each["at"] >= started.start
        ]


def _refusal(entry: Entry) -> dict[str, Any]:
    return {"declined": entry["why"], "what": entry["what"], "at": entry["at"]}
