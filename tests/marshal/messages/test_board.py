"""The rules of announcements, questions and calls."""

import json

import pytest

from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.messages.model import board
from olympiad.marshal.messages.model.board import Board
from olympiad.marshal.web.words import WORDS

PLACES = {"seat-07": Place("anna", True, 0), "seat-08": Place("boris", True, 0)}
SPEC = HallSpec("Final", "hall.test", 443, PLACES, (), Keeping(1, 1, 1))


class Hall:
    def __init__(self):
        self.state, self.messages, self.now = State(SPEC, ()), [], 1000

    @property
    def board(self):
        return Board(self.state, self.messages)

    def do(self, what, *details, after=60, **more):
        self.now += after
        self.messages.append(getattr(self.board, what)(*details, self.now, **more))
        return self.messages[-1]


@pytest.fixture
def hall():
    return Hall()


def test_a_seat_sees_only_its_own_and_what_is_for_all_and_never_who_wrote(hall):
    hall.do("announce", "To all", None, "jun")
    hall.do("announce", "To Anna", "seat-07", "jun")
    hall.do("ask", "seat-07", "Private?", "one")
    hall.do("ask", "seat-07", "Public?", "two")
    before = hall.board.version("boris")
    hall.do("answer", "7-1", "Yes", "jun")
    assert hall.board.version("boris") == before
    hall.do("answer", "seat-07-2", "It may.", "jun", to_all=True)
    assert hall.board.version("boris") != before

    anna, boris = map(hall.board.seen_by, ("anna", "boris"))
    assert [each["text"] for each in anna["announcements"]] == ["To all", "To Anna"]
    assert [each["answers"][0]["text"] for each in anna["tickets"]] == ["Yes.", "It may."]
    assert [each.get("question") for each in boris["announcements"]] == [None, "Public?"]
    assert not [
        word for word in ("Anna", "Private", "jun", "7-", "07") if word in _without_ids(boris)
    ]
    assert "jun" not in json.dumps(anna)


def _without_ids(seen):
    return json.dumps(
        [{**each, "id": 0, "at": 0} for each in seen["announcements"]] + seen["tickets"]
    )


def test_questions_are_limited_in_length_pace_and_number(hall):
    def refusal(*details, **more):
        with pytest.raises(Refused) as refused:
            hall.do(*details, **more)
        return WORDS["en"][refused.value.word].format(**refused.value.facts)

    assert "Write something" in refusal("ask", "seat-07", " \x1b\u202e ", "")
    assert "1001 characters" in refusal("ask", "seat-07", "?" * 1001, "")
    hall.do("ask", "seat-07", "?" * 1000, "")
    assert "ten seconds" in refusal("ask", "seat-07", "?", "", after=9)
    for text in "ab":
        hall.do("ask", "seat-07", text, "")
    assert "earlier questions" in refusal("ask", "seat-07", "?", "")
    hall.do("ask", "seat-08", "?", "", after=0)
    for number in range(1, board.MOST_QUESTIONS - 2):
        hall.do("answer", f"7-{number}", "no", "jun")
        hall.do("ask", "seat-07", f"{number}?", "")
    assert "limit" in refusal("ask", "seat-07", "?", "")

    hall.do("call", "seat-07", "toilet")
    assert "called already" in refusal("call", "seat-07", "toilet")


def test_two_that_race_get_the_same_name_so_only_one_is_kept(hall):
    assert (
        hall.board.call("seat-07", "water", 1)["id"] == hall.board.ask("seat-07", "?", "", 2)["id"]
    )
    hall.do("call", "seat-07", "water")
    assert hall.board.claim("7-1", "ida", 1)["id"] == hall.board.claim("7-1", "jun", 2)["id"]
    hall.do("claim", "7-1", "ida")
    with pytest.raises(Refused, match="ida has taken it"):
        hall.do("claim", "7-1", "jun")
    hall.do("claim", "7-1", "jun", instead_of="ida")
    assert hall.board.ticket("7-1").for_staff()["claimed"] == "jun"


def test_an_answer_from_a_machine_whose_clock_is_behind_is_not_lost(hall):
    hall.do("ask", "seat-07", "?", "")
    hall.do("answer", "7-1", "no", "jun", after=-2)
    assert hall.board.ticket("7-1").answers


def test_a_reset_clears_the_board_and_no_name_is_used_again(hall):
    first = hall.do("ask", "seat-07", "?", "")
    orders = (start_order(Round("practice", hall.now), 0), {"kind": "reset", "at": hall.now + 9})
    hall.state = State(SPEC, orders)
    assert not hall.board.tickets
    again = hall.do("ask", "seat-07", "?", "")
    assert (again["ticket"], again["id"] == first["id"]) == ("7-1", False)
