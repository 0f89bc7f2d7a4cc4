"""Sheets of scores, as people save them."""

import pytest
from openpyxl import Workbook

from olympiad.config.people.score_sheet import Known, read_score_sheet
from olympiad.errors import BadInput
from olympiad.marshal.tasks.model.task_rules import Part, TaskRules

TASKS = [
    TaskRules("practice", "spirals"),
    TaskRules("day-1", "spirals", title="Two spirals"),
    TaskRules("day-1", "maze", parts=(Part("easy", 40), Part("hard", 60))),
    TaskRules("day-1", "essay"),
    TaskRules("day-2", "essay"),
]
PEOPLE = [Known("a", "seat-01", "K1", "Anna"), Known("b", "seat-02", "K2", "Boris")]
CLEAN = {"a": {"day-1/spirals": 0.5, "day-1/maze/easy": 1.125}, "b": {"day-1/spirals": -2}}


@pytest.fixture
def read(tmp_path):
    def read(content, people=PEOPLE, **how):
        if isinstance(content, Workbook):
            content.save(file := tmp_path / "scores.xlsx")
        else:
            (file := tmp_path / "scores.csv").write_text(content, how.get("encoding"))
        return read_score_sheet(file, TASKS, people, practice=["practice"], **how)

    return read


def scores(sheet):
    return {row.who.key: {str(k): v for k, v in row.scores.items()} for row in sheet.rows}


def workbook(**sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize(
    "content",
    [
        "seat,spirals,maze/easy\n1,0.5,1.125\n2,-2,\n",
        "\ufeffResults, day 1\r\n\r\nSeat;SPIRALS;Maze / Easy\r\n01;0,5;1,125\r\n;;\r\n2;−2\r\n",
        'sep=,\nCode,Day 1/Two Spirals,maze_easy,Total\nk1,"0,50","1,125",9\n K2 ,-2,,9\n',
        "name\tseat\tspirals raw\tspirals points\tmaze/easy raw\n"
        "Anna\tseat-01\t5e-1\t7\t1.125\nBorys\tseat-02\t-2.0\t0\t\n",
        "id,code,spirals,maze/easy\n7,K1,.5,1.125,\nid,code,spirals,maze/easy\n8,K2,-2,,\n",
        workbook(
            Notes=[["x"]],
            S=[["Day 1"], ["seat", "spirals", "maze/easy"], [1, "0,5", 1.125], [2.0, -2]],
        ),
    ],
)
def test_the_way_in_which_a_sheet_was_saved_changes_no_score(read, content):
    assert scores(read(content)) == CLEAN


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("seat,spirals\n3,1", "row 2: no entrant has the seat 'seat-03'"),
        ("code,spirals\nK9,1", "row 2: no entrant has the code 'K9'"),
        ("seat,spirals\n1,1\n01,1", "row 3: seat-01 (Anna) is also in row 2"),
        ("seat,spirals\n1,absent\n2,nan", "row 2, spirals: 'absent' is not a number"),
        ("seat,spirals\n1,absent\n2,1e999", "row 3, spirals: '1e999' is not a number"),
        ("seat,spirals\n1,85%", "could be 85 or 0.85"),
        ('seat,spirals\n1,"1,250"\n2,0.5', "'1,250' could be 1.25 or 1250"),
        ("seat;spirals\n1;1.250\n2;0,5", "'1.250' could be 1.25 or 1250"),
        ("seat,spirals,maze/easy\n1,0,5,\n2,1,1", "row 2: has more cells than there are headings"),
        ("seat,spirals\n1,1\n,0.5", "row 3: has no seat"),
        ("seat,spirals\nAverage,1", "row 2: the seat 'Average' is not a number"),
        ("seat,code,spirals\n1,K2,1", "are different entrants'"),
        ("seat,name,spirals\n1,boris,1", "it is seat-01 (Anna), but has the name of seat-02"),
        ("seat,essay\n1,1", "could be day-1/essay, day-2/essay"),
        ("seat,spirals,day-1/spirals\n1,1,1", "are both day-1/spirals"),
        ("seat,maze/easy,spirls\n1,1,1", "'spirls' is no task; did you mean day-1/spirals?"),
        ("name,spirals\nAnna,1", "no column headed 'seat' or 'code'"),
        ("seat,other\n1,1", "no column that is headed with a task"),
        ("", "no column headed 'seat' or 'code'"),
        ("seat,spirals\n", "lists nobody"),
        (workbook(S=[["seat", "spirals"], [1, "=1+1"]]), "row 2, spirals: its formula has no"),
        (workbook(A=[["seat", "spirals"]], B=[["seat", "spirals"]]), "A, B; choose with --sheet"),
    ],
)
def test_what_cannot_be_read_is_named(read, content, said):
    with pytest.raises(BadInput) as refused:
        read(content)
    assert said in str(refused.value)


def test_a_sheet_may_say_who_there_is_but_not_twice(read):
    sheet = read("code;name;year;spirals\nX;Юля;9;1 250,5\n", None, encoding="cp1251")
    assert [(row.who.name, row.cells["year"]) for row in sheet.rows] == [("Юля", "9")]
    assert (scores(sheet), sheet.unread) == ({"X": {"day-1/spirals": 1250.5}}, ["year"])
    with pytest.raises(BadInput, match="row 3: seat-01 is also in row 2"):
        read("seat,code,spirals\n1,X,1\n2,x,1\n", None)
    with pytest.raises(BadInput, match="row 3: 'Total' does not look like a person"):
        read("code,spirals\nX,1\nTotal,1\n", None)


def test_two_people_who_had_one_seat_are_told_apart_by_name(read):
    people = [*PEOPLE, Known("c", "seat-02", "", "Chen")]
    assert [*scores(read("seat,name,spirals\n2,Chen,1\n2,Boris,1", people))] == ["c", "b"]
    with pytest.raises(BadInput, match="several entrants had the seat 'seat-02'"):
        read("seat,spirals\n2,1", people)
