"""`announce`, `questions`, `answer`, and the staff's slips."""

import io
import json
import sys
import time
from unittest.mock import patch

import pytest

from olympiad.config.plan.credentials import Keyring
from olympiad.marshal import kube
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS
from olympiad.marshal.messages.board_keeper import BoardKeeper
from olympiad.marshal.messages.model.board import MESSAGES, Board, messages_in
from olympiad.marshal.messages.model.requests import ClaimTicket
from olympiad.staff.collect.sentences import sentence
from tests.events import SECRET
from tests.pdf import pages


def board_of(contest):
    return Board(contest.state, messages_in(contest.api.items(CONFIG_MAPS, MESSAGES)))


@pytest.fixture
def keeper(contest):
    """A gate's board. It hears of a message only when the test has posted that through it."""
    with patch.object(kube, "follow"):
        keeper = BoardKeeper(lambda: contest.state)
    contest.serve(*keeper.routes)
    return keeper


def test_a_question_is_listed_as_text_and_answered(contest, keeper):
    assert contest("questions").out == "Nobody is waiting.\n"
    text = "May I {use}\x1b[2J it?\n2-1  10:00  seat-02  call"
    asked = board_of(contest).ask("seat-01", text, "one", time.time())
    keeper.post(asked)
    heading, *lines = contest("questions").out.splitlines()
    assert heading.split()[:1] + heading.split()[2:] == [
        "1-1",
        "seat-01",
        "question",
        "about",
        "one",
    ]
    assert lines == ["    May I {use}[2J it?", "    2-1  10:00  seat-02  call"]
    assert sentence(asked).startswith("Question 1-1: May I {use}")

    assert "no question or call 2-1" in contest("answer", "2-1", "yes").err
    assert contest("answer", "1-1", "Yes", "--all").out == "Answered 1-1, to all.\n"
    assert json.loads(contest("questions", "--json").out) == {"questions": []}
    assert ", to all: Yes." in contest("questions", "--all").out
    boris = contest.state.spec.places["seat-02"].home
    assert board_of(contest).seen_by(boris)["announcements"][0]["stock"] == "yes"


def test_an_announcement_goes_to_all_or_to_one_seat(contest, keeper):
    contest("announce", "Всем \udcff")
    contest("announce", "To Boris", "--seat", "2")
    for bad in (["?" * 4001], [" "], ["Hello", "--seat", "9"], ["Hello", "--seat", ""]):
        assert contest("announce", *bad).status == 2
    said = [(each["text"], each.get("seat")) for each in board_of(contest).announcements.standing]
    assert said == [("Всем", None), ("To Boris", "seat-02")]


def test_the_staffs_slips_are_apart_from_the_contestants(contest):
    contest.edit(staff={"ida": "Invigilator", "cho": "chief"})
    contest("slips")
    contest("slips", "--staff")
    theirs, own = ("".join(pages(contest.folder / f"{n}slips.pdf")) for n in ("", "staff-"))
    for login in ("ida", "cho"):
        password = Keyring(SECRET).logins.desk_password(login)
        assert (password in own, password in theirs) == (True, False)
    assert "https://desk.hall.example.org" in own


def test_an_announcement_is_read_whole_from_standard_input_and_withdrawn(
    contest, keeper, monkeypatch
):
    pasted = "\ufeffdef f():\r\n    return 1\r\n".encode()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(pasted)))
    assert "--withdraw 1" in contest("announce", "-").out
    for _ in range(2):
        assert "--withdraw 2" in contest("announce", "Fire drill").out
    for _ in range(2):
        assert "withdrawn by" in contest("announce", "--withdraw", "2").out
    assert board_of(contest).for_the_wall()["text"] == "def f():\n    return 1"
    listed = json.loads(contest("announce", "--list", "--json").out)["announcements"]
    assert [(each["id"], "withdrawn" in each) for each in listed] == [("1", False), ("2", True)]
    for bad in ([], ["--withdraw", "3"], ["Hello", "--withdraw", "1"], ["--list", "--seat", "1"]):
        assert contest("announce", *bad).status == 2


def test_the_command_answers_over_someone_else_only_when_told_to(contest, keeper):
    keeper.post(board_of(contest).ask("seat-01", "May I?", "", time.time()))
    keeper.claim(ClaimTicket(ticket="1-1", by="jun"))
    assert "jun has taken it" in contest("answer", "1-1", "yes").err
    for _ in range(2):
        assert contest("answer", "1-1", "yes", "--take-over").out == "Answered 1-1, to seat-01.\n"
    assert "add --correct" in contest("answer", "1-1", "no").err
    assert contest("answer", "1-1", "no", "--correct").out == "Corrected 1-1, to seat-01.\n"
    assert ", since corrected: Yes." in contest("questions", "--all").out
    said = list(map(sentence, board_of(contest).ticket("1-1").answers))
    assert said == ["Answer to 1-1: Yes.", "Answer to 1-1: No. (a correction)"]
