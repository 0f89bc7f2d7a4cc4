"""Which language the gate speaks to whom, and the languages that it takes from the cluster."""

from dataclasses import replace

import pytest

from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS
from olympiad.marshal.hall.model.state import LABEL
from olympiad.marshal.web.model.phrasebook import LABEL_VALUE, to_data
from olympiad.marshal.web.words import WORDS
from tests.marshal.web.test_gate import HALL_SPEC, a_gate_that_knows_the_hall, http, laptop  # noqa: F401
from tests.waiting import eventually

RUSSIAN = {"Accept-Language": "ru-RU,ru;q=0.9"}


def add_language(api, gate, code, texts):
    before = gate.view.languages.book
    metadata = {"name": f"language-{code.lower()}", "labels": {LABEL: LABEL_VALUE}}
    api.put(CONFIG_MAPS, {"metadata": metadata, "data": to_data(code, texts)})
    eventually(lambda: gate.view.languages.book is not before, 10, 0.01)


@pytest.fixture
def gate(fake_api):
    fake_api.deploy(replace(HALL_SPEC, spoken={"anna": "pt-BR"}))
    with a_gate_that_knows_the_hall() as gate:
        yield gate


def test_a_choice_comes_before_the_roster_and_the_roster_before_the_browser(fake_api, gate, laptop):
    def told(query="", **how):
        said = laptop.get(f"/_olympiad/now{query}", **how).json()
        return said["language"], said["reads"]

    assert told(headers=RUSSIAN) == ("ru", ["pt-BR"])
    assert told(seat="seat-02", headers={"Accept-Language": "pl,ru"}) == ("ru", ["pl", "ru"])
    add_language(fake_api, gate, "pt", {"language": "Português"})
    assert told(headers=RUSSIAN) == ("pt", ["pt-BR"])
    assert told("?language=en", headers=RUSSIAN) == ("en", ["pt-BR", "en"])
    assert told("?language=%3Cb%3E") == ("pt", ["pt-BR"])


def test_a_login_page_neither_reveals_a_persons_language_nor_overrules_it(fake_api, gate, laptop):
    add_language(fake_api, gate, "pt", {"language": "Português"})
    page = laptop.get("/_olympiad/wait", headers=RUSSIAN, issue=None)
    assert '<html lang="ru"' in page.text
    assert 'name="language" value=""' in page.text
    assert "language" not in page.cookies
    assert "language" not in laptop.enters(headers=RUSSIAN).cookies
    assert '<html lang="pt"' in laptop.get("/_olympiad/wait", headers=RUSSIAN).text


def test_an_open_page_is_sent_its_texts_again_only_when_they_change(fake_api, gate, laptop):
    add_language(fake_api, gate, "pt", {"seat": "Lugar"})
    first = laptop.get("/_olympiad/now").json()
    assert first["words"] == WORDS["en"] | {"seat": "Lugar"}
    again = f"/_olympiad/now?words={first['edition']}"
    add_language(fake_api, gate, "pl", {"seat": "Miejsce"})
    assert "words" not in laptop.get(again).json()
    add_language(fake_api, gate, "pt", {"seat": "Assento"})
    assert laptop.get(again).json()["words"]["seat"] == "Assento"
    assert laptop.types("Assento 1", "wrong").status_code == 403
    fake_api.remove(CONFIG_MAPS, "language-pt")
    eventually(lambda: laptop.get(again).json()["language"] == "en", 10, 0.01)


def test_texts_that_were_written_for_another_release_are_skipped(fake_api, gate, laptop):
    add_language(fake_api, gate, "pt", {"your address": "{address.__class__}", "gone": "Foi"})
    assert laptop.get("/_olympiad/now").json()["words"] == WORDS["en"]
