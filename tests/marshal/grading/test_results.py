"""The files of `results`, and hand-ins in a collection."""

import csv
import json
import re
import stat
from pathlib import Path
from urllib.parse import unquote

import pytest
from openpyxl import load_workbook

from tests.marshal.grading.conftest import ANNA, BORIS, SCALED
from tests.staff.push.conftest import read, write
from tests.staff.results.reading import pdf_text

POSTED = {"index.html", "results.csv", "results.pdf", "results.xlsx"}
OLD_RESULTS = {
    "index.html": f"""<meta http-equiv="Content-Security-Policy" content="default-src 'none'; \
style-src 'unsafe-inline'"><a href="entrants/{ANNA}.html">""",
    "results.csv": "",
    f"entrants/{ANNA}/practice/one/log.txt": "hidden rows",
}
"""An earlier release kept the logs beside the table."""


def ranking(graded, folder, *options):
    return json.loads(graded("results", folder, "--json", *options).out)["ranking"]


def texts(*folders):
    """The names and the contents of all their files, with the cells of the workbooks."""
    found = []
    for file in (each for folder in folders for each in folder.rglob("*") if each.is_file()):
        read = {
            ".xlsx": lambda it: [[*sheet.values] for sheet in load_workbook(it)],
            ".pdf": pdf_text,
        }
        found.append(
            f"{file.relative_to(folders[0].parent)} {read.get(file.suffix, Path.read_text)(file)}"
        )
    return "\n".join(found)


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
    behind = tmp_path / "results.jury/entrants"
    assert read(behind / f"{ANNA}/practice/one") == read(kept) | {"handed-in/a.ipynb": "mine"}
    page = (behind / f"{ANNA}.html").read_text()
    links = [unquote(each) for each in re.findall(r'href="([^"#]+)', page)]
    assert len(links) == 5
    assert all((behind / link).exists() for link in links)
    assert graded.attempts()["attempts"][0]["sha256"] in page
    assert "on w-1, in 3.0 s" in page

    with (out / "results.csv").open(encoding="utf-8-sig") as file:
        assert [*csv.reader(file)] == [
            ["rank", "seat", "name", "one raw", "one points", "total", "notes"],
            ["1", ANNA, "Anna", "1", "1.0", "1.0", ""],
            ["", BORIS, "Boris", "", "", "", "absent"],
        ]
    assert load_workbook(out / "results.xlsx")["Results"]["F2"].value == 1

    next(kept.parent.with_name("hand-ins").glob("*/a.ipynb")).write_text("damaged")
    assert "missing or damaged" in graded("results", out).err


def test_what_is_posted_has_only_the_table_and_the_rest_is_for_its_owner_alone(graded, tmp_path):
    graded.hand_in()
    (kept,) = graded.mounted(*graded.jobs, "keep").values()
    write(kept, {"log.txt": "hidden rows"})
    graded.runs(verdict="error", detail="hidden rows")
    graded("overrule", 1, "one", "1", "--reason", "Anna was ill")
    write(out := tmp_path / "out/r", OLD_RESULTS)
    graded("results", out)

    assert {each.name for each in out.iterdir()} == POSTED
    receipt = graded.attempts()["attempts"][0]["sha256"]
    private = "hidden rows", "was ill", "handed in", "entrants/", receipt
    assert [each for each in private if each in texts(out)] == []
    assert [each for each in private if each not in texts(jury := tmp_path / "out/r.jury")] == []
    assert stat.S_IMODE(jury.stat().st_mode) == 0o700


def test_names_stay_text(graded, tmp_path):
    graded.deploy("=1+<b>", "Boris")
    graded.graded(1)
    graded("results", out := tmp_path / "r")
    assert "'=1+<b>" in (out / "results.csv").read_text()
    assert load_workbook(out / "results.xlsx")["Results"]["C2"].data_type == "s"
    assert "<b>" not in (out / "index.html").read_text()


def test_anonymous_results_have_no_name_seat_time_hash_or_reason(graded, tmp_path):
    graded.hand_in()
    (kept,) = graded.mounted(*graded.jobs, "keep").values()
    cell = {"source": "mine", "metadata": {"execution": {"shell.execute_reply": "15:10:07"}}}
    write(kept, {"executed.ipynb": json.dumps({"cells": [cell]})})
    graded.runs()
    graded.scores(1)
    graded.push({"jury/score.py": "mended"}, reason="Anna found a fault")
    graded.scores(2)
    graded("count", 1, "one", 1, "--reason", "Anna asked")
    graded("overrule", 2, "one", "1", "--reason", "Boris was ill")
    graded("results", out := tmp_path / "out/r")  # The named ones are replaced.

    told = json.loads(graded("results", out, "--json", "--anonymous").out)
    every = texts(out, tmp_path / "out/r.jury") + json.dumps(told)
    every = re.sub(r"As of .*", "", every)
    assert "executed.ipynb" in every
    assert re.findall(r"seat-0|Anna|Boris|\d\d:\d\d:\d\d|[0-9a-f]{64}|w-1", every) == []
    assert f"{told['ranking'][0]['id']},{ANNA},Anna" in (tmp_path / "out/r.key.csv").read_text()


@pytest.mark.parametrize("theirs", ["site/index.html", "site.jury/index.html", "site.key.csv"])
def test_a_file_that_is_not_from_earlier_results_is_left_alone(graded, tmp_path, theirs):
    write(out := tmp_path / "out", {theirs: "mine"})
    assert graded("results", out / "site", "--anonymous").status == 2
    assert read(out) == {theirs: "mine"}


def test_nothing_is_written_into_a_collection(graded, tmp_path):
    graded.end()
    graded("collect", named := tmp_path / "out/named")
    graded("collect", blind := tmp_path / "out/d1", "--anonymous")
    before, command = read(tmp_path / "out"), graded.hall.contest.command
    for done in (
        graded("results", blind, "--anonymous"),
        graded("results", blind / "table"),
        graded("collect", blind / "again"),
        command("report", named, "-o", blind),
        command("hand-back", named, "-o", blind / "zips"),
    ):
        assert (done.status, "d1 is a collection" in done.err) == (2, True)
    assert read(tmp_path / "out") == before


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
    assert stat.S_IMODE((tmp_path / "all-report").stat().st_mode) == 0o700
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
    graded.hall.contest.edit(**{"seats.rosterColumns": {"details": ["code", "rank"]}})
    graded.push({"task.yaml": SCALED})
    graded.graded(0.9, 1)
    graded.graded(0.5, 0.5, seat=BORIS)

    def table():
        rows = ranking(graded, tmp_path / "r")
        return [(r["rank"], r["code"], r["rank (roster)"], r["total"], r["notes"]) for r in rows]

    graded("seat", "disqualify", 1, "--yes", "--reason", "a phone")
    assert table() == [(1, "K2", "", 50, ""), (None, "K1", "major", 100, "disqualified")]
    assert "Disqualified" in (tmp_path / f"r.jury/entrants/{ANNA}.html").read_text()
    graded("seat", "reinstate", 1, "--no-wait", "--reason", "upheld")
    assert [row[:2] for row in table()] == [(1, "K1"), (2, "K2")]
