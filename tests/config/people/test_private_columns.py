"""No cell of the roster leaves the laptop unless it is the code, or a setting names its column."""

import json

import openpyxl
import pytest

from olympiad.config.people.seating_file import SeatingFile
from olympiad.config.stack.stackfile import read_plan
from olympiad.errors import BadInput
from olympiad.marshal.hall.model.hall_spec import Allowance
from tests.config.people.test_identity import planned  # noqa: F401
from tests.events import own_cluster, run_program
from tests.pdf import pages
from tests.staff.rounds.conftest import contest, fake_api  # noqa: F401

ROSTER = """\
name,code,Megye,TAJ,Születési idő,Diagnózis,Extra time
Kiss Anna,H1,Baranya,123-456-781,2010-03-04,,
Nagy Bence,H2,Somogy,123-456-782,2010-05-06,diszlexia,25%
"""
PRIVATE = ["123-456", "2010-0", "diszlexia"]


def found_in(text, words):
    return [word for word in words if word in text]


@pytest.mark.parametrize(
    ("settings", "shown"),
    [
        ({}, ["H2"]),
        ({"seats.draw": "dice", "seats.apart": "megye"}, ["H2"]),
        ({"seats.rosterColumns": {"details": ["code", "megye"]}}, ["H2", "Somogy"]),
        ({"seats.rosterColumns": {"details": []}}, []),
    ],
)
def test_what_the_program_sends_to_the_cluster(tmp_path, monkeypatch, settings, shown):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "roster.csv").write_text(ROSTER)
    roster = {"seats.count": None, "seats.roster": "roster.csv"}
    recording = run_program(own_cluster(tmp_path) | roster | settings)
    sent = json.dumps([each.inputs for each in recording.resources], default=str)
    assert found_in(sent, [*PRIVATE, "Bence", "Somogy"]) == shown[1:]
    assert ("code: H2" in sent) == ("H2" in shown)


def test_plan_lists_the_columns_and_slips_have_only_the_code(contest):
    (contest.folder / "roster.csv").write_text(ROSTER)
    contest.deploy(**{"seats.env": {"COUNTY": {"column": "megye"}}})
    said = contest("plan").out
    assert "read    name (name), code (code), Megye (env), Extra time (extraTime)\n" in said
    assert "unread  TAJ, Születési idő, Diagnózis\n" in said
    as_json = contest("plan", "--json").out
    assert json.loads(as_json)["unreadColumns"] == ["TAJ", "Születési idő", "Diagnózis"]
    assert contest("slips").status == contest("slips", "--door-list").status == 0
    printed = "".join(page for pdf in contest.folder.glob("*.pdf") for page in pages(pdf))
    assert all("H2" in pages(contest.folder / name)[0] for name in ("slips.pdf", "door-list.pdf"))
    kept = (contest.folder / "test.seating.json").read_text()
    assert not found_in(said + as_json + printed + kept, [*PRIVATE, "Somogy"])


def test_a_column_of_codes_that_repeat_is_not_shown(planned):
    assert [seat.details for seat in planned("name,code", "A,F81", "B,F81").seats] == [{}, {}]


def stored_by_the_last_release():
    """It kept every column whose heading was not on a list, for a leaver too."""

    def person(name, seat, home, code, present):
        details = {"code": code, "megye": "Vas", "taj": "123-456-789", "diagnózis": "diszlexia"}
        usual = {"group": "", "ip": "", "pool": "a100", "listed_as": "", "details": details}
        own = {"name": name, "seat": seat, "home": home, "present": present, "code": code.lower()}
        return own | usual

    people = [
        person("Kiss Anna", 5, "person-00000000a1", "H1", True),
        person("Nagy Bence", 2, "person-00000000b2", "H2", True),
        person("Tóth Csilla", 1, "person-00000000c3", "H3", False),
    ]
    return json.dumps({"version": 1, "draw": None, "apart": None, "people": people})


@pytest.fixture
def upgraded(contest):
    (contest.folder / "roster.csv").write_text(ROSTER)
    contest.files = [
        SeatingFile.of(contest.folder, "test"),
        SeatingFile.deployed(contest.folder, "test"),
    ]
    for file in contest.files:
        file.path.write_text(stored_by_the_last_release())
    return contest


@pytest.mark.parametrize(
    ("columns", "leavers"), [({}, {"code": "H3"}), ({"details": "Megye"}, {"megye": "Vas"})]
)
def test_an_earlier_seating_keeps_its_people_and_loses_what_is_private(upgraded, columns, leavers):
    upgraded.edit(**{"seats.rosterColumns": columns})
    plan = read_plan(upgraded.stack_file)
    homes = [(seat.id, seat.home) for seat in plan.seats]
    assert homes == [("seat-02", "person-00000000b2"), ("seat-05", "person-00000000a1")]
    assert not plan.changes
    for file in upgraded.files:
        assert not found_in(file.path.read_text(), PRIVATE)
        leaver = file.people()["person-00000000c3"]
        assert (leaver.name, leaver.details) == ("Tóth Csilla", leavers)


def test_an_earlier_seating_gives_no_details_while_the_roster_cannot_be_read(upgraded):
    (upgraded.folder / "roster.csv").unlink()
    assert upgraded("plan").status == 2
    for file in upgraded.files:
        assert [one.details for one in file.people().values()] == [{}, {}, {}]


def test_details_that_are_no_longer_named_leave_the_files_and_then_the_desk(contest):
    (contest.folder / "roster.csv").write_text(ROSTER)
    contest.deploy(**{"seats.rosterColumns": {"details": ["code", "taj"]}})
    assert "The desk has details" not in contest("round", "status").err
    contest.edit(**{"seats.rosterColumns": {}})
    assert "The desk has details that are no longer" in contest("round", "status").err
    assert not found_in((contest.folder / "test.seating.json").read_text(), PRIVATE)
    contest.deploy()
    assert sorted(contest.state.spec.details.values()) == ["code: H1", "code: H2"]


@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("Többletidő", ["", "25%"]),
        ("Többletidő", ["nem", "30m"]),
        ("Többletidő", ["25 %", "+30 perc"]),
        ("延長", ["", "30分"]),
        ("Extra time (minutes)", ["", "30"]),
    ],
)
def test_extra_time_under_an_unknown_heading_is_asked_about(planned, heading, cells):
    rows = f"name,{heading}", f"A,{cells[0]}", f"B,{cells[1]}"
    with pytest.raises(BadInput, match="looks like extra time") as refusal:
        planned(*rows)
    assert f"seats.rosterColumns.extraTime to '{heading}'" in str(refusal.value)
    assert not planned(*rows, seats_rosterColumns={"extraTime": []}).allowances


def test_a_percentage_in_a_workbook_is_asked_about_and_read_once_named(planned, tmp_path):
    sheet = (book := openpyxl.Workbook()).active
    for row in (["name", "Többletidő"], ["A"], ["B", 0.25]):
        sheet.append(row)
    book.save(tmp_path / "roster.xlsx")
    with pytest.raises(BadInput, match="looks like extra time"):
        planned()
    seats = planned(seats_rosterColumns={"extraTime": "többletidő"}).seats
    assert [seat.extra_time for seat in seats] == [None, Allowance(share=0.25)]


@pytest.mark.parametrize("heading", ["Dodatkowy czas", "Zeitzuschlag", "Temps supplémentaire"])
def test_extra_time_in_other_languages_is_an_allowance_and_no_detail(planned, heading):
    (seat,) = planned(f"name,{heading}", "A,25%").seats
    assert (seat.extra_time, seat.details) == (Allowance(share=0.25), {})


def test_scores_classes_and_sizes_are_not_taken_for_extra_time(planned):
    rows = [f"P{n},{70 + n}%,9{letter},M" for n, letter in enumerate("abcdefgh")]
    assert not planned("name,score,class,shirt", *rows).allowances
