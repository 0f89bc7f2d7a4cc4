from dataclasses import fields
from pathlib import Path
from string import Formatter

import pytest

from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.clock.model.orders import Extend, read_order
from olympiad.marshal.errors import Refused
from olympiad.marshal.journal.model.journal import KINDS

MANUAL = (Path(__file__).parents[3] / "docs/evidence.md").read_text()
DERIVED = {("suspend", "clock"): "stop_clock", ("two browsers", "address"): "addresses"}


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_each_kind_is_in_the_manual_and_its_sentence_names_only_its_own_fields(kind):
    named = {name for _, name, *_ in Formatter().parse(kind.sentence) if name}
    assert {
        DERIVED.get((kind.kind, name), "seconds" if name == "span" else name) for name in named
    } <= {f.name for f in fields(kind)}
    assert f"`{kind.kind}`" in MANUAL


def test_an_order_is_stored_without_what_it_lacks_and_read_without_what_it_does_not_know():
    stored = (order := Extend(seconds=60, reason="late")).stored()
    assert stored == {"kind": "extend", "reason": "late", "seconds": 60}
    assert read_order(stored | {"id": "a", "at": 1, "from a later release": True}) == order


def test_an_order_of_a_later_release_is_refused_in_words():
    with pytest.raises(Refused, match="knows no order 'levitate'"):
        Clock(()).obey({"kind": "levitate", "at": 1})
