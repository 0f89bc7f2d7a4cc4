"""Points and ranks, the files of `results`, and hand-ins in a collection."""

import csv
import json
import re
from urllib.parse import unquote

import pytest
from openpyxl import load_workbook

from olympiad.marshal.model.standings import points
from olympiad.marshal.model.task_rules import TaskRules
from tests.grading.conftest import ANNA, BORIS
from tests.materials.conftest import read, write

SCALED = "run: a.ipynb\noutput: o\nbaseline: 0.5\ntarget: 0.9"


def ranking(graded, folder, *options):
    return json.loads(graded("results", folder, "--json", *options).out)["ranking"]


@pytest.mark.parametrize(
    ("settings", "raw", "expected"),
    [
        ({"baseline": 0.5, "target": 0.9}, 0.6, 25),
        ({"baseline": 0.5, "target": 0.9}, 0.1, 0),
        ({"baseline": 0.5, "target": 0.9}, 1, 100),
        ({"baseline": 3, "target": 0, "better": "lower"}, 1, 66.67),
        ({}, 0.12345678, 0.123457),
        ({"better": "lower"}, 2, -2),
    ],
)
def test_points(settings, raw, expected):
    assert points(TaskRules("day", "one", **settings), raw) == expected


def test_the_final_score_ranks_equals_share_a_rank_and_the_jury_can_overrule(graded, tmp_path):
    graded.push({"task.yaml": SCALED})
    graded.graded(0.9, 0.6)
    graded.graded(0.5, 0.7, seat=BORIS)

    def table():
        return [
            (r["rank"], r["name"], r["total"], r["notes"]) for r in ranking(graded, tmp_path / "r")
        ]

    assert table() == [(1, "Boris", 50, ""), (2, "Anna", 25, "")]
    assert "a number with a point" in graded("overrule", 1, "one", "0,7", "--reason", "x").err
    graded("overrule", 1, "one", "0.7", "--reason", "an appeal")
    assert table() == [(1, "Anna", 50, "one: overruled"), (1, "Boris", 50, "")]
    graded("overrule", 1, "one", "withdrawn", "--reason", "a mistake")
    assert table()[1] == (2, "Anna", 25, "")
    assert "an appeal" in (tmp_path / f"r/entrants/{ANNA}.html").read_text()


def test_no_score_is_below_the_worst_even_where_lower_is_better(graded, tmp_path):
    graded.push({"task.yaml": "run: a.ipynb\noutput: o\nbetter: lower"})
    graded.graded(7, seat=BORIS)
    assert [(r["rank"], r["seat"]) for r in ranking(graded, tmp_path / "r")] == [
        (1, BORIS),
        (2, ANNA),
    ]


def test_results_are_final_only_when_all_is_graded_and_each_figure_leads_to_its_files(
    graded, tmp_path
):
    graded.hand_in()
    (kept,) = graded.mounted(*graded.jobs, "keep").values()
    write(kept, {"executed.ipynb": "ran", "log.txt": "said", "output/out.csv": "1"})
    graded.runs()
    graded.scores(1)
    graded.end()
    done = graded("results", out := tmp_path / "results")
    assert (done.status, f"not all is graded for {BORIS}" in done.err) == (1, True)
    assert "not final" in (out / "index.html").read_text()

    graded("grade", "--no-wait")
    (out / "mine.txt").write_text("kept")
    assert graded("results", out).status == 0
    assert (out / "mine.txt").exists()
    assert read(out / f"entrants/{ANNA}/practice/one") == read(kept) | {"handed-in/a.ipynb": "mine"}
    page = (out / f"entrants/{ANNA}.html").read_text()
    links = [unquote(each) for each in re.findall(r'href="([^"#]+)', page)]
    assert len(links) == 5
    assert all((out / "entrants" / link).exists() for link in links)
    assert graded.attempts()["attempts"][0]["sha256"] in page
    assert "on w-1, in 3.0 s" in page

    with (out / "results.csv").open(encoding="utf-8-sig") as file:
        assert [*csv.reader(file)] == [
            ["rank", "seat", "name", "one raw", "one points", "total", "notes"],
            ["1", ANNA, "Anna", "1", "1.0", "1.0", ""],
            ["2", BORIS, "Boris", "", "0", "0", "one: nothing"],
        ]
    assert load_workbook(out / "results.xlsx")["Results"]["F2"].value == 1

    next(kept.parent.with_name("hand-ins").glob("*/a.ipynb")).write_text("damaged")
    assert "missing or damaged" in graded("results", out).err


def test_names_stay_text_and_anonymous_results_have_none(graded, tmp_path):
    graded.hall.contest.seat_people("=1+<b>", "Boris")
    spec = graded.hall.contest.state.spec
    graded.hall.contest.deploy()
    assert graded.hall.contest.state.spec.places != spec.places
    graded.settle()
    graded.home(ANNA).mkdir()
    graded.graded(1)
    graded("results", out := tmp_path / "r")
    assert "'=1+<b>" in (out / "results.csv").read_text()
    assert load_workbook(out / "results.xlsx")["Results"]["C2"].data_type == "s"
    assert "<b>" not in (out / "index.html").read_text()

    first, _ = ranking(graded, out, "--anonymous")
    texts = {p: p.read_bytes().decode(errors="replace") for p in out.rglob("*") if p.is_file()}
    assert not re.search(
        r"seat-0|Boris|=1\+", repr({p.relative_to(out): t for p, t in texts.items()})
    )
    assert f"{first['id']},{ANNA}" in (tmp_path / "r.key.csv").read_text()


def test_a_folder_that_holds_something_else_is_left_alone(graded, tmp_path):
    write(tmp_path, {"site/index.html": "mine"})
    assert graded("results", tmp_path / "site").status == 2
    assert read(tmp_path / "site") == {"index.html": "mine"}


def test_a_collection_has_every_hand_in_checked_against_its_receipt(graded, tmp_path):
    graded.graded(0.25, 0.75, files={"a.ipynb": "first"})
    graded.hand_in(files={"a.ipynb": "second"})
    graded.end()
    for name, options in {"all": [], "anonymous": ["--anonymous"]}.items():
        assert graded("collect", tmp_path / name, *options).status == 0
        (folder,) = (tmp_path / name).glob("*/hand-ins")
        assert read(folder) == {"one/1/a.ipynb": "first", "one/2/a.ipynb": "second"}
        assert graded.hall.contest.command("verify", tmp_path / name).status == 0
    assert graded.hall.contest.command("report", tmp_path / "all").status == 0
    page = (tmp_path / f"all-report/{ANNA}.html").read_text()
    assert "one, hand-in 2: received, with the hash" in page
    assert "one, hand-in 1, on w-1: ran" in page

    next((graded.hall.share / "marshal/grading").glob("hand-ins/*/a.ipynb")).write_text("changed")
    done = graded("collect", tmp_path / "again")
    assert (done.status, "does not have the hash of its receipt" in done.out) == (1, True)


def test_the_disqualified_have_no_rank_until_reinstated_and_details_are_beside_names(
    graded, tmp_path
):
    roster = "name,seat,code,Rank\nAnna,1,K1,major\nBoris,2,K2,\n"
    (graded.hall.folder / "roster.csv").write_text(roster)
    graded.push({"task.yaml": SCALED})
    graded.graded(0.9, 0.9)
    graded.graded(0.5, 0.7, seat=BORIS)

    def table():
        rows = ranking(graded, tmp_path / "r")
        return [(r["rank"], r["code"], r["rank (roster)"], r["total"], r["notes"]) for r in rows]

    graded("seat", "disqualify", 1, "--yes", "--reason", "a phone")
    assert table() == [(1, "K2", "", 50, ""), (None, "K1", "major", 100, "disqualified")]
    assert "Disqualified" in (tmp_path / f"r/entrants/{ANNA}.html").read_text()
    graded("seat", "reinstate", 1, "--no-wait", "--reason", "upheld")
    assert [row[:2] for row in table()] == [(1, "K1"), (2, "K2")]
