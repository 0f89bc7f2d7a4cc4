"""Which extension makes up for which outage."""

from contextlib import suppress
from dataclasses import replace
from math import ceil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olympiad.marshal.clock.model.clock import Clock, start_order
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.model.timeline import length, timelines

SPEC = HallSpec("", "", 443, {s: Place(s, True, 1) for s in "abc"}, (), Keeping(1, 1, 1))
START = start_order(Round("day", 10_000), 0, lead=0)


def order(kind, at, seconds=0, home=None):
    return {"kind": kind, "at": at, "seconds": seconds, **({"home": home} if home else {})}


def outage(who, start, end):
    about = {"seat": who} if who in ("gate", "share") else {"home": who}
    return [{"kind": "down", "at": start, **about}, {"kind": "up", "at": end, **about}]


def seats(story, spec=SPEC):
    ordered = sorted([START, *story], key=lambda entry: entry["at"])
    entries = [entry | {"id": str(n)} for n, entry in enumerate(ordered)]
    return timelines(entries, State(spec, ()), "day", 99_999)


def owed(story):
    return [each.owed for each in seats(story).values()]


A, GATE = outage("a", 1000, 1300), outage("gate", 2000, 2120)
EACH = [*outage("a", 1000, 1300), *outage("b", 1000, 1300), *outage("c", 1000, 1420)]
STORIES = {
    "for all, before": ([order("extend", 500, 900), *A], [300, 0, 0]),
    "for all, after": ([*A, order("extend", 1500, 900)], [300, 0, 0]),
    "its own, before": ([order("extend", 999, 900, "a"), *A], [300, 0, 0]),
    "its own, during": ([*A, order("extend", 1000, 300, "a")], [0, 0, 0]),
    "its own, too little": ([*A, order("extend", 1500, 200, "a")], [120, 0, 0]),
    "another's": ([*A, order("extend", 1500, 300, "b")], [300, 0, 0]),
    "a surplus is not kept": (
        [*A, order("extend", 1500, 900, "a"), *outage("a", 3000, 3061)],
        [120, 0, 0],
    ),
    "for all, after an outage of all": ([*A, *GATE, order("extend", 2500, 900)], [300, 0, 0]),
    "for all, before an outage of all": ([order("extend", 1999, 900), *GATE], [120] * 3),
    "its own, after an outage of all": ([*GATE, order("extend", 2500, 120, "a")], [0, 120, 120]),
    "one for each cause": (
        [*A, *GATE, order("extend", 2400, 300, "a"), order("extend", 2500, 120)],
        [0, 0, 0],
    ),
    "one for each of two outages of all": (
        [
            *GATE,
            order("extend", 2400, 120, "a"),
            *outage("share", 3000, 3120),
            order("extend", 3500, 120),
        ],
        [0, 120, 120],
    ),
    "every seat was down": ([*EACH, order("extend", 1500, 900)], [0, 0, 120]),
    "it outlasts a pause": (
        [*A, order("pause", 1060), order("extend", 1070, 240, "a"), order("resume", 1120)],
        [0, 0, 0],
    ),
    "taken back": (
        [*A, order("extend", 1500, 900, "a"), order("shorten", 1600, 780, "a")],
        [180, 0, 0],
    ),
    "the later one is taken back": (
        [
            *A,
            order("extend", 1500, 300, "a"),
            *outage("a", 1600, 1660),
            order("extend", 1700, 600, "a"),
            order("extend", 1750, 600),
            order("shorten", 1800, 600, "a"),
        ],
        [60, 0, 0],
    ),
    "everyone's is taken back": (
        [
            *GATE,
            order("extend", 2400, 120),
            order("extend", 2450, 60, "a"),
            order("shorten", 2500, 120),
        ],
        [60, 120, 120],
    ),
    "an end cuts off its own first": (
        [
            *GATE,
            order("extend", 2400, 120),
            *outage("a", 3000, 3300),
            order("extend", 3400, 300, "a"),
            order("extend", 3500, 600),
            order("end", 10837),
        ],
        [180, 0, 0],
    ),
    "an end cuts off the later first": (
        [order("extend", 500, 300, "a"), *A, order("extend", 1500, 300, "a"), order("end", 10_297)],
        [300, 0, 0],
    ),
}


@pytest.mark.parametrize(("story", "seconds"), STORIES.values(), ids=STORIES)
def test_an_extension_makes_up_only_for_what_it_can_have_been_for(story, seconds):
    assert owed(story) == seconds


def test_the_jurys_seats_need_not_be_down_for_an_outage_to_be_everyones():
    spec = replace(SPEC, places={**SPEC.places, "jury": Place("jury", False, 1)})
    assert seats([*EACH, order("extend", 1500, 900)], spec)["a"].owed == 0


@st.composite
def stories(draw, whose=("a", "b", "c", "gate")):
    """Outages that may overlap each other, and orders that the clock accepts, all before 5000."""
    story, clock = [], Clock.of((), [START])
    for who in whose:
        times = sorted(draw(st.sets(st.integers(1, 4999), max_size=4)))
        story += (
            e for span in zip(times[::2], times[1::2], strict=False) for e in outage(who, *span)
        )
    for at in sorted(draw(st.sets(st.integers(1, 4999), max_size=6))):
        kind = draw(st.sampled_from(["extend", "extend", "shorten", "pause", "resume"]))
        home = draw(st.sampled_from([None, "a", "b"])) if kind in ("extend", "shorten") else None
        with suppress(Refused):
            clock = clock.obey(new := order(kind, at, draw(st.integers(1, 900)), home))
            story.append(new)
    return story + [order("resume", 5000)] * (clock.current.paused is not None)


QUICK = settings(max_examples=100, derandomize=True, deadline=None)


@QUICK
@given(stories())
def test_a_proposal_is_within_the_time_lost_and_granting_it_leaves_none(story):
    found = seats(story)
    for each in found.values():
        assert length(each.lost) - each.extra <= each.owed < length(each.lost) + 60
    grants = [order("extend", 6000, each.owed, seat) for seat, each in found.items()]
    assert owed([*story, *grants]) == [0, 0, 0]


@QUICK
@given(stories(), st.sampled_from(["a", "gate"]), st.integers(1, 10))
def test_whatever_was_given_before_a_new_outage_is_proposed_in_full(story, who, minutes):
    before, after = owed(story), owed([*story, *outage(who, 6000, 6000 + 60 * minutes)])
    more = [60 * minutes * (who in (seat, "gate")) for seat in "abc"]
    assert [new - old for old, new in zip(before, after, strict=True)] == more


@QUICK
@given(stories(whose="ab"))
def test_while_one_seat_never_went_down_extensions_for_all_change_no_proposal(story):
    without = [each for each in story if "home" in each or each["kind"] in ("pause", "resume")]
    assert owed(story) == owed(without)
    assert seats(story)["c"].owed == 0


@QUICK
@given(stories(), st.sampled_from([None, "a"]), st.integers(1, 900))
def test_an_extension_pays_no_more_than_its_length_and_taking_it_back_undoes_that(
    story, home, seconds
):
    given = [*story, order("extend", 6000, seconds, home)]
    for old, new in zip(owed(story), owed(given), strict=True):
        assert 0 <= old - new <= ceil(seconds / 60) * 60
    assert owed([*given, order("shorten", 6001, seconds, home)]) == owed(story)
