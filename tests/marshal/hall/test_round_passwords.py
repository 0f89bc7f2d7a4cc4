"""A slip that was printed for a round works in it, and never after the next reset."""

from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from olympiad.marshal.clock.model.clock import Clock, start_order
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.hall_spec import Place, Round
from olympiad.marshal.hall.model.keys import Keys
from olympiad.marshal.hall.model.round_passwords import round_password, valid_passwords
from olympiad.staff.rounds.passwords import pile_for

KEYS, ANNA = Keys("secret"), Place("anna", True, 0)
NAMES = ("practice", "day-1", "day-2")
NEW = Clock(tuple(Round(name, 100) for name in NAMES))


def slip(round, clock=NEW):
    return round_password(KEYS, round, ANNA.home, pile_for(round, clock).clock)


def start(clock, round, now):
    """With the reset that comes first, as every way of starting has it."""
    if clock.needs_reset(round):
        clock = clock.obey({"kind": "reset", "at": now})
    return clock.obey(start_order(round, now, lead=0))


def valid(clock, now, place=ANNA):
    return set(valid_passwords(place, clock, KEYS, now))


@settings(max_examples=200, derandomize=True)
@given(
    st.lists(st.booleans(), min_size=3, max_size=3),
    st.lists(st.sampled_from([*NAMES, "unlisted", "reset by hand"]), max_size=7),
)
def test_in_any_order_of_rounds_and_resets_a_slip_works_in_its_round_and_dies_at_the_next_reset(
    resets, steps
):
    slips = {name: slip(name) for name in NAMES}  # The stack file is edited after the printing.
    rounds = {name: Round(name, 100, reset=each) for name, each in zip(NAMES, resets, strict=True)}
    clock, spent, in_use = Clock(tuple(rounds.values())), set(), set()
    for number, step in enumerate(steps):
        before, now = clock, 1000 * number
        with suppress(Refused):
            if step == "reset by hand":
                clock = clock.obey({"kind": "reset", "at": now})
            else:
                clock = start(clock, rounds.get(step, Round(step, 100)), now)
        if clock.resets > before.resets:
            spent, in_use = spent | in_use, set()
        if len(clock.started_rounds) > len(before.started_rounds):
            in_use |= valid(clock, now + 1)
            assert step == "unlisted" or slips[step] in in_use
            assert not in_use & {slips[each.name] for each in clock.unstarted}
        assert not spent & (valid(clock, now + 1) | valid(clock, now + 500))


def test_a_slip_lets_its_owner_in_to_wait_before_the_reset():
    practice = start(NEW, NEW.rounds[0], 0)
    assert [slip("day-1") in valid(practice, now) for now in (50, 150)] == [False, True]


def test_a_reissue_ends_every_slip_until_the_reset():
    day = start(NEW, NEW.rounds[1], 0)
    reissued = day.obey({"kind": "reissue", "home": "anna", "until_reset": True, "at": 1})
    assert not any(valid(day, now) & valid(reissued, now) for now in (2, 150))
    assert slip("day-1", reissued) in valid(reissued, 2)
    assert slip("day-2") == slip("day-2", reissued)
    assert slip("day-2") in valid(start(reissued, NEW.rounds[2], 200), 201)


def test_nobody_else_is_let_in_by_a_slip_and_the_jury_has_one_password():
    assert not valid(NEW, 0) & valid(NEW, 0, Place("boris", True, 0))
    assert valid(NEW, 0, Place("judge", False, 0)) == {KEYS.password("judge")}


def test_slips_of_the_last_release_work_in_the_rounds_that_it_printed_them_for():
    """It printed the ordinary password after as many resets as `reset: true` stood before."""
    rounds = (Round("practice", 100), Round("day-1", 100, reset=False), Round("day-2", 100))
    clock, printed = Clock(rounds), ["4rvw-uxh4-fdcm", "4rvw-uxh4-fdcm", "u9dk-fy4v-yhhj"]
    for number, (round, password) in enumerate(zip(rounds, printed, strict=True)):
        clock = start(clock, round, 1000 * number)
        assert password in valid(clock, 1000 * number + 1)


def test_the_derivation_never_changes():
    assert slip("day-1") == "f4nm-pud4-awta"
