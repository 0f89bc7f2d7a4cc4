"""Which places the Jobs under way have taken, and where one more may go. Pure."""

from collections import Counter
from collections.abc import Iterable, Mapping

from olympiad.marshal.grading.model.hand_in import Step
from olympiad.marshal.grading.runs import placement, queue
from olympiad.marshal.grading.runs.placement import Line
from olympiad.marshal.hall.model.protocol import EXTRA, HALL_PRIORITY
from olympiad.marshal.hall.model.state import State


class Room:
    def __init__(self, state: State, under_way: Iterable[Step], stranded: Iterable[Step]) -> None:
        """Count the places that the steps `under_way` have taken.

        `stranded` are the steps for which the scheduler finds no worker. Their lanes have fewer
        places than the plan says, as when a worker has died.
        """
        self._state, self._spec = state, state.spec
        self._taken = Counter[str]()
        self._taken_for_public = Counter[str]()
        self._ahead = {False: Counter[str](), True: Counter[str]()}
        self._blocked = {placement.lane(self._spec, step) for step in stranded}
        self.runs = Counter[str]()
        """By home, the runs that are under way."""
        for step in under_way:
            self._count(step, 1)

    def ahead(self, line: Line) -> Mapping[str, int]:
        """By home, the steps under way that count as turns in this line.

        A trial never costs a contestant the turn of a hand-in.
        """
        return self._ahead[line.is_public].copy()

    def has_places_for(self, line: Line) -> bool:
        return any(self._places(line, lane) for lane in line.lanes)

    def free_lane(self, line: Line) -> str | None:
        """The lane for the line's next step, if any has room.

        Public data gets half of the places at most, so that a hand-in seldom waits for a trial.
        """
        places = {lane: self._places(line, lane) for lane in line.lanes}
        if line.is_public and self._taken_for_public[line.pool] >= max(
            1, sum(places.values()) // 2
        ):
            return None
        sound = [lane for lane, count in places.items() if count and lane not in self._blocked]
        return next((lane for lane in sound or places if self._taken[lane] < places[lane]), None)

    def take(self, step: Step, lane: str) -> Step:
        """Give a step a place. Returns the step as it is carried out there."""
        self._count(placed := placement.in_lane(self._spec, step, lane), 1)
        return placed

    def move(self, step: Step, line: Line) -> Step | None:
        """Give a stranded step a place of the other kind, if it may have one and one is free."""
        self._count(step, -1)
        lane = self.free_lane(line)
        if lane is None or lane in self._blocked:
            self._count(step, 1)
            return None
        return self.take(step, lane)

    def _places(self, line: Line, lane: str) -> int:
        return queue.places(self._state, lane, whole_hall=line.priority == HALL_PRIORITY)

    def _count(self, step: Step, change: int) -> None:
        home, is_public = step.hand_in.receipt.home, placement.is_public(step)
        self._taken[lane := placement.lane(self._spec, step)] += change
        self._taken_for_public[lane.removesuffix(EXTRA)] += change * is_public
        self._ahead[is_public][home] += change
        self.runs[home] += change * (not step.scores)
