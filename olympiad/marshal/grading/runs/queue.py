"""Which steps are due, in which order, and how many may run at once."""

import heapq
from collections.abc import Callable, Container, Iterator, Mapping
from math import inf

from olympiad.marshal.clock.model.schedule import RESET_SECONDS
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.grading.book import Book
from olympiad.marshal.grading.model.gradebook import Changes, Whose
from olympiad.marshal.grading.model.grading_entries import TRIALS, Verdict
from olympiad.marshal.grading.model.hand_in import HandIn, Step
from olympiad.marshal.grading.runs.placement import Line
from olympiad.marshal.hall.model.hall_spec import HallSpec
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.tasks.model.task_rules import TaskRules

SCORERS = 16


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
        self.version = 0
        """It goes up whenever those two may have changed."""
        self._queued: dict[Whose, list[tuple[Line, Step]]] = {}

    def refresh(
        self, current: str | None, line_of: Callable[[Step], Line], context: object
    ) -> None:
        """Catch up with the gradebook. `context` is whatever else `line_of` depends on.

        A round other than the `current` one is graded only on request.
        """
        with (book := self._book).lock:
            tasks, active = book.tasks, [current, *book.being_graded()]
            changed = self._changes.take((tasks, active, context))
        self.version += len(changed)
        for task, home in changed:
            with book.lock:  # For one entrant at a time, since a correction changes everyone's.
                steps = self._steps(rules, home, active) if (rules := tasks.get(task)) else ()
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
        homes, last_run = self.lines[line], self._book.last_run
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

    def _steps(self, rules: TaskRules, home: str, active: Container[str | None]) -> Iterator[Step]:
        for each in self._book.summary(rules, home).by_verdict.get(Verdict.WAITING, ()):
            if home == TRIALS:
                is_due = is_trial_due(each, rules)
            else:
                is_due = rules.round in active or each.was_ordered_again
            if is_due and (step := each.next_step(rules)):
                yield step

    def _replace(self, whose: Whose, new: list[tuple[Line, Step]]) -> None:
        (task, home), old = whose, self._queued.pop(whose, [])
        for _, step in old:
            del self.due[step.name]
        self.due |= {step.name: step for _, step in new}
        self._queued |= {whose: new} if new else {}
        for line in {line for line, _ in old + new}:
            homes = self.lines.setdefault(line, {})
            steps = [step for step in homes.pop(home, ()) if step.rules.key != task]
            if steps := steps + [step for its_line, step in new if its_line == line]:
                homes[home] = sorted(steps, key=lambda step: step.turn)
            elif not homes:
                del self.lines[line]


def is_trial_due(trial: HandIn, rules: TaskRules) -> bool:
    """A trial is never graded a second time, since each check hands in trials of its own."""
    return bool((step := trial.next_step(rules)) and not step.reason)


def places(spec: HallSpec, pool: str, *, whole_hall: bool) -> int:
    """How many Jobs a pool's runs may have at once or, with no `pool`, the scorers.

    With the whole hall, a few more Jobs wait than there are places. Otherwise a seat would start
    in each place that comes free, only to be stopped again.
    """
    if not pool:
        return SCORERS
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
