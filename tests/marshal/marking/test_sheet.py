"""`olympiad marks FILE`."""

import io

import pytest

from olympiad.cli.afterwards import marks
from olympiad.config.plan.credentials import Keyring
from olympiad.staff.collect.anonymous import anonymous_id
from tests.events import SECRET
from tests.marshal.grading.conftest import ANNA, BORIS


@pytest.fixture
def sheet(marking, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())
    marking.write(ANNA)

    def give(text, *options):
        (file := marking.hall.folder / "essays.csv").write_text(text)
        return marking("marks", file, *options)

    return give


def test_a_sheet_shows_what_would_change_and_changes_it_once(marking, sheet):
    text = "Marks of day 1\n\nSeat;Essay;Style\n1;7,5;3\n2;4;1\n"
    done = sheet(text)
    assert done.out.splitlines() == [
        f"{ANNA} (Anna), practice/essay: 7.5 (new)",
        f"{BORIS} (Boris), practice/essay: 4 (new; they have no hand-in)",
        "2 new, 0 changed, 0 as they were.",
    ]
    assert "Style" in done.err
    assert sheet(text, "--dry-run", "--yes").status == 0
    assert not marking.steward.journal("mark")

    assert "Gave 2 marks" in sheet(text, "--yes", "--by", "Ida").out
    assert sheet(text, "--yes").out == "0 new, 0 changed, 2 as they were.\n"
    done = sheet("seat,essay\n1,8\n2,\n", "--yes")
    assert "8 (was 7.5, by Ida (entered by " in done.out
    assert "--reason" in done.err
    assert sheet("seat,essay\n1,8\n2,\n", "--yes", "--reason", "added wrongly").status == 0
    assert [row[1:3] for row in marking.table()] == [("Anna", 8), ("Boris", 4)]
    assert [each["sheet"] for each in marking.steward.journal("mark")] == ["essays.csv"] * 3


def test_one_bad_cell_or_one_mark_given_meanwhile_stops_the_whole_sheet(
    marking, sheet, monkeypatch
):
    assert "row 3, practice/essay: 85 is not a mark from 0 to 10" in (
        sheet("seat,essay\n2,5\n1,85\n", "--yes").err
    )
    assert "row 2: no entrant has the seat" in sheet("seat,essay\n9,5\n1,8\n", "--yes").err
    jun = marking.jun
    monkeypatch.setattr(marks, "confirm", lambda _: jun.give(jun.script_of(ANNA), "2"))
    assert "changed meanwhile" in sheet("seat,essay\n2,5\n1,8\n").err
    assert [each["by"] for each in marking.steward.journal("mark")] == ["jun"]


def test_a_sheet_may_have_anonymous_ids_and_a_column_for_each_part(marking, sheet):
    parts = "marking: hand\nsubmit: [essay.md]\nparts: {a: 4, b: 6}"
    marking.push({"task.yaml": parts}, task="essay", reason="parts")
    assert "give the columns essay/a, essay/b" in sheet("seat,essay\n1,8\n", "--yes").err
    id = anonymous_id(Keyring(SECRET), "practice", marking.home(ANNA).name)
    done = sheet(f"id,essay/a,essay/b,essay\n{id},3,5,8\n", "--anonymous", "--yes")
    assert done.out.startswith(f"{id}, practice/essay/a: 3 (new)")
    assert marking.table()[0][1:3] == ("Anna", 8)
    twice = sheet(f"id,essay/a\n{id},1\n{id},2\n", "--anonymous").err
    assert f"row 3: {id} is also in row 2" in twice
    assert "no entrant has the seat" in sheet("seat,essay/a\n2,1\n", "--anonymous", "--yes").err
