"""The rules of announcements, questions and calls."""

import json
from pathlib import Path

import pytest

from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.errors import Outdated, Refused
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


def texts(shown):
    return [each["text"] for each in shown]


def test_a_reset_keeps_the_mornings_messages_and_whoever_still_waits(hall):
    ended = hall.now + 400
    hall.do("announce", "Ten minutes left", None, "jun")
    hall.do("ask", "seat-07", "Of day one?", "")
    hall.do("call", "seat-07", "water")
    hall.do("answer", "7-2", "done", "ida")
    hall.do("call", "seat-08", "fault")
    hall.do("claim", "8-1", "ida")
    hall.do("answer", "7-1", "no", "jun", after=600, to_all=True)
    hall.do("announce", "Phones off", None, "jun")
    hall.do("announce", "Fire drill", None, "jun")
    hall.messages.append(hall.board.announcements.withdraw("3", "jun", hall.now + 1))
    hall.do("ask", "seat-08", "When?", "")

    def reset(after):
        started = start_order(Round("day-1", ended), 0, lead=0)
        hall.state = State(SPEC, (started, {"kind": "reset", "at": hall.now + after}))

    reset(after=15 * 3600)
    assert hall.board.seen_by("boris") == {"announcements": [], "tickets": []}
    reset(after=5)
    assert texts(hall.board.seen_by("boris")["announcements"]) == ["Phones off"]
    assert {name: it.holder for name, it in hall.board.tickets.items()} == {
        "8-1": "ida",
        "8-2": None,
    }
    assert hall.do("call", "seat-08", "water")["ticket"] == "8-3"
    assert hall.do("announce", "Go", None, "jun")["number"] == 4
    hall.do("ask", "seat-07", "Of day two?", "")
    assert not hall.board.ticket("7-1").answers


@pytest.mark.parametrize(
    ("pasted", "shown"),
    [
        ("\n  \n    a = 1\r\n\tb = 2\r\n\r\n", "    a = 1\n\tb = 2"),
        ("one\rtwo\u2028\n\nthree", "one\ntwo\n\n\nthree"),
        ("  One line ", "One line"),
        ("слово " * 666 + "end.", "слово " * 666 + "end."),
    ],
    ids=["indentation", "line breaks", "one line", "the longest"],
)
def test_text_arrives_as_written(hall, pasted, shown):
    hall.do("announce", pasted, None, "jun")
    assert hall.board.for_the_wall()["text"] == shown


def test_a_question_that_is_sent_again_is_the_same_question(hall):
    assert hall.do("ask", "seat-07", "?", "one") == hall.do("ask", "seat-07", "?", "one", after=1)


def test_a_correction_replaces_an_answer_wherever_that_went(hall):
    hall.do("ask", "seat-07", "May I?", "")
    hall.do("answer", "7-1", "yes", "jun", to_all=True)
    with pytest.raises(Outdated, match="jun has answered"):
        hall.do("answer", "7-1", "no", "jo")
    hall.do("answer", "7-1", "no", "jo", seen=1, after=-2)
    (asked,) = hall.board.seen_by("anna")["tickets"]
    for shown in (asked["answers"], hall.board.seen_by("boris")["announcements"]):
        marks = [(each["text"], "replaced" in each, "corrects" in each) for each in shown]
        assert marks == [("Yes.", True, False), ("No.", False, True)]


def test_the_messages_that_the_second_release_wrote_open_whole_and_can_be_followed_up(hall):
    hall.messages = json.loads(Path(__file__).with_name("second-release.json").read_text())
    (asked,) = hall.board.seen_by("anna")["tickets"]
    standing = [each for each in asked["answers"] if "replaced" not in each]
    assert texts(standing) == ["Yes.", "With a pencil."]
    hall.messages.append(hall.board.announcements.withdraw("2", "jun", hall.now))
    assert hall.board.for_the_wall()["text"] == "Welcome"
    assert hall.do("announce", "Go", None, "jun")["number"] == 3
    hall.do("claim", "8-1", "jun", instead_of="ida")
    hall.do("answer", "7-1", "no", "jo", seen=2)
    assert len({each["id"] for each in hall.messages}) == len(hall.messages)
