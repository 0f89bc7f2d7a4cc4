"""Two gates that never hear of each other's messages, except by posting one of their own."""

import time
from unittest.mock import patch

import pytest

from olympiad.marshal import kube
from olympiad.marshal.errors import Outdated
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.messages.board_keeper import BoardKeeper
from olympiad.marshal.messages.model.board import MESSAGES, messages_in
from olympiad.marshal.messages.model.requests import (
    Announce,
    AnswerTicket,
    ClaimTicket,
    WithdrawAnnouncement,
)
from tests.marshal.messages.test_board import SPEC

STATE = State(SPEC, ())


@pytest.fixture
def gates(fake_api):
    """Both know of question 7-1."""
    with patch.object(kube, "follow"):
        pair = [BoardKeeper(lambda: STATE) for _ in range(2)]
    asked = pair[0].board.ask("seat-07", "May I?", "", time.time())
    for gate in pair:
        gate.post(asked)
    return pair


@pytest.fixture
def posted(fake_api):
    def posted(kind):
        messages = messages_in(fake_api.items(CONFIG_MAPS, MESSAGES))
        return [each.get("text", each["by"]) for each in messages if each["kind"] == kind]

    return posted


def answer(text, by, **more):
    return AnswerTicket(ticket="7-1", text=text, by=by, to_all=False, **more)


def test_of_two_jurors_one_answers_and_the_other_is_shown_that(gates, posted):
    gates[0].answer(answer("yes", "jun"))
    with pytest.raises(Outdated) as refusal:
        gates[1].answer(answer("no", "jo"))
    assert [each["text"] for each in refusal.value.facts["ticket"]["answers"]] == ["Yes."]
    assert posted("answer") == ["Yes."]


def test_a_repeated_answer_succeeds_only_with_the_same_words(gates, posted):
    assert gates[0].answer(answer("yes", "jun")) == gates[1].answer(answer("yes", "jun"))
    with pytest.raises(Outdated, match="jun has answered"):
        gates[1].answer(answer("no", "jun"))
    corrections = [gate.answer(answer("no", "jun", seen=1)) for gate in gates]
    assert (corrections[0] == corrections[1], posted("answer")) == (True, ["Yes.", "No."])


def test_a_question_is_answered_by_whoever_has_taken_it(gates, posted):
    gates[0].claim(ClaimTicket(ticket="7-1", by="jun"))
    with pytest.raises(Outdated, match="jun has taken"):
        gates[1].answer(answer("no", "jo"))
    for gate in gates:
        assert gate.claim(ClaimTicket(ticket="7-1", by="jo", instead_of="jun"))["claimed"] == "jo"
    with pytest.raises(Outdated, match="jo has taken"):
        gates[0].answer(answer("yes", "jun"))
    assert (posted("claim"), posted("answer")) == (["jun", "jo"], [])


def test_an_announcement_is_made_once_and_a_repeat_in_other_words_is_no_success(gates, posted):
    first = Announce(id="a", text="At ten", seat=None, by="jun")
    gates[0].announce(Announce(text="Welcome", seat=None, by="jun"))
    gates[0].announce(first)
    gates[0].announce(Announce(text="Phones off", seat=None, by="jun"))
    assert gates[1].announce(first)["number"] == 2
    with pytest.raises(Outdated) as refusal:
        gates[1].announce(Announce(id="a", text="At nine", seat=None, by="jun"))
    assert refusal.value.facts["announcement"]["text"] == "At ten"
    for gate, by in zip(gates, ("jo", "cho"), strict=True):
        withdrawn = gate.withdraw(WithdrawAnnouncement(announcement="2", by=by))["withdrawn"]
        assert withdrawn["by"] == "jo"
    assert "withdrawn" in gates[0].announce(first)
    assert posted("announcement") == ["Welcome", "At ten", "Phones off"]


def test_an_announcement_waits_until_its_sender_has_seen_anothers(gates, posted):
    gates[0].announce(Announce(text="Use v2", seat=None, by="jun", seen=0))
    with pytest.raises(Outdated, match="jun has just announced") as refusal:
        gates[1].announce(Announce(text="Use v3", seat=None, by="jo", seen=0))
    gates[1].announce(Announce(text="For you", seat="seat-07", by="jo", seen=0))
    gates[1].announce(Announce(text="Use v3", seat=None, by="jo", seen=refusal.value.facts["seen"]))
    assert posted("announcement") == ["Use v2", "For you", "Use v3"]
