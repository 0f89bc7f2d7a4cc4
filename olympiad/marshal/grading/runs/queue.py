"""Which steps are due, in which order, and how many may run at once."""

import heapq
from collections import Counter
from collections.abc import Callable, Container, Iterator, Mapping
from math import inf
from typing import NamedTuple

from olympiad.marshal.clock.model.schedule import RESET_SECONDS
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.model.gradebook import Changes, Whose
from olympiad.marshal.grading.model.grading_entries import TRIALS, Verdict
from olympiad.marshal.grading.model.hand_in import HandIn, Step
from olympiad.marshal.grading.model.task_trials import is_trial_due
from olympiad.marshal.grading.runs.placement import Line
from olympiad.marshal.hall.model.protocol import EXTRA
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.tasks.model.task_rules import TaskRules

SCORERS = 16


class Rounds(NamedTuple):
    """The rounds in which each kind of step is due."""

    active: frozenset[str]
    """Hand-ins are graded in the current round, and in those that `grade` is at work on."""
    closing: frozenset[str]
    """What counts gets its final score in a round that is over, once `grade` has begun on it."""
    running: str | None
    """Public data is tried only while a contestant can still use what it shows."""

    @classmethod
    def at(cls, state: State, now: float, grading: Mapping[str, bool]) -> "Rounds":
        current = state.clock(now).current
        running = current.name if current and now < current.last else None
        active = {name for name, is_on in grading.items() if is_on}
        active |= {current.name} if current else set()
        return cls(frozenset(active), frozenset(grading.keys() - {running}), running)


class Queue:
    """The steps that are due. A result makes it look again only at that entrant's task.

    Only one thread may use it.
    """

    def __init__(self, book: Book) -> None:
        self._book, self._changes = book, Changes(book)
        self.due: dict[str, Step] = {}
        """By the name of its Job, each step that waits or is under way."""
        self.lines: dict[Line, dict[str, list[Step]]] = {}
        """The same steps by line and then by home, each home's in the order of their turns."""
        self.unscored = Counter[str]()
        """By home, how many outputs of runs wait to be scored, other than on public data."""
        self.version = 0
        """It goes up whenever those two may have changed."""
        self._queued: dict[Whose, list[tuple[Line, Step]]] = {}

    def refresh(self, rounds: Rounds, line_of: Callable[[Step], Line], context: object) -> None:
        """Catch up with the gradebook. `context` is whatever else `line_of` depends on."""
        with (book := self._book).lock:
            changed = self._changes.take((tasks := book.tasks, rounds, context))
        self.version += len(changed)
        for task, home in changed:
            with book.lock:  # For one entrant at a time, since a correction changes everyone's.
                steps = self._steps(rules, home, rounds) if (rules := tasks.get(task)) else ()
                self._replace((task, home), [(line_of(step), step) for step in steps])

    def has_any_of(self, round: str) -> bool:
        return any(task[0] == round for task, _ in self._queued)

    def in_turn(
        self,
        line: Line,
        begun: Container[str],
        ahead: Mapping[str, int],
        is_full: Callable[[str], bool],
    ) -> Iterator[Step]:
        """A line's steps that have not `begun`, for as long as their home is not full.

        Every home has one turn before any has a second, counting the steps that it already has
        under way (`ahead`). Among equals, the home whose last run ended longest ago goes first.
        """
        book, homes = self._book, self.lines[line]
        last_run = book.last_trial if line.is_public else book.last_run
        heap = [
            (ahead.get(home, 0), last_run.get(home, -inf), steps[0].turn, home, 0)
            for home, steps in homes.items()
        ]
        heapq.heapify(heap)
        while heap:
            turns, served, _, home, place = heapq.heappop(heap)
            if is_full(home):
                continue
            if (step := homes[home][place]).name not in begun:
                turns += 1
                yield step
            if (place := place + 1) < len(homes[home]):
                heapq.heappush(heap, (turns, served, homes[home][place].turn, home, place))

    def _steps(self, rules: TaskRules, home: str, rounds: Rounds) -> Iterator[Step]:
        book, steps = self._book, list[Step | None]()
        if home == TRIALS:
            made = book.made(rules.key, home)
            return filter(None, (it.next_step(rules) for it in made if is_trial_due(it, rules)))

        def due(verdict: Verdict) -> Iterator[HandIn]:
            is_active = rules.round in rounds.active
            return (it for it in by_verdict.get(verdict, ()) if is_active or it.was_ordered_again)

        by_verdict = (summary := book.summary(rules, home)).by_verdict
        steps += (each.next_step(rules) for each in due(Verdict.WAITING))
        # Unless a choice or a rule decides, the finalists are known only from all live results.
        is_known = Verdict.WAITING not in by_verdict or summary.is_decided
        if is_known and rules.round in rounds.closing:
            steps += (each.final_step(rules) for each in due(Verdict.LIVE_ONLY))
        if rules.round == rounds.running:
            steps += (each.public_step(rules) for each in book.to_try(rules, home))
        return filter(None, steps)

    def _replace(self, whose: Whose, new: list[tuple[Line, Step]]) -> None:
        (task, home), old = whose, self._queued.pop(whose, [])
        for _, step in old:
            del self.due[step.name]
        # A step that is still due is kept, so that its name and its turn are worked out only once.
        known = {step.hand_in: step for _, step in old}
        new = [(line, known[it.hand_in] if known.get(it.hand_in) == it else it) for line, it in new]
        for change, queued in ((-1, old), (1, new)):
            self.unscored[home] += change * sum(it.scores and not it.is_public for it, _ in queued)
        self.due |= {step.name: step for _, step in new}
        self._queued |= {whose: new} if new else {}
        for line in {line for line, _ in old + new}:
            homes = self.lines.setdefault(line, {})
            steps = [step for step in homes.pop(home, ()) if step.rules.key != task]
            if steps := steps + [step for its_line, step in new if its_line == line]:
                homes[home] = sorted(steps, key=lambda step: step.turn)
            elif not homes:
                del self.lines[line]


def places(state: State, lane: str, *, whole_hall: bool) -> int:
    """How many Jobs a lane may have at once.

    With the whole hall, a few more Jobs wait than there are places. Otherwise a seat would start
    in each place that comes free, only to be stopped again.
    """
    if not lane:
        return SCORERS
    spec, pool = state.spec, lane.removesuffix(EXTRA)
    if pool != lane:
        return state.extra_places(pool)
    spare = spec.spare.get(pool, 0)
    if not whole_hall:
        return spare
    every = spare + sum(place.pool == pool for place in spec.places.values())
    return every + every // 4 + 1


def why_seats_are_needed(state: State, now: float) -> str | None:
    """Why grading may not take the seats' places just now, if it may not."""
    clock, upcoming = state.clock(now), state.schedule.next_round(state.planned)
    if clock.is_running(now):
        return "a round is running"
    if clock.phase(now) is Phase.REVIEW:
        return "the seats are open for review"
    if upcoming and not clock.held and (upcoming.start or inf) < now + RESET_SECONDS:
        return f"{upcoming.name} is about to start"
    return None
