"""A desk that takes each reply ends with the whole truth, whatever was lost or restarted."""

import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from olympiad.marshal.hall.model.state import State
from olympiad.marshal.messages.model.board import Board
from olympiad.marshal.web.desk import feed
from olympiad.marshal.web.desk.feed import Feed
from olympiad.marshal.web.desk.roster import Roster
from olympiad.marshal.web.model.phrasebook import Phrasebook
from olympiad.marshal.web.words import WORDS
from tests.marshal.web.test_desk import SPEC

KEYS = st.sampled_from("abc")
VALUES = st.recursive(
    st.none() | st.integers(0, 2) | st.lists(st.none() | st.integers(0, 1), max_size=1),
    lambda inner: st.dictionaries(KEYS, inner),
    max_leaves=6,
)
STATE = State(SPEC, ())


def patched(value, patch):
    """RFC 7386, as web/desk/copies.js has it."""
    if not isinstance(patch, dict):
        return patch
    before = value if isinstance(value, dict) else {}
    kept = {key: each for key, each in before.items() if key not in patch}
    return kept | {k: patched(before.get(k), it) for k, it in patch.items() if it is not None}


class Copy:
    version, value = "", None

    def take(self, changes):
        assert changes.since in ("", self.version)
        self.version, self.value = changes.version, self.value if changes.since else {}
        for patch in json.loads(json.dumps(changes.patches)):
            self.value = patched(self.value, patch)
        return self.value


@given(st.lists(st.tuples(st.dictionaries(KEYS, VALUES), st.booleans(), st.integers(0, 5))))
def test_a_feed_survives_lost_replies_long_silences_and_a_new_steward(steps):
    truth, copy = {}, Copy()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(feed, "FRESH_SECONDS", 0)
        patch.setattr(feed, "_MOST_PATCHES", 2)
        steward = Feed(lambda: truth)
        for truth, arrives, uptime in steps:
            steward = steward if uptime else Feed(steward._read)
            changes = steward.changes(copy.version)
            assert not arrives or copy.take(changes) == patched({}, truth)


def test_a_feed_is_read_once_for_all_desks_and_again_after_a_failure(monkeypatch):
    monkeypatch.setattr(feed, "FRESH_SECONDS", 3600)
    divisors = [2, 1, 0]
    steward = Feed(lambda: {"a": 6 / divisors.pop()})
    with pytest.raises(ZeroDivisionError):
        steward.changes("")
    assert [steward.changes("").patches for _ in range(3)] == [[{"a": 6}]] * 3


def conversation():
    """One answer is timed before its question, as when two machines' clocks disagree."""
    said = []
    for method, *given_ in [
        ("ask", "seat-01", "May I?", "", 20),
        ("announce", "Hello", None, "jun", 21),
        ("call", "seat-02", "water", 22),
        ("claim", "2-1", "ida", 23),
        ("answer", "1-1", "yes", "jun", 19),
        ("answer", "2-1", "done", "ida", 24),
    ]:
        said.append(getattr(Board(STATE, said), method)(*given_))
    return said


@given(st.lists(st.tuples(st.sets(st.integers(0, 5)), st.booleans())))
def test_the_board_is_right_whichever_messages_each_gate_has_heard(polls):
    said, copy = conversation(), Copy()
    for heard, arrives in polls:
        gate = Board(STATE, [said[each] for each in heard])
        changes = gate.changes(copy.version)
        if arrives:
            tickets = {name: patched({}, it.for_staff()) for name, it in gate.tickets.items()}
            assert copy.take(changes).get("tickets", {}) == tickets
            assert len(copy.value.get("announcements", ())) == len(gate.announcements.standing)


def test_another_gate_goes_on_from_the_first_ones_versions():
    said = conversation()
    board = Board(STATE, said[:-1]).changes("").version
    (patch,) = Board(STATE, said[::-1]).changes(board).patches
    assert (list(patch["tickets"]), patch["announcements"]) == (["2-1"], {})
    for nonsense in ("7", "2.x", "9" * 5000 + "."):
        assert Board(STATE, said).changes(nonsense).since == ""

    roster = Roster(STATE, STATE.recorded, Phrasebook(WORDS, {})).changes("").version
    assert not Roster(STATE, STATE.recorded, Phrasebook(WORDS, {})).changes(roster).patches
    other = replace(STATE, spec=replace(SPEC, details={"seat-01": "KAZ"}))
    assert Roster(other, STATE.recorded, Phrasebook(WORDS, {})).changes(roster).patches
