"""Exchanges with the assistant, in a collection and in its report."""

import json
from pathlib import Path

from olympiad.marshal.assistant import exchange_files
from olympiad.marshal.assistant.model.requests import KeepExchanges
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
