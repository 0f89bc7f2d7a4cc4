"""Which steps are due, in which order, and how many may run at once. Pure."""

from collections import Counter
from collections.abc import Iterable, Mapping
from math import inf

from olympiad.marshal.clock.model.schedule import RESET_SECONDS
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.grading_entries import TRIALS
from olympiad.marshal.grading.model.hand_in import Step
from olympiad.marshal.hall.model.hall_spec import HallSpec
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.tasks.model.task_rules import TaskKey, TaskRules

SCORERS = 16


def due(
    book: Gradebook, tasks: Mapping[TaskKey, TaskRules], current: str | None
) -> dict[str, Step]:
    """By their Jobs' names. A round before the `current` one is graded only on request."""
    steps = {}
    for each in book.hand_ins.values():
        round, home = each.receipt.round, each.receipt.home
        if not (rules := tasks.get(each.task)) or not (step := each.next_step(rules)):
            continue
        if home == TRIALS:  # Each check has its own, so none is done twice.
            is_due = not step.reason
        else:
            is_due = round == current or book.grading.get(round, False) or each.was_ordered_again
        if is_due and not book.is_superseded(each):
            steps[step.name] = step
    return steps


def in_turn(book: Gradebook, waiting: Iterable[Step], under_way: Iterable[Step]) -> list[Step]:
    """Every home has one run before any has a second, and the longest unserved goes first.

    Within a home, what has never had a result goes before what is done again.
    """
    ahead, keyed = Counter(step.hand_in.receipt.home for step in under_way), []
    for step in sorted(waiting, key=lambda step: (bool(step.reason), step.hand_in.at)):
        home = step.hand_in.receipt.home
        keyed.append(((ahead[home], book.last_run.get(home, -inf)), step))
        ahead[home] += 1
    return [step for _, step in sorted(keyed, key=lambda pair: pair[0])]


def places(spec: HallSpec, pool: str, *, whole_hall: bool) -> int:
    """How many runs a pool is given. With the whole hall a few more wait, ready for each place
    that comes free: otherwise its seat would start there, only to be stopped again."""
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
