"""`results --from` and `--seal`, and that every reader gets the same table."""

import shutil
import time
from pathlib import Path

from olympiad.marshal.clock.model.started_round import LEAD_SECONDS
from olympiad.marshal.grading.jury.reports import ALL_ROUNDS
from olympiad.marshal.storage import share
from tests.marshal.grading.conftest import ANNA, BORIS, SCALED, TASK
from tests.marshal.grading.test_results import OLD_RESULTS
from tests.staff.push.conftest import read, write
from tests.staff.results import reading
from tests.staff.results.conftest import stack

FIRST_RELEASE = Path(__file__).parents[1] / "collect/first_release/day-2"
OLD_TASK = {"tasks/practice/one/task.yaml": SCALED}


def table(done):
    return [(r["rank"], r["name"], r["total"], r["medal"]) for r in done.told["ranking"]]


def test_two_days_are_sealed_corrected_and_worked_out_again_with_no_hall(graded, laptop, tmp_path):
    graded.deploy(results={"decimals": 3, "medals": {"gold": 1}})
    for round, scores in {"practice": (0.25, 0.75), "day": (0.5, 1 / 3)}.items():
        graded.push(TASK | {"task.yaml": SCALED}, round=round)
        if round == "day":
            graded.start(round)
        graded.graded(scores[0], files={"a.ipynb": round})
        graded.graded(scores[1], seat=BORIS)
        assert "still running" in graded("results", tmp_path / "no", "--seal").err
        graded.give("end", at=time.time() - LEAD_SECONDS)
        graded("collect", tmp_path / round)
    posted = graded.hall.folder / "table"
    assert graded.results("--seal")["version"] == 1

    graded("overrule", 1, "day/one", 0.9, "--reason", "appeal upheld")
    assert "differs from its sealed version 1" in graded.results()["cautions"][0]
    assert "give --reason" in graded("results", posted, "--seal").err
    said = graded("results", posted, "--seal", "--reason", "Anna's appeal").out
    assert f"{ANNA} Anna: rank 2 to 1, medal none to gold" in said
    told = graded.results()
    expected = [(1, "Anna", 115, "gold", [25, 90]), (2, "Boris", 108.333, None, [75, 33.333])]
    assert reading.of_rows(told["ranking"], ["practice/one", "day/one"]) == expected
    reading.assert_all_files_show(expected, posted)
    desk = graded.grading.standings(ALL_ROUNDS)["rows"]
    assert [(r["rank"], r["total"], r["medal"], [c.points for c in r["marks"]]) for r in desk] == [
        (rank, *rest) for rank, _, *rest in expected
    ]

    page = (posted / "index.html").read_text()
    assert (told["checksum"] in page, "Version 2" in page, "appeal" in page) == (True, True, False)
    sheets = posted.with_suffix(".jury") / "hand-ins.xlsx"
    (overruled,) = (row for row in reading.xlsx_rows(sheets, "Hand-ins") if row.get("overruled by"))
    assert (overruled["name"], overruled["overruled reason"]) == ("Anna", "appeal upheld")
    assert reading.xlsx_rows(sheets, "Rulings")[0]["when"] == overruled["overruled when"]
    assert reading.xlsx_rows(sheets, "Versions")[1]["reason"] == "Anna's appeal"

    collections = "--from", tmp_path / "day", tmp_path / "practice"
    assert table(laptop({}, *collections))[0] == (1, "Boris", 108.333, "gold")
    shutil.copy(share.JOURNAL, laptop.folder / "x.journal-20270301-120000.jsonl")  # As `wipe` does.
    again = laptop(stack(results={"decimals": 0}), *collections)
    assert again.told | {"warnings": []} == told
    assert "differs from the rules in the journal" in again.err
    reading.assert_all_files_show(expected, laptop.out)
    jury = laptop.out.with_suffix(".jury")
    assert read(jury / f"entrants/{ANNA}/day/one") == {"handed-in/a.ipynb": "day"}
    assert "leaves out practice" in laptop({}, "--from", tmp_path / "day").err

    write(jury, {f"entrants/{ANNA}/day/one/log.txt": "from the hall"})
    assert "only the hall could write" in laptop({}, *collections).err


def test_a_collection_of_the_second_release_gives_the_scores_that_it_gave(laptop, second_release):
    collection = "--from", second_release / "event/day-1"
    assert "It needs tasks/practice/one/task.yaml" in laptop({}, *collection).err
    seating = {"x.seating.json": (second_release / "event/test.seating.json").read_text()}
    done = laptop(OLD_TASK | seating | stack(results={"medals": {"gold": 1}}), *collection)
    assert (done.status, done.err) == (0, "")
    assert table(done) == [
        (1, "Boris", 75, "gold"),
        (2, "Chen", 50, None),
        (3, "Anna", 25, None),
        (None, "Dora", 0, None),
    ]
    write(laptop.out, OLD_RESULTS)
    assert "only the hall could write" in laptop({}, *collection).err


def test_a_collection_of_the_first_release_is_ranked_by_a_sheet(laptop):
    assert "add --scores FILE" in laptop({}, "--from", FIRST_RELEASE).err
    files = {"tasks/day-2/one/task.yaml": SCALED, "s.csv": "seat,one\n3,0.5\n1,0.25\n"}
    done = laptop(files, "--from", FIRST_RELEASE, "--scores", laptop.folder / "s.csv")
    ranks = [(row["rank"], row["seat"]) for row in done.told["ranking"]]
    assert ranks == [(1, "seat-03"), (2, "seat-01"), (None, "seat-02")]


def test_collections_that_are_changed_or_of_two_halls_give_no_final_table(laptop, second_release):
    collection = second_release / "event/day-1"
    assert "not of one hall" in laptop(OLD_TASK, "--from", collection, FIRST_RELEASE).err
    write(collection, {"seat-01/hand-ins/one/1/a.ipynb": "better"})
    assert "missing or damaged" in laptop({}, "--from", collection).told["cautions"][0]
    journal = collection / "journal.jsonl"
    journal.write_text(journal.read_text().replace('"final": 0.25', '"final": 1.0'))
    assert "journal.jsonl: has changed" in laptop({}, "--from", collection).err


def test_a_detail_that_is_no_longer_chosen_is_not_posted(graded, laptop, tmp_path):
    write(graded.hall.folder, {"roster.csv": "name,town,school\nAnna,Lima,No. 5\nBoris,,\n"})
    graded.deploy(**{"seats.rosterColumns": {"details": ["town", "school"]}})
    graded.end()
    graded("collect", tmp_path / "day")
    narrowed = stack(seats={"rosterColumns": {"details": ["town"]}})
    row = laptop(narrowed, "--from", tmp_path / "day").told["ranking"][0]
    assert (row["town"], "school" in row) == ("Lima", False)

    graded.hall.contest.edit(results={"columns": ["town"]})
    (graded.hall.folder / "roster.csv").unlink()
    assert "Going by what was deployed" in graded("results", posted := tmp_path / "table").err
    assert [*reading.csv_rows(posted)[0]] == ["rank", "town", "one points", "total"]
