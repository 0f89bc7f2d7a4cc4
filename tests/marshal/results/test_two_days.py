"""Two days, from hand-ins to a sealed table with medals. The tables were worked out beforehand.

The first day's round is called `practice`, but counts. Its task `one` has IOAI's scale, whose top
is Anna's 90, since Dina is a guest. In `loss`, worth 50, the last hand-in counts.

| Who   | Year | practice/one  | day/loss                  | Total    |
|-------|------|---------------|---------------------------|----------|
| Anna  | 11   | 90: 100       | 2 and then 8: 10          | 110      |
| Boris | 11   | 81: 70        | 2: 40, which breaks a tie | 110      |
| Chen  | 9    | 85: 83.3333   | Nothing                   | 83.3333  |
| Dina  | None | 99: 100       | 0: 50                     | 150      |
"""

import time
import zipfile

import pytest

from olympiad.marshal.clock.model.started_round import LEAD_SECONDS
from olympiad.marshal.errors import Refused
from olympiad.marshal.results.model.requests import SealResults
from tests.marshal.grading.conftest import ANNA, BORIS, CHEN
from tests.staff.push.conftest import write
from tests.staff.results import reading

DINA, TASKS = "seat-04", ["practice/one", "day/loss"]
ROSTER = "name,year,group\nAnna,11,\nBoris,11,\nChen,9,\nDina,,guests\n"
RULES = {
    "decimals": 4,
    "medals": {"gold": "1/12", "silver": "100%"},
    "divisions": "year",
    "unofficial": ["guests"],
    "tieBreak": ["day"],
}
ONE = "{submit: a.ipynb, baseline: 60, target: 85.5, relative: true}"
LOSS = "{submit: a.ipynb, better: lower, baseline: 10, target: 0, points: 50, counts: last}"
FIRST = [
    (1, "Chen", 83.3333, "gold", [83.3333, 0]),
    (1, "Boris", 110, "gold", [70, 40]),
    (2, "Anna", 110, "silver", [100, 10]),
    (None, "Dina", 150, None, [100, 50]),
]
AFTER_ANNAS_APPEAL = [
    (1, "Chen", 71.4286, "gold", [71.4286, 0]),
    (1, "Anna", 110, "gold", [100, 10]),
    (2, "Boris", 100, "silver", [60, 40]),
    FIRST[-1],
]


def test_from_hand_ins_to_a_sealed_table(graded):
    folder = graded.hall.folder
    the_two_days(graded)
    assert "not final" in graded("results", folder / "table", "--seal").err
    graded.grade()
    first = graded.results("--seal")
    assert (first["final"], first["version"]) == (True, 1)
    assert everywhere(graded, first) == FIRST
    assert "What counts in day/loss is the last hand-in." in first["rules"]
    graded.deploy(results=RULES | {"showBestLive": True})  # It has no bearing on a table.
    assert graded.results("--seal")["version"] == 1

    an_appeal_moves_the_top(graded, first["checksum"])
    the_laptop_changes_nothing_until_its_rules_are_adopted(graded)


def the_two_days(graded):
    def scored(seat, raw, task):
        graded.hand_in(seat, task=task)
        graded.scores(raw)

    write(graded.hall.folder, {"roster.csv": ROSTER})
    graded.deploy(results=RULES)
    graded.push({"task.yaml": ONE})
    graded.push({"task.yaml": LOSS, "statement.md": "", "jury/score.py": ""}, "loss", round="day")
    for seat, raw in {ANNA: 90, BORIS: 81, CHEN: 85, DINA: 99}.items():
        scored(seat, raw, "one")
    graded.end()
    graded.start("day")
    for seat, raw in ((ANNA, 2), (ANNA, 8), (BORIS, 2), (DINA, 0)):
        scored(seat, raw, "loss")
    graded.end()


def everywhere(graded, told):
    """The table, if JSON, the desk, the page, the CSV and the xlsx all have the same."""
    posted, names = graded.hall.folder / "table", {r["seat"]: r["name"] for r in told["ranking"]}
    desk = [
        (r["rank"], names[r["seat"]], r["total"], r["medal"], [it.points for it in r["marks"]])
        for r in graded.grading.standings("*")["rows"]
    ]
    sheets = told["ranking"], reading.csv_rows(posted), reading.xlsx_rows(posted / "results.xlsx")
    assert [reading.of_rows(each, TASKS) for each in sheets] == [desk] * 3
    assert reading.of_the_page(posted) == desk
    return desk


def an_appeal_moves_the_top(graded, checksum):
    ruling = "overrule", 1, "one", 95, "--reason", "upheld"
    assert "may lower everyone's points" in graded(*ruling).err  # Although a guest has 99.
    assert "now raw 95, 100 points" in graded(*ruling, "--yes").out
    changed, desk = graded.results(), graded.grading.standings("*")
    assert (changed["final"], desk["sealed"], desk["hasChanged"]) == (False, 1, True)
    assert {each["seat"]: each["change"] for each in changed["moved"]} == {
        ANNA: "rank 2 to 1, medal silver to gold",
        BORIS: "rank 1 to 2, medal gold to silver, total 110.0000 to 100.0000, "
        "practice/one 70.0000 to 60.0000",
        CHEN: "total 83.3333 to 71.4286, practice/one 83.3333 to 71.4286",
    }
    with pytest.raises(Refused, match="has changed since it was made"):
        graded.ask(SealResults(rounds=["practice", "day"], sha256=checksum, by="", reason="late"))
    assert "give --reason" in graded("results", graded.hall.folder / "table", "--seal").err
    second = graded.results("--seal", "--reason", "Anna's appeal")
    assert (second["version"], second["moved"]) == (2, changed["moved"])
    assert everywhere(graded, second) == AFTER_ANNAS_APPEAL


def the_laptop_changes_nothing_until_its_rules_are_adopted(graded):
    write(graded.hall.folder, {"roster.csv": ROSTER.replace("Chen,9", "Chen,11")})
    graded.deploy(results=RULES | {"medals": {"gold": 1, "silver": 2}})
    told = graded.results()
    assert reading.of_rows(told["ranking"], TASKS) == AFTER_ANNAS_APPEAL
    assert "--adopt-rules" in told["cautions"][0]
    assert (
        "only with --reason" in graded("results", graded.hall.folder / "table", "--adopt-rules").err
    )
    assert graded.results("--adopt-rules", "--reason", "Chen is in year 11")["moved"] == [
        {"seat": CHEN, "change": "division 9 to 11, rank 1 to 3, medal gold to none"}
    ]
    assert "Chen is in year 11" in (graded.hall.folder / "table.jury/index.html").read_text()


@pytest.mark.parametrize(
    ("rule", "unknown", "boris_rank"),
    [({"divisions": "year"}, "division", 2), ({"unofficial": "guests"}, "group", None)],
)
def test_rules_that_come_after_the_first_day_apply_to_all_who_sat_it(
    graded, olympiad, tmp_path, rule, unknown, boris_rank
):
    """Boris leaves before the rule is set, and must not be ranked as if it did not concern him."""
    roster = "name,year,group\nAnna,11,\nBoris,11,guests\n"
    write(graded.hall.folder, {"roster.csv": roster})
    graded.deploy()
    graded.push({"task.yaml": ONE})
    graded.push({"task.yaml": LOSS, "statement.md": "", "jury/score.py": ""}, "loss", round="day")
    for seat, raw in {ANNA: 90, BORIS: 85}.items():
        graded.hand_in(seat)
        graded.scores(raw)
    graded.give("end", at=time.time() - LEAD_SECONDS)
    graded("collect", tmp_path / "practice")
    write(graded.hall.folder, {"roster.csv": "name,year,group\nAnna,11,\n"})
    graded.deploy(results={"decimals": 4, "medals": {"gold": 1}} | rule)
    graded.start("day")
    graded.hand_in(task="loss")
    graded.scores(10)
    graded.end()
    (caution,) = graded.results()["cautions"]
    assert f"no {unknown} is known for {BORIS}" in caution

    write(graded.hall.folder, {"roster.csv": roster})
    graded("collect", tmp_path / "day")
    told = graded.results("--adopt-rules", "--reason", "Boris's row", "--seal")
    assert [(row["rank"], row["medal"], row["total"]) for row in told["ranking"]] == [
        (1, "gold", 100),
        (boris_rank, None, 83.3333),
    ]
    olympiad("hand-back", tmp_path / "practice", tmp_path / "day", "-o", tmp_path / "zips")
    page = zipfile.Path(tmp_path / f"zips/{BORIS} Boris.zip", "results.html").read_text("utf-8")
    assert "Points: 83.3333 of 100" in page
