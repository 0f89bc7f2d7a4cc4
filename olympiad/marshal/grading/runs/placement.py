"""Where a step's Job runs: on which kind of place, and whether it may displace a seat. Pure."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from olympiad.marshal.grading.model.grading_entries import TASK_CHECK
from olympiad.marshal.grading.model.hand_in import Step
from olympiad.marshal.hall.model.hall_spec import HallSpec, Place
from olympiad.marshal.hall.model.kube_objects import Object
from olympiad.marshal.hall.model.protocol import (
    EXTRA,
    HALL_PRIORITY,
    SCORER,
    SPARE_PRIORITY,
    run_template,
)
from olympiad.marshal.tasks.model.data_sets import DataSet

_STRETCH = "olympiad/extra-slice-stretch"


class Line(NamedTuple):
    """The steps that compete for the same places wait in the same line."""

    pool: str
    """Empty for the scorers that need no place."""
    priority: str
    may_use_extra: bool = False
    is_public: bool = False
    scores: bool = False

    @property
    def lanes(self) -> tuple[str, ...]:
        """The kinds of place that it may use, the better one first."""
        return (self.pool, self.pool + EXTRA) if self.may_use_extra else (self.pool,)

    @property
    def order(self) -> tuple[bool, ...]:
        """A sort key for which line picks its places first.

        Public data comes last, and a scorer before a run. A line that may use only the spare places
        picks before one that has the whole hall.
        """
        return self.is_public, self.priority == HALL_PRIORITY, not self.scores, self.may_use_extra


def line(spec: HallSpec, step: Step, priority: str, *, is_closing: bool) -> Line:
    """The line in which a step waits.

    `is_closing` says that final scores are due, so that using an extra slice would only add work.
    """
    pool = _place(spec, step).pool if step.needs_a_place else ""
    needs_full = step.needs_full or is_closing or step.hand_in.receipt.seat == TASK_CHECK
    may_use_extra = pool in spec.extra and not needs_full
    return Line(pool, priority, may_use_extra, is_public(step), bool(step.scores))


def is_public(step: Step) -> bool:
    return step.data_set is DataSet.PUBLIC


def lane(spec: HallSpec, step: Step) -> str:
    """The name of a step's kind of place: its pool, with `EXTRA` added on an extra slice.

    It is empty for a step that needs no place.
    """
    return _place(spec, step).pool + EXTRA * step.on_extra if step.needs_a_place else ""


def in_lane(spec: HallSpec, step: Step, lane: str) -> Step:
    """The step as it is carried out in that lane."""
    extra = spec.extra[lane.removesuffix(EXTRA)] if lane.endswith(EXTRA) else None
    return replace(step, on_extra=bool(extra), stretch=extra.stretch if extra else 1)


def marked(job: Object, step: Step) -> Object:
    """The Job, with a note from which any steward can tell that it has an extra slice."""
    if step.on_extra:
        job["metadata"]["annotations"][_STRETCH] = str(step.stretch)
    return job


def as_begun(step: Step, job: Object) -> Step:
    """The step as that Job carries it out."""
    stretch = job["metadata"].get("annotations", {}).get(_STRETCH)
    return replace(step, on_extra=True, stretch=float(stretch)) if stretch else step


def template(spec: HallSpec, step: Step) -> str:
    """The name of its PodTemplate."""
    if not step.needs_a_place:
        return SCORER
    place = _place(spec, step)
    return run_template(place.role, place.pool) + EXTRA * step.on_extra


def priority(spec: HallSpec, step: Step, grading: Mapping[str, bool]) -> str:
    """Its priority class while no seat is needed. `grading` has the rounds that `grade` is at."""
    has_the_hall = grading.get(step.rules.round, False)
    displaces = has_the_hall and not is_public(step)
    if step.hand_in.receipt.seat == TASK_CHECK:  # `grade` waits for a task check too.
        displaces = has_the_hall or not spec.spare.get(_place(spec, step).pool)
    return HALL_PRIORITY if displaces and step.needs_a_place else SPARE_PRIORITY


def _place(spec: HallSpec, step: Step) -> Place:
    """The place of its own seat. A trial, or someone who has left, gets a contestant's place."""
    about = step.hand_in.receipt
    if (own := spec.places.get(about.seat)) and own.timed and own.home == about.home:
        return own
    return min(spec.places.values(), key=lambda it: (not it.timed, it.role != "contestant"))
