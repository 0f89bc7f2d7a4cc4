import errno
import io
import json
import time
from types import SimpleNamespace
from unittest import mock

import pytest

from olympiad.marshal.clock.model.clock import Clock, start_order
from olympiad.marshal.hall import record
from olympiad.marshal.hall.floor import Floor
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place, Round
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS
from olympiad.marshal.hall.model.state import LABEL
from olympiad.marshal.journal.model import journal
from olympiad.marshal.journal.model.requests import ReadJournal
from olympiad.marshal.journal.routes import read_journal
from olympiad.marshal.journal.scribe import Scribe
from olympiad.marshal.storage import share

HALL_SPEC = HallSpec("", "", 443, {"s": Place("h", True, 1)}, (), Keeping(1, 1, 1))
START = time.time() - 600
ORDERS = [
    start_order(Round("day", 3600), START, lead=0) | {"id": "start"},
    {"id": "more", "kind": "extend", "at": START + 10, "seconds": 5},
]


@pytest.fixture
def path(fake_api, tmp_path, monkeypatch):
    monkeypatch.setattr(share, "JOURNAL", tmp_path / "journal.jsonl")
    fake_api.deploy(HALL_SPEC, ORDERS)
    Scribe().write(record.fetch()[0])
    return share.JOURNAL


def arrive(fake_api, kind, at):
    entry = {"id": kind, "kind": kind, "at": at, "seat": "s", "home": "h"}
    metadata = {"name": f"entry-{kind}", "labels": {LABEL: "entry"}}
    fake_api.put(CONFIG_MAPS, {"metadata": metadata, "data": {"entry": json.dumps(entry)}})


def test_a_steward_starts_on_a_damaged_order_and_takes_it_again_from_the_record(path):
    first, start, *rest = path.read_bytes().splitlines(keepends=True)
    path.write_bytes(damaged := b"".join([first, start[:30], b"\xff\0\0\n", *rest, b'{"id']))
    scribe = Scribe()
    assert scribe.past_orders() == []  # No clock could be made of an extension with no start.
    scribe.write(record.fetch()[0])
    assert (
        Clock.of((), Scribe().past_orders()).started_rounds == Clock.of((), ORDERS).started_rounds
    )

    read_journal(ReadJournal(), sent := io.BytesIO())
    assert sent.getvalue() == path.read_bytes()
    assert sent.getvalue().startswith(damaged)


def test_extra_time_is_proposed_and_no_longer_owed_from_the_moment_it_is_given(path, fake_api):
    scribe = Scribe()
    arrive(fake_api, "down", START + 100)
    arrive(fake_api, "up", START + 170)
    floor = Floor(SimpleNamespace(), scribe.journal)
    scribe.write(record.fetch()[0])
    assert journal.read(path.read_bytes())[-1]["seconds"] == 120
    assert floor.owed(record.fetch()[0], "day") == {"s": 120}
    fake_api.deploy(
        HALL_SPEC, [*ORDERS, {"id": "x", "kind": "extend", "at": time.time(), "seconds": 70}]
    )
    assert floor.owed(record.fetch()[0], "day") == {}


def test_a_steward_starts_on_a_full_share_and_no_entry_is_lost(path, fake_api):
    arrive(fake_api, "down", START + 100)
    with mock.patch("os.fsync", side_effect=OSError(errno.ENOSPC, "No space left on device")):
        scribe = Scribe()
    path.write_bytes(path.read_bytes()[:-20])  # Only some of it reached the server.
    assert len(fake_api.entries) == 1
    scribe.write(record.fetch()[0])
    assert (journal.read(path.read_bytes())[-1]["id"], fake_api.entries) == ("down", [])
