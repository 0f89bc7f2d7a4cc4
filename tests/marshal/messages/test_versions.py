"""Announcements in several languages, and the language of someone who asks."""

import json

import pytest

from olympiad.marshal.errors import Outdated, Refused
from olympiad.marshal.messages.board_keeper import BoardKeeper
from olympiad.staff.collect.sentences import sentence
from tests.marshal.messages.test_board import hall  # noqa: F401
from tests.staff.rounds.conftest import contest, fake_api  # noqa: F401

VERSIONS = {"PT": " Almoço ", "pl": "Obiad {text}"}


def test_each_reader_gets_their_version_and_the_original_and_the_report_has_all(hall):
    made = hall.do("announce", "Lunch", None, "jun", versions=VERSIONS)

    def read(*reads):
        (seen,) = hall.board.seen_by("anna", reads)["announcements"]
        assert seen["text"] == hall.board.for_the_wall(reads)["text"]
        return seen["text"], seen.get("original"), "versions" in seen

    assert read("pt-BR") == ("Almoço", "Lunch", False)
    assert read("kk") == read() == ("Lunch", None, False)
    assert sentence(made) == "Announced: Lunch [pl] Obiad {text} [pt] Almoço"


def test_the_same_text_with_another_version_is_no_repeat(hall):
    first = hall.do("announce", "Lunch", None, "jun", request="a", versions=VERSIONS)
    assert hall.board.announce("Lunch", None, "jun", hall.now, versions=VERSIONS) == first
    assert hall.board.announce("Lunch", None, "jun", hall.now, versions={"pl": "Obiad"}) != first
    with pytest.raises(Outdated, match="in other words"):
        hall.board.announce("Lunch", None, "jun", hall.now, request="a")


@pytest.mark.parametrize(
    ("versions", "why"),
    [
        ({"<b>": "a"}, "not a language's code"),
        ({"pl": " "}, "the version in pl has no text"),
        ({"pl": "a" * 4001}, "the limit is 4,000"),
        (dict.fromkeys(("pl", "pt", "es", "fr", "de", "it"), "a" * 4000), "the limit is 20,000"),
    ],
)
def test_a_bad_version_is_refused(hall, versions, why):
    with pytest.raises(Refused, match=why):
        hall.do("announce", "Lunch", None, "jun", versions=versions)


def test_the_commands_send_versions_and_name_an_askers_language(contest):
    state = contest.state
    contest.serve(*(keeper := BoardKeeper(lambda: state)).routes)
    for wrong in (["Obiad"], ["Polsh=Obiad"], ["pl=Obiad", "--in", "Polish=Obiad"], ["pl="]):
        assert contest("announce", "Lunch", "--in", *wrong).status == 2
    said = contest("announce", "Lunch", "--in", "Polish=Obiad = 13:00", "--in", "fa=می\u200cخوریم")
    assert "Announced to all, also in pl, fa." in said.out
    listing = contest("announce", "--list").out
    assert "Persian (fa)\n    می\u200cخوریم\n  in Polish (pl)\n    Obiad = 13:00" in listing
    keeper.post(keeper.board.ask("seat-01", "Czy wolno?", "", 1, "pl"))
    assert "question  in Polish (pl)" in contest("questions").out
    assert json.loads(contest("questions", "--json").out)["questions"][0]["language"] == "pl"
