"""Where a step's Job runs: on which kind of place, and whether it may displace a seat. Pure."""

from collections.abc import Mapping
from typing import NamedTuple

from olympiad.marshal.grading.model.grading_entries import TASK_CHECK
from olympiad.marshal.grading.model.hand_in import Step
from olympiad.marshal.hall.model.hall_spec import HallSpec, Place
from olympiad.marshal.hall.model.protocol import HALL_PRIORITY, SCORER, SPARE_PRIORITY, run_template


class Line(NamedTuple):
    """The steps that compete for the same places wait in the same line."""

    lane: str
    priority: str


SCORERS_LINE = Line("", SPARE_PRIORITY)


def lane(spec: HallSpec, step: Step) -> str:
    """The pool of a run. Scorers, which need no place, share a lane with no name."""
    return "" if step.scores else _place(spec, step).pool


def template(spec: HallSpec, step: Step) -> str:
    """The name of its PodTemplate."""
    place = _place(spec, step)
    return SCORER if step.scores else run_template(place.role, place.pool)


def priority(spec: HallSpec, step: Step, grading: Mapping[str, bool]) -> str:
    """Its priority class while no seat is needed. `grading` has the rounds that `grade` is at."""
    displaces = grading.get(step.rules.round, False)
    if step.hand_in.receipt.seat == TASK_CHECK:
        displaces = not spec.spare.get(lane(spec, step))
    return HALL_PRIORITY if displaces and not step.scores else SPARE_PRIORITY


def _place(spec: HallSpec, step: Step) -> Place:
    """The place of its own seat. A trial, or someone who has left, gets a contestant's place."""
    about = step.hand_in.receipt
    if (own := spec.places.get(about.seat)) and own.timed and own.home == about.home:
        return own
    return min(spec.places.values(), key=lambda it: (not it.timed, it.role != "contestant"))
