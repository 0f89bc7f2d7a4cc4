import pytest
from hypothesis import given
from hypothesis import strategies as st

from olympiad.config.people.roster import Row
from olympiad.config.people.seating import Ambiguous, Seating, reseat


def seated(before, *people, draw=None):
    """A person is a name, or a name with a seat, a group and an ip."""
    rows = [Row(n, *([one] if isinstance(one, str) else one)) for n, one in enumerate(people, 2)]
    return reseat(before or Seating(), [rows], draw)


def places(seating):
    return {(one.name, one.group): (one.seat, one.home) for one in seating.people if one.present}


rosters = st.lists(st.tuples(st.sampled_from("abcdef"), st.sampled_from("xy")), unique=True)


@given(st.lists(rosters, min_size=2, max_size=5), st.sampled_from([None, "dice"]))
def test_through_any_edits_people_keep_their_seat_and_nobody_inherits(edits, draw):
    seating, ever = None, {}
    for roster in edits:
        seating = seated(
            seating, *((name + group, None, group) for name, group in roster), draw=draw
        )
        assert len(now := places(seating)) == len(roster)
        assert all(ever.setdefault(person, place) == place for person, place in now.items())
        assert (
            len({seat for seat, _ in ever.values()})
            == len({h for _, h in ever.values()})
            == len(ever)
        )


def test_newcomers_are_seated_in_the_order_of_the_rows():
    assert [(p.name, p.seat) for p in seated(None, "Z", ("M", 2), "A").people] == [
        ("Z", 1),
        ("M", 2),
        ("A", 3),
    ]


def test_a_newcomer_may_be_given_a_leavers_seat_but_not_their_home():
    before = seated(None, "A", "B")
    after = seated(before, "A", ("C", 2))
    assert places(after)["C", ""][0] == 2
    assert places(after)["C", ""][1] != places(before)["B", ""][1]
    assert places(seated(after, "A", "B", "C"))["B", ""] == (3, places(before)["B", ""][1])


def test_a_home_goes_with_its_owner_to_another_seat_group_or_spelling():
    (before,) = seated(None, ("Anna Li", None, "x")).people
    (after,) = seated(Seating(people=(before,)), ("ANNA  LI", 9, "y")).people
    assert (after.seat, after.home) == (9, before.home)


def test_a_seat_is_not_taken_from_someone_who_is_there():
    with pytest.raises(Ambiguous, match="row 3: seat 1 is A's"):
        seated(seated(None, "A", "B"), "A", ("B", 1))


def test_namesakes_are_told_apart_by_their_group():
    x, y, z = (("Li", None, group) for group in "xyz")
    before = seated(None, x, y)
    assert places(seated(before, y, x)) == places(before)
    alone = seated(before, y)
    assert places(alone) == {("Li", "y"): places(before)["Li", "y"]}
    assert places(seated(alone, z, y))["Li", "z"][1] not in {one.home for one in before.people}


def test_namesakes_who_differ_in_nothing_need_their_seats_when_one_leaves():
    before = seated(None, "Li", "Li")
    assert len({one.home for one in before.people}) == 2
    assert seated(before, "Li", "Li") == before
    with pytest.raises(Ambiguous, match="which is the Li of seat 1, 2"):
        seated(before, "Li")
    assert places(seated(before, ("Li", 2))) == {("Li", ""): (2, before.people[1].home)}


def test_a_draw_depends_on_its_text_alone_and_is_recorded():
    names = list("abcdefghij")
    drawn = seated(None, *names, draw="3 5 1")
    assert drawn.draw == "3 5 1"
    assert drawn == seated(seated(None, *reversed(names)), *names, draw="3 5 1")
    again = seated(drawn, *names, draw="6 6 2")
    assert places(again) != places(drawn)
    assert {p.name: p.home for p in again.people} == {p.name: p.home for p in drawn.people}
    assert seated(again, *names) == again
