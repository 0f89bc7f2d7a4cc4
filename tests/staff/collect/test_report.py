import json
import re
import shutil
from pathlib import Path

from olympiad.marshal.storage import share
from tests.staff.collect.hall import FIRST_RELEASE


def words(page):
    return " ".join(re.sub(r"<[^>]*>", " ", Path(page).read_text()).split())


def test_the_first_releases_collection_of_a_second_round_is_reported_aright(tmp_path, olympiad):
    told = json.loads(olympiad("report", FIRST_RELEASE / "day-2", "-o", tmp_path, "--json").out)
    figures = ("secondsLost", "secondsHad", "secondsExtra", "restarts")
    assert [list(told[each].values()) for each in figures] == [
        [30, 20, 0],
        [570, 580, 620],
        [0, 0, 20],
        [1, 1, 0],
    ]
    hall = words(tmp_path / "index.html")
    for expected in (
        "seat-01 Time lost 0:00:30 Time had 0:09:30 Extra time 0:00:00 Deadline 07:00:00",
        "Required solution.py: required, but missing Lacking weights: too large",
        "Note solution.py: version 3fa9c1d2 was restored after the deadline",
        "ada : caf\\xe9",
    ):
        assert expected in hall
    assert "day-1" not in hall


def test_an_older_report_is_replaced_and_no_other_file(tmp_path, olympiad):
    shutil.copy(FIRST_RELEASE / "seat-02.html", tmp_path / "seat-09.html")
    (tmp_path / "index.html").touch()  # As a report that failed left it.
    (tmp_path / "rules.html").write_text("ours")
    assert olympiad("report", FIRST_RELEASE / "day-2", "-o", tmp_path).status == 0
    names = {"index", "rules", "seat-01", "seat-02", "seat-03"}
    assert {path.stem for path in tmp_path.iterdir()} == names
    (tmp_path / "index.html").write_text("our site")
    assert olympiad("report", FIRST_RELEASE / "day-2", "-o", tmp_path).status == 2
    assert {path.stem for path in tmp_path.iterdir()} == names
    assert (tmp_path / "index.html").read_text() == "our site"


def test_anyones_text_stays_text_and_a_flood_is_one_line(hall, olympiad):
    hall.start()
    hall.write(1, {"<img src=x>.py": "x"})
    hall.note("seat restart", 10, 1, by="\udcff", reason="<script>{0}\ud800")
    hall.note("some later kind", 11, 1)
    hall.note("seal", 12, round="one", version=2, reason="Boris's appeal")
    for number in range(3):
        tries = {"count": 1000, "since": hall.began + 20, "addresses": ["10.0.0.1", "10.0.0.2"]}
        hall.note("wrong password", 30 + number, 1, address="10.0.0.1", **tries)
    hall.freeze()
    olympiad("collect", "day")
    assert olympiad("report", "day").status == 0
    page = Path("day-report/seat-01.html").read_text()
    assert not re.search("<script|<img|Boris", page)
    assert "Boris" in words("day-report/index.html")
    assert page.count("Wrong password") == page.count("10.0.0.1, 10.0.0.2 (3000 times") == 1


def test_a_report_says_so_if_damage_took_its_rounds_start(hall, olympiad, monkeypatch):
    monkeypatch.setattr("olympiad.marshal.journal.routes._PATIENCE_SECONDS", 0)
    hall.start()
    hall.freeze()
    share.JOURNAL.write_bytes(share.JOURNAL.read_bytes()[:-9] + b"\0")
    olympiad("collect", "day")
    assert "lacks the start of one, so no time is counted" in olympiad("report", "day").out
