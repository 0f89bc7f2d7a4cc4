"""Exchanges with the assistant, in a collection and in its report."""

import json
from pathlib import Path

from olympiad.errors import OlympiadError
from olympiad.marshal.assistant import exchange_files
from olympiad.marshal.assistant.model.requests import KeepExchanges
from olympiad.staff.collect import collect
from olympiad.staff.collect.verify import verify
from tests.marshal.assistant.test_account import made


def test_a_rounds_exchanges_are_collected_under_its_checksums_and_stay_text(hall, olympiad):
    hall.start()
    at, home = hall.began + 5, hall.home(1).name
    own = made(at, "Почему <img src=x>?", home, "one", reply="<script>\ud800")
    others = made(at + 1, "later", home, "two"), made(at + 2, "theirs", hall.home(2).name, "one")
    exchange_files.keep(KeepExchanges(exchanges=[own, own, *others]))
    hall.freeze()
    olympiad("collect", "day")
    (line,) = (file := Path("day/seat-01/assistant.jsonl")).read_text().splitlines()
    assert ("Почему" in line, json.loads(line)["reply"]) == (True, own.reply)
    assert not Path("day/seat-03/assistant.jsonl").exists()

    assert olympiad("report", "day").status == 0
    page = Path("day-report/seat-01.html").read_text()
    assert ("Почему &lt;img src=x&gt;?" in page, "&lt;script&gt;" in page) == (True, True)
    assert "theirs" not in page
    file.write_text(line.replace("Почему", "Зачем"))
    told = olympiad("verify", "day")
    assert "seat-01/assistant.jsonl: has changed" in told.out + told.err

    olympiad("collect", "blind", "--anonymous")
    texts = [each.read_text() for each in Path("blind").glob("*/assistant.jsonl")]
    assert len(texts) == 2
    assert not [word for word in ("seat-0", f"{at:.0f}"[:8]) if word in "".join(texts)]


def test_a_collection_that_failed_after_the_exchanges_fetches_no_work_again(
    hall, olympiad, monkeypatch
):
    def fail(*_):
        raise OlympiadError("the steward is not running")

    hall.start()
    exchange_files.keep(KeepExchanges(exchanges=[made(1, "first", hall.home(1).name, "one")]))
    hall.freeze()
    with monkeypatch.context() as patch:
        patch.setattr(collect, "_deadlines", fail)
        assert olympiad("collect", "day").status == 1
    exchange_files.keep(KeepExchanges(exchanges=[made(2, "late", hall.home(1).name, "one")]))
    hall.exported.clear()
    assert olympiad("collect", "day").status == 0
    assert (hall.exported, verify(Path("day")).faults) == ([], [])
    assert len(Path("day/seat-01/assistant.jsonl").read_text().splitlines()) == 2


def test_with_no_rounds_a_collection_has_the_exchanges_since_the_last_reset(hall, olympiad):
    home = hall.home(1).name
    both = [made(1, "before", home, "_open"), made(2, "since", home, "_open-1")]
    exchange_files.keep(KeepExchanges(exchanges=both))
    hall.note("reset", 0)
    assert olympiad("collect", "day").status == 0
    line = json.loads(Path("day/seat-01/assistant.jsonl").read_text())
    assert line["messages"][0]["content"] == "since"
