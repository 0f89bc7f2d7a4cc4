"""The languages' files, against each other and against the pages that use them."""

import json
import re
from importlib.resources import files

import pytest

from olympiad.marshal.messages.model.board import CALLS
from olympiad.marshal.messages.model.tickets import STOCK_ANSWERS
from olympiad.marshal.web.words import WORDS

GATE = files("olympiad.marshal.web")


def blanks(words):
    return {name: sorted(re.findall(r"{\w+}", text)) for name, text in words.items()}


@pytest.mark.parametrize("language", WORDS)
def test_a_language_has_every_word_with_the_same_blanks(language):
    own = json.loads((GATE / f"languages/{language}.json").read_bytes())
    assert blanks(own) == blanks(WORDS["en"])


def test_every_word_that_a_page_names_exists():
    text = "".join(each.read_text() for each in GATE.rglob("*") if each.suffix in (".html", ".js"))
    named = set(re.findall(r"""(?:word\(|section\(|words\[)["']([\w -]+)["'][,)\]]""", text))
    named |= {*(f"call {why}" for why in CALLS), *(f"stock {name}" for name in STOCK_ANSWERS)}
    assert len(named) > 60
    assert named <= WORDS["en"].keys()
    assert {name: WORDS["en"][f"stock {name}"] for name in STOCK_ANSWERS} == STOCK_ANSWERS


def test_every_refusal_that_names_a_text_has_one():
    source = "".join(each.read_text() for each in GATE.parent.rglob("*.py"))
    named = set(re.findall(r'''(?:Declined|Outdated|_outdated)\(\s*"([^"]+)"''', source))
    assert len(named) > 40
    assert named <= WORDS["en"].keys()
