"""When a round starts by itself, as the steward's looks at the hall decide it."""

from contextlib import suppress
from dataclasses import dataclass, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.clock.model.order_checks import completed
from olympiad.marshal.clock.model.schedule import RESET_SECONDS, SEAT_WAIT_SECONDS
from olympiad.marshal.clock.model.started_round import LEAD_SECONDS
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Round
from olympiad.marshal.hall.model.state import State

TEN = 100_000
PRACTICE, DAY = Round("practice", 600), Round("day", 600, start=TEN, reset=False)
NEXT_DAY = Round("next", 600, start=2 * TEN, reset=False)
SEATS = {"up": (True, False), "one down": (False, False), "down": (False, True)}


@dataclass
class Hall:
    state: State

    @classmethod
    def of(cls, *rounds):
        return cls(State(HallSpec("hall", "example.org", 443, {}, rounds, Keeping(60, 1, 1)), ()))

    def deploy(self, *rounds):
        self.state = replace(self.state, spec=replace(self.state.spec, rounds=rounds))
        return self

    def look(self, now, seats="up"):
        state, (ready, busy) = self.state.at(now), SEATS[seats]
        seen = state.schedule.after_seeing(state.planned, now, ready=ready, busy=busy)
        self.state = State.from_data(state.spec.to_data() | state.with_schedule(seen).record_data())
        return self

    def order(self, now, kind, **details):
        state = self.state.at(now)
        self.state = state.obey(completed({"kind": kind, **details}, state, now), now)
        return self

    @property
    def starts(self):
        """If nothing else happens."""
        return {run.name: run.start for run in self.state.clock(10 * TEN).started_rounds}


def test_a_start_that_the_hall_knew_of_needs_no_steward_when_it_comes():
    assert Hall.of(PRACTICE, DAY).look(TEN - 60).starts == {"day": TEN}


def test_a_start_in_the_past_uses_nothing_up_and_stops_no_later_round():
    hall = Hall.of(DAY, NEXT_DAY).look(TEN + 1)
    assert hall.starts == {"next": 2 * TEN}
    assert hall.order(TEN + 9, "start").starts["day"] == TEN + 9 + LEAD_SECONDS


def test_a_deployment_that_ends_after_the_start_does_not_shorten_the_round():
    assert Hall.of(DAY).look(TEN - 60, "down").look(TEN - 5, "one down").look(TEN + 9).starts == {}


def test_a_start_that_is_moved_into_the_past_is_a_new_one():
    hall = Hall.of(NEXT_DAY).look(TEN - 1).deploy(replace(NEXT_DAY, start=TEN))
    assert hall.starts == hall.look(TEN + 1).starts == {}


def test_a_start_waits_for_a_hall_that_is_restarting_but_not_for_ever_for_one_seat():
    def restarting():
        return Hall.of(DAY).look(TEN - 900).look(TEN - 5, "down").look(TEN + 200, "down")

    assert restarting().look(TEN + 230).starts == {"day": TEN + 230 + LEAD_SECONDS}
    late = restarting().look(TEN + 230, "one down").starts
    assert late == {"day": TEN + 200 + SEAT_WAIT_SECONDS}
    assert Hall.of(DAY).look(TEN - 900).look(TEN - 1, "one down").starts == {"day": TEN}


def test_a_start_that_is_due_when_another_round_ends_waits_for_the_new_pods():
    hall = Hall.of(PRACTICE, DAY).look(TEN - 900).order(TEN - 100, "start").look(TEN + 1)
    end = hall.state.planned.current.last
    assert hall.starts["day"] == end + SEAT_WAIT_SECONDS  # Should the steward be away.
    assert hall.look(end + 1, "down").look(end + 20).starts["day"] == end + 20 + LEAD_SECONDS


def test_starting_another_round_leaves_the_hold_and_starting_the_held_one_ends_it():
    hall = Hall.of(PRACTICE, DAY, NEXT_DAY).look(1).order(2, "pause").order(3, "start")
    assert list(hall.starts) == ["practice"]
    assert hall.order(TEN + 50, "start", round="day").starts["next"] == 2 * TEN


def test_a_held_start_whose_time_has_passed_runs_in_full_when_it_is_released():
    hall = Hall.of(DAY).look(1).order(2, "pause").look(TEN + 40).order(TEN + 50, "resume")
    assert hall.starts == {"day": TEN + 50 + LEAD_SECONDS}


def test_by_default_a_later_round_starts_neither_way_without_a_reset():
    hall = Hall.of(PRACTICE, Round("day", 600, start=TEN)).look(1).order(2, "start")
    assert list(hall.starts) == ["practice"]
    with pytest.raises(Refused, match="day begins with empty homes"):
        hall.order(TEN, "start")
    due = [TEN - RESET_SECONDS + step for step in (-1, 1)]
    assert [hall.state.schedule.wants_reset(hall.state.planned, t) for t in due] == [False, True]
    assert hall.order(TEN - 800, "reset").starts["day"] == TEN


def test_a_start_that_open_seats_held_back_runs_in_full_once_they_are_closed():
    def found(hall, trouble):
        hall.state = hall.state.with_schedule(replace(hall.state.schedule, not_closed=trouble))
        return hall

    hall = found(Hall.of(DAY).look(1), "seat-01 is open").look(TEN - 9).look(TEN + 900)
    assert hall.starts == {}
    assert found(hall, "").look(TEN + 901).starts == {"day": TEN + 901 + LEAD_SECONDS}


def test_giving_up_the_reset_after_the_time_does_not_date_the_start_back():
    hall = Hall.of(PRACTICE, replace(DAY, reset=True)).look(1).order(2, "start").look(TEN + 900)
    assert hall.deploy(PRACTICE, DAY).look(TEN + 901).starts["day"] == TEN + 901 + LEAD_SECONDS


STEP = st.one_of(
    st.sampled_from(["start", "pause", "resume", "end", "reset", *SEATS]),
    st.tuples(st.integers(-900, 900), st.booleans()),
)


@settings(max_examples=150)
@given(st.lists(st.tuples(st.integers(1, 20), STEP), max_size=20))
def test_in_any_story_no_start_is_unforeseen_or_dated_back(steps):
    hall, now, seats, deployed = Hall.of(PRACTICE), TEN, "up", TEN
    for looks, step in steps:
        for _ in range(looks):
            before, now = {run.name for run in hall.state.planned.started_rounds}, now + 30
            day = hall.look(now, seats).state.planned.current
            if day and day.name not in before:
                assert now - 30 <= day.start
                assert deployed < hall.state.spec.rounds[1].start <= day.start
        if step in SEATS:
            seats = step
        elif isinstance(step, tuple):
            hall.deploy(PRACTICE, Round("day", 600, now + step[0] + 0.5, reset=step[1]))
            deployed = now
        else:
            with suppress(Refused):
                hall.order(now, step)
    assert Clock.of((), hall.state.orders).started_rounds == hall.state.planned.started_rounds
