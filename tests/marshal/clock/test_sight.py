"""Which orders the sender of another must have seen."""

import pytest

from olympiad.marshal.clock.model import sight
from olympiad.marshal.clock.model.order_list import latest
from olympiad.marshal.errors import Outdated
from olympiad.marshal.hall.model.state import State
from tests.marshal.messages.test_board import SPEC


def order(said, **more):
    kind, _, seat = said.partition(":")
    return {
        "id": "a",
        "kind": kind,
        "at": 0,
        **({"seat": seat, "home": seat} if seat else {}),
    } | more


@pytest.mark.parametrize(
    ("given", "other", "matters"),
    [
        ("extend", "extend", True),
        ("extend", "shorten", True),
        ("extend", "pause", True),
        ("extend", "end", True),
        ("extend", "extend:7", False),
        ("extend:7", "extend", True),
        ("extend:7", "extend:7", True),
        ("extend:7", "extend:8", False),
        ("end", "extend:7", True),
        ("pause", "extend", False),
        ("pause", "resume", True),
        ("resume", "blackout", True),
        ("start", "reset", False),
        ("prepare", "extend:7", True),
        ("reissue:7", "reissue:7", True),
        ("reissue:7", "reissue:8", False),
        ("reissue:7", "log out:7", False),
        ("move:7", "move:7", True),
        ("seat resume:7", "suspend:7", True),
    ],
)
def test_an_unseen_order_matters_if_it_bears_on_the_new_one(given, other, matters):
    state = State(SPEC, (order(other),))
    assert bool(sight.unseen(order(given), state, 0)) == matters
    assert not sight.unseen(order(given), state, 1)


@pytest.mark.parametrize(
    "change",
    [
        {"seconds": 0},
        {"seat": "8"},
        {"by": "jo"},
        {"reason": "b"},
        {"stop_clock": True},
        {"ip": ""},
    ],
)
def test_a_repeat_with_any_other_value_is_refused(change):
    given = order("extend:7", seconds=60, by="cho", reason="a")
    state = State(SPEC, (given,))
    sight.require_same(given, state)
    with pytest.raises(Outdated):
        sight.require_same(given | change, state)


def test_totals_are_each_seats_own_and_begin_again_with_each_round():
    said = "extend", "start", "extend", "extend:7", "log out:7", "extend", "shorten"
    orders = [order(each, seconds=60) for each in said] + [order("reissue", home="desk/ida")]
    assert [each.get("total") for each in latest(orders, 5)] == [60, 120, 60, 60, None]
