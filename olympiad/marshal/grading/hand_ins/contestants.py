"""What a contestant may ask about hand-ins and trials. contestants_view.py has the answers."""

import time
from collections import Counter
from collections.abc import Iterable
from operator import itemgetter

from olympiad.marshal.errors import Declined
from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.hand_ins import intake
from olympiad.marshal.grading.hand_ins.contestant_trials import public_log
from olympiad.marshal.grading.model.contestants_view import attempt, public_run
from olympiad.marshal.grading.model.delayed_entries import HandInDeclined, HandInDelayed
from olympiad.marshal.grading.model.grading_entries import Chosen
from olympiad.marshal.grading.model.hand_in import HandIn
from olympiad.marshal.grading.model.replies import Attempt, HandInRules, NotTaken, TaskAttempts
from olympiad.marshal.grading.model.requests import ChooseHandIn, ReadPublicLog, TakeHandIn
from olympiad.marshal.grading.runs.grader import Grader
from olympiad.marshal.hall.model.hall_spec import from_json
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.results.best_live import BestLive
from olympiad.marshal.storage import share
from olympiad.marshal.tasks.model.task_rules import CHOSEN, TaskRules

THE_BEST = "the best"
_MOST_DECLINED = 5


class Contestants:
    def __init__(self, view: View, book: Book, grader: Grader) -> None:
        self._view, self._book, self._grader = view, book, grader
        self.best_live = BestLive(view, book)
        self._delayed = book.journal.of_kinds(HandInDelayed.kind)
        self._declined = book.journal.of_kinds(HandInDeclined.kind)

    def hand_in(self, request: TakeHandIn) -> Attempt | NotTaken:
        state, seat = self._view.state, request.seat
        home = request.home or share.place_of(seat, state).home
        with share.lock(f"{home}.hand-in"):
            try:
                if told := self.outcome(request.id):
                    return told
                if not (place := state.spec.places.get(seat)) or place.home != home:
                    raise Declined("hand-in closed", "")
                return self._attempt(intake.hand_in(self._book, state, request))
            except (Declined, OSError) as error:
                why = error.args[0] if isinstance(error, Declined) else "hand-in failed"
                if not request.delayed:
                    return NotTaken(why, str(error))
                about = {"seat": seat, "home": home, "task": request.task, "hand_in": request.id}
                declined = HandInDeclined(**about, why=why, what=str(error)).entry(request.at)
                self._book.journal.add([declined])
                return self.outcome(request.id) or _not_taken(declined)

    def take_delayed(self) -> None:
        """Take the hand-ins that gates journalled while no steward answered, in their order."""
        book = self._book
        for entry in sorted(self._delayed, key=itemgetter("at")):
            id = entry["hand_in"]
            if id not in book.hand_ins and not book.journal.get(HandInDeclined.id_for(id)):
                self.hand_in(from_json(TakeHandIn, {**entry, "id": id, "delayed": True}))

    def outcome(self, id: str) -> Attempt | NotTaken | None:
        if made := self._book.hand_ins.get(id):
            return self._attempt(made)
        declined = self._book.journal.get(HandInDeclined.id_for(id))
        return _not_taken(declined) if declined else None

    def hand_in_rules(self) -> dict[str, HandInRules]:
        tasks = self._book.tasks.values()
        return {f"{it.round}/{it.name}": HandInRules([*it.submit], it.size) for it in tasks}

    def attempts(self, seat: str) -> list[TaskAttempts]:
        book, home = self._book, share.place_of(seat, self._view.state).home
        started = self._view.state.clock(time.time()).current
        declined = [
            it
            for it in self._declined
            if it["home"] == home and started and it["at"] >= started.start
        ]
        told, running = [], self._grader.running_in_sight
        with book.lock:
            for rules in self._tasks(seat):
                finalists = sorted(it.receipt.number for it in book.summary(rules, home).finalists)
                chosen = [each.receipt.number for each in book.all_chosen(rules, home)]
                not_taken = [_not_taken(it) for it in declined if it["task"] == rules.name]
                trials = book.trials(rules.key, home)
                told.append(
                    TaskAttempts(
                        name=rules.name,
                        title=rules.title,
                        files=rules.submit,
                        left=book.attempts_left(rules, home),
                        chosen=chosen[0] if chosen else None,
                        counts=finalists[0] if len(finalists) == 1 else None,
                        attempts=[*map(self._attempt, book.made(rules.key, home))],
                        declined=not_taken[-_MOST_DECLINED:],
                        trials_left=book.trials_left(rules, home),
                        trial=public_run(rules, trials[-1], running) if trials else None,
                        rule=rules.counts,
                        choose=rules.choose if rules.counts == CHOSEN else 0,
                        all_chosen=chosen,
                        finalists=finalists,
                        best_live=self.best_live.scores.get(rules.key),
                    )
                )
        return told

    def public_log(self, request: ReadPublicLog) -> str:
        book, home = self._book, share.place_of(request.seat, self._view.state).home
        for rules in (each for each in self._tasks(request.seat) if each.name == request.task):
            for made in (book.trials if request.is_trial else book.made)(rules.key, home):
                if made.receipt.number == request.number:
                    return public_log(rules, made)
        return ""

    def choose(self, request: ChooseHandIn) -> None:
        book, seat, task = self._book, request.seat, request.task
        home = share.place_of(seat, self._view.state).home
        with book.lock:
            for rules in (each for each in self._tasks(seat) if each.name == task):
                numbers = (each.receipt.number for each in book.made(rules.key, home))
                wanted = [n for n in numbers if str(n) in request.number.split(",")]
                is_allowed = rules.counts == CHOSEN and len(wanted) <= rules.choose
                if is_allowed and wanted != book.choices.get((rules.key, home), []):
                    whose = {"seat": seat, "home": home, "round": rules.round, "task": task}
                    said = wanted[0] if len(wanted) == 1 else " and ".join(map(str, wanted))
                    several = wanted if len(wanted) > 1 else None
                    book.write(Chosen(**whose, number=said or THE_BEST, numbers=several))

    def versions(self, seats: Iterable[str]) -> dict[str, str]:
        """For each seat, a text that changes whenever its `attempts` do. This takes no lock."""
        places, entries = self._view.state.spec.places, self._book.entries_about
        running = self._grader.running_in_sight
        busy = Counter(self._book.hand_ins[id].receipt.home for id, _ in running)
        declined = Counter(each["home"] for each in self._declined)
        shared = f"{entries['']}-{hash(tuple(self.best_live.scores.values()))}"
        return {
            seat: f"{entries[home]}-{shared}-{busy[home]}-{hash(tasks)}-{declined[home]}"
            for seat in seats
            if seat in places and (home := places[seat].home) and (tasks := self._tasks(seat))
        }

    def _tasks(self, seat: str) -> tuple[TaskRules, ...]:
        """The tasks that the seat can hand in, from the start of the current round."""
        state, now = self._view.state, time.time()
        started = state.clock(now).current
        if not started or now < started.start or not state.spec.places[seat].timed:
            return ()
        return tuple(rules for rules in self._book.of_round(started.name) if rules.submit)

    def _attempt(self, made: HandIn) -> Attempt:
        book = self._book
        with book.lock:
            return attempt(book, book.rules(made.task), made, self._grader.running_in_sight)


def _not_taken(declined: Entry) -> NotTaken:
    return NotTaken(declined["why"], declined["what"], declined["at"])
