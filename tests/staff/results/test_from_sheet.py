"""`results --scores`, on a laptop that has no hall."""

import random
import re

import pytest

from olympiad.errors import BadInput
from olympiad.views import results_pdf
from tests.staff.push.conftest import read, write
from tests.staff.results import reading
from tests.staff.results.conftest import stack

TASKS = {
    "tasks/day-1/spirals/task.yaml": "{baseline: 60, target: 85.5, relative: true}",
    "tasks/day-1/maze/task.yaml": "parts: {easy: 40, hard: 60}",
}
HEADINGS = "seat,spirals,maze/easy,maze/hard"


@pytest.fixture
def rank(laptop):
    def rank(sheet, files=None, *options):
        files = TASKS | {"s.csv": sheet} | (files or {})
        return laptop(files, "--scores", laptop.folder / "s.csv", *options)

    return rank


def table(done, *keys):
    return [tuple(row[key] for key in keys) for row in done.told["ranking"]]


def test_a_sheet_and_the_tasks_scales_are_all_that_it_needs(rank, laptop):
    done = rank(f"{HEADINGS}\n1,85,1,0.5\n2,90,,\n3,,,\n")
    assert (done.status, done.err, done.told["final"]) == (0, "", True)
    assert table(done, "rank", "seat", "total", "medal", "division") == [
        (1, "seat-01", 153.33, None, None),
        (2, "seat-02", 100, None, None),
        (3, "seat-03", 0, None, None),
    ]
    assert {*read(laptop.folder)} == {*TASKS, "s.csv"}


def test_the_roster_says_who_there_is_and_where_they_compete(rank):
    roster = (
        "name,code,year,group\nAnna,K1,9,\nBoris,K2,10,\nGuest,K3,9,guests\nDora,K4,9,\nJ,K5,,jury"
    )
    rules = {"medals": {"gold": 1}, "divisions": "year", "unofficial": "guests"}
    files = stack(seats={"roster": "r.csv"}, results=rules) | {"r.csv": roster}
    done = rank("code,spirals,maze\nk3,100,\nK1,85.5,10\nK2,60,\n", files)
    assert table(done, "division", "rank", "name", "total", "medal") == [
        ("9", 1, "Anna", 110, "gold"),
        ("9", None, "Guest", 100, None),
        ("9", None, "Dora", 0, None),
        ("10", 1, "Boris", 0, "gold"),
    ]
    assert "no row for seat-04 Dora" in done.err
    assert "no entrant has the code 'K5'" in rank("code,spirals,maze\nK5,1,1\n", files).err


@pytest.mark.parametrize(("heading", "seat"), [("seat", "seat-02"), ("code", "")])
def test_with_only_a_count_of_seats_the_entrants_are_those_of_the_sheet(rank, heading, seat):
    done = rank(f"{heading},name,spirals,maze\n2,Anna,90,\n", stack(seats={"count": 3}))
    assert (table(done, "rank", "seat", "name"), done.err) == ([(1, seat, "Anna")], "")


def test_the_csv_adds_up_as_the_page_prints_it(rank, laptop):
    rank(f"{HEADINGS},maze\n1,60,0.0000005,0.5,\n2,,,,10\n", stack(results={"decimals": 5}))
    headings = "maze/easy points", "maze/hard points", "maze points", "total"
    assert [[row[each] for each in headings] for row in reading.csv_rows(laptop.out)] == [
        ["0.00002", "30.00000", "30.00002", "30.00002"],
        ["", "", "10.00000", "10.00000"],
    ]


@pytest.mark.parametrize(
    ("sheet", "files", "said"),
    [
        ("seat,spirals,maze/easy,mh\n1,1,1,1", {}, "no column for day-1/maze/hard"),
        (f"{HEADINGS}\n3,1,1,1", stack(seats={"count": 2}), "no entrant has the seat 'seat-03'"),
        (f"{HEADINGS},status\n1,0,0,0,Absent", {}, "row 2: is absent, but has scores"),
        (f"{HEADINGS},group\n1,99,1,1,Jury", {}, "row 2: the group 'Jury' does not compete"),
        ("seat,spirals,maze\n1,70,850", {}, "row 2, maze: it has parts, so give its points"),
        (f"{HEADINGS}\n1,1,1,1", stack(result={}), "unknown key; did you mean 'results'?"),
        (f"{HEADINGS}\n1,1,1,1", stack(results={"tieBreak": "maze"}), "maze is no round"),
        (f"{HEADINGS}\n1,1,1,1", stack(results={"divisions": "year"}), "no column headed 'year'"),
        (f"{HEADINGS}\n1,1,1,1", stack(results={"columns": "nmae"}), "there is no column 'nmae'"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(rank, laptop, sheet, files, said):
    done = rank(sheet, files)
    assert (done.status, said in done.err, laptop.out.exists()) == (2, True, False)


@pytest.mark.parametrize("words", ["{}", "out --scores {}", "out --from {}"])
def test_a_path_that_cannot_be_looked_at_is_named(olympiad, laptop, monkeypatch, words):
    write(laptop.folder, TASKS)
    monkeypatch.chdir(laptop.folder)
    done = olympiad("results", *words.format("x" * 300).split())
    assert (done.status, "name too long" in done.err) == (2, True)


def test_what_may_be_a_mistake_is_warned_of(rank):
    later = {"tasks/day-2/essay/task.yaml": "marking: hand"}
    sheet = f"{HEADINGS},bonus,status,group,notes\n1,0.9,85,1,5,DQ,guest,unofficial\n"
    done = rank(sheet, later | stack(results={"unofficial": "guests"}))
    for said in (
        "names guests, but that is no entrant's group",
        "calls seat-01 unofficial, but they are ranked",
        "do not count: bonus",
        "'DQ' in row 2",
        "day-1/maze/easy, which runs from 0 to 1: 85 in row 2",
        "Nobody gets a point on the scale of day-1/spirals",
        "no column of day-2",
    ):
        assert said in done.err


def test_its_own_csv_can_be_ranked_again_but_is_never_replaced(rank, laptop):
    first = rank(f"{HEADINGS},status\n1,85,1,0.5,\n2,99,,,Disqualified\n3,,,,absent\n4,,,,\n")
    assert table(first, "rank", "total") == [(1, 168.04), (2, 0), (None, 0), (None, 100)]
    again = rank((laptop.out / "results.csv").read_text())
    assert (again.told["ranking"], again.err) == (first.told["ranking"], "")
    assert "would replace" in laptop({}, "--scores", laptop.out / "results.csv").err


@pytest.mark.parametrize(
    "theirs",
    [
        {"posted/results.csv": "rank,name,total"},
        {"posted/results.csv": "copied here", "posted/index.html": "<!doctype html>Our site"},
        {"posted.jury/hand-ins.xlsx": "the jury's own", "posted.jury/entrants/7.md": "notes"},
    ],
)
def test_files_that_only_have_the_names_of_results_are_left_alone(rank, tmp_path, theirs):
    write(tmp_path, theirs)
    assert "is not from earlier results" in rank(f"{HEADINGS}\n1,1,1,1\n").err
    assert {name: (tmp_path / name).read_text() for name in theirs} == theirs


def test_what_was_added_to_the_posted_folder_stays(rank, laptop):
    rank(sheet := f"{HEADINGS}\n1,1,1,1\n")
    write(laptop.out, {"entrants/photos/2027/day-1/anna.jpg": "a smile"})
    assert rank(sheet).status == 0
    assert read(laptop.out / "entrants") == {"photos/2027/day-1/anna.jpg": "a smile"}
    assert "would replace" in laptop({}, "--scores", f"{laptop.out}.jury/hand-ins.xlsx").err


def test_a_name_is_spelt_alike_in_every_file(rank, laptop):
    name, event = "علی\N{ZERO WIDTH NON-JOINER}رضا", "Stage\N{NO-BREAK SPACE}2"
    rank(f"{HEADINGS},name\n1,1,1,1,{name}\n", stack(event={"name": event}))
    rows = *reading.csv_rows(laptop.out), *reading.xlsx_rows(laptop.out / "results.xlsx")
    assert [row["name"] for row in rows] == [name, name]
    assert reading.of_the_page(laptop.out)[0][1] == name
    assert event in (laptop.out / "index.html").read_text()


def test_only_the_chosen_columns_are_posted(rank, laptop):
    sheet = f"{HEADINGS},name,country,phone\n1,70.125,0.375,,Anna,Peru,+51 1\n2,,,,Boris,Chad,x\n"
    assert rank(sheet, stack(results={"columns": ["Country"]})).told["ranking"][0]["name"] == "Anna"
    assert [*reading.csv_rows(laptop.out)[0]] == [
        *("rank", "country", "maze points", "spirals points", "total")
    ]
    page = (laptop.out / "index.html").read_text()
    sheets = reading.xlsx_rows(laptop.out / "results.xlsx")
    for text in (page, reading.pdf_text(laptop.out / "results.pdf"), str(sheets)):
        assert "Peru" in text
        assert re.findall(r"Anna|seat-0|\+51|70\.125|0\.375|15 \+|nothing", text) == []
    assert "Anna" in (laptop.out.with_suffix(".jury") / "index.html").read_text()


def test_anonymous_ids_stay_the_same_with_no_secret_at_hand(rank, laptop):
    first, second = (rank(f"{HEADINGS},name\n1,1,1,1,Anna\n", {}, "--anonymous") for _ in "12")
    assert table(first, "id") == table(second, "id")
    assert "Anna" not in first.out + (laptop.out / "index.html").read_text()


def test_a_letter_that_no_font_has_costs_only_the_pdf(rank, laptop, monkeypatch):
    def fonts_for(_):
        raise BadInput("no font has U+E000")

    rank(sheet := f"{HEADINGS}\n1,1,1,1\n")
    monkeypatch.setattr(results_pdf, "fonts_for", fonts_for)
    assert "no results.pdf, since no font has U+E000" in rank(sheet).err
    assert sorted(each.suffix for each in laptop.out.iterdir()) == [".csv", ".html", ".xlsx"]


@pytest.mark.parametrize("decimals", [0, 2, 8])
def test_json_the_page_the_pdf_the_csv_and_the_xlsx_agree(rank, laptop, decimals):
    luck = random.Random(decimals)

    def cell(most):
        return luck.choice(["", 0, most, luck.uniform(0, most)])

    rows = (
        f"{n},{cell(95)},{cell(1)},{cell(1)},<P{n}> & #x,{luck.choice('AB')},{'guests' * (n < 3)}\n"
        for n in range(1, 41)
    )
    medals = {"gold": "1/12", "silver": "1/4", "honourable mention": "1/2"}
    rules = {"decimals": decimals, "medals": medals, "divisions": "year", "unofficial": "guests"}
    told = rank(f"{HEADINGS},name,year,group\n{''.join(rows)}", stack(results=rules)).told
    reading.assert_all_files_show(reading.of_rows(told["ranking"], ["maze", "spirals"]), laptop.out)

    page = (laptop.out / "index.html").read_text()
    assert told["rules"] in page
    for task, bars in zip(("maze", "spirals"), re.findall(r'100: ([\d, ]+)"', page), strict=True):
        scored = (r for r in told["ranking"] if r["rank"] and r[f"{task} raw"] is not None)
        tenths = [min(9, int(row[f"{task} points"] // 10)) for row in scored]
        assert bars == ", ".join(str(tenths.count(step)) for step in range(10))
