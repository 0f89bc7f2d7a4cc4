"""The words that the desk picks by a name that the gate sends."""

from olympiad.marshal.clock.model.orders import ORDER_KINDS
from olympiad.marshal.clock.model.seat_orders import LogOut
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.web.words import WORDS


def test_every_listed_order_and_every_phase_of_the_hall_has_its_words():
    orders = {f"order {kind}" for kind in ORDER_KINDS if kind != LogOut.kind}
    phases = {f"state {phase}" for phase in set(Phase) - {Phase.SUSPENDED, Phase.DISQUALIFIED}}
    assert (orders | phases) - WORDS["en"].keys() == set()
