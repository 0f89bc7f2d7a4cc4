"""People who change: codes, corrected names, details, the draw, and allowances."""

import json
import re
from collections import Counter

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles import Font

from olympiad.config.people.draw import deal, side_by_side
from olympiad.config.people.renaming import rename
from olympiad.config.people.roster_plan import load_plan
from olympiad.config.plan.cautions import warnings_about
from olympiad.config.stack.values.extra_time import parse_extra_time
from olympiad.errors import BadInput
from olympiad.marshal.hall.model.hall_spec import Allowance
from tests.events import event


@pytest.fixture
def planned(tmp_path):
    def planned(*rows, **changes):
        roster = tmp_path / ("roster.csv" if rows else "roster.xlsx")
        if rows:
            roster.write_text("\n".join(rows))
        settings = {"seats.count": None, "seats.roster": str(roster)}
        settings |= {key.replace("_", "."): value for key, value in changes.items()}
        return load_plan(event(settings), tmp_path, "x")

    return planned


def places(plan):
    return [(seat.id, seat.home) for seat in plan.seats]


def told(plan):
    return [(change.kind, str(change)) for change in plan.changes]


def test_a_code_outlasts_a_corrected_spelling_even_if_it_is_added_later(planned):
    before = planned("ФИО", "Фёдоров", "Анна")
    planned("ФИО,Шифр", "Фёдоров,K-7", "Анна,K-8")
    after = planned("ФИО,Шифр", "Анна,K-8", "Федоров,k-7")
    assert places(after) == places(before)
    assert told(after) == [("renamed", "Федоров (seat-01), was Фёдоров")]


def test_codes_that_slid_against_the_names_give_nobody_a_strangers_home(planned):
    planned("name,code", "Ann,1", "Bob,2")
    with pytest.raises(BadInput, match="the code 1 was Ann's, and Bob had 2"):
        planned("name,code", "Bob,1", "Ann,2")


def test_a_column_of_codes_that_repeat_is_no_identity(planned):
    assert "known by their names" in " ".join(warnings_about(planned("name,code", "A,77", "B,77")))


@pytest.mark.parametrize("roster_first", [True, False])
def test_without_codes_a_name_is_corrected_before_or_after_the_roster(
    planned, tmp_path, roster_first
):
    before = planned("name", "Фёдоров", "Анна")
    if roster_first:
        slip = planned("name", "Федоров", "Анна")
        assert told(slip) == [("gone", "Фёдоров (seat-01)"), ("new", "Федоров (seat-03)")]
        assert "seat rename" in " ".join(warnings_about(slip))
    rename(tmp_path, "x", "1", "Федоров")
    for spelling in ["Фёдоров"] * (not roster_first) + ["Федоров"]:
        after = planned("name", spelling, "Анна")
        assert (places(after), after.seats[0].name) == (places(before), "Федоров")


@pytest.mark.parametrize(
    ("seat", "name", "words"),
    [("9", "X", "nobody on the roster"), ("1", " ", "a name is text"), ("1", "Bob", "is Bob too")],
)
def test_a_rename_that_makes_no_sense_changes_nothing(planned, tmp_path, seat, name, words):
    planned("name", "Ann", "Bob")
    before = (tmp_path / "x.seating.json").read_bytes()
    with pytest.raises(BadInput, match=words):
        rename(tmp_path, "x", seat, name)
    assert (tmp_path / "x.seating.json").read_bytes() == before


def test_a_change_of_seat_is_listed(planned):
    planned("name,seat", "Ann,1", "Bob,2")
    moved = planned("name,seat", "Ann,5", "Bob,2")
    assert told(moved) == [("moved", "Ann (seat-05), was seat-01")]


def test_the_code_is_the_only_detail_unless_others_are_chosen(planned, tmp_path):
    rows = "name,Region,E-mail,code,Team pin", "Ann,North,a@example.org,K1,s3cret"
    found = planned(*rows, seats_env={"PIN": {"column": "team pin"}})
    assert found.seats[0].details == {"code": "K1"}
    assert "s3cret" not in json.dumps(json.loads((tmp_path / "x.seating.json").read_text()))
    chosen = planned(*rows, seats_rosterColumns={"details": ["e-mail"]})
    assert chosen.seats[0].details == {"e-mail": "a@example.org"}


def test_a_draw_parts_regions_and_says_where_it_could_not(planned):
    rows = [f"P{number},R{number % 5}" for number in range(66)]
    found = planned("name,region", *rows, seats_draw="dice", seats_apart="Region")
    regions = dict(row.split(",") for row in rows)
    assert not side_by_side({n: regions[seat.name] for n, seat in enumerate(found.seats)})
    crowded = ("name,region", "A,X", "B,X", "C,X", "D,Y")
    warnings = warnings_about(planned(*crowded, seats_draw="other", seats_apart="region"))
    assert re.search(r"same region: seats \d and \d \(X\)\.", " ".join(warnings))
    with pytest.raises(BadInput, match="no column headed 'school'"):
        planned(*crowded, seats_draw="other", seats_apart="school")


@given(st.lists(st.sampled_from("abcd"), min_size=1, max_size=30))
def test_a_draw_leaves_no_more_pairs_than_it_must(kinds):
    dealt = deal(range(len(kinds)), iter(range(99)), {}, dict(enumerate(kinds)))
    pairs = side_by_side({seat: kinds[one] for one, seat in dealt.items()})
    assert len(pairs) == max(0, 2 * max(Counter(kinds).values()) - len(kinds) - 1)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("25%", 900), ("+25 %", 900), (0.25, 900), ("0,25", 900), ("30 мин", 1800), ("1h", 3600)],
)
def test_extra_time_as_people_write_it(text, seconds):
    assert parse_extra_time(text).of(3600) == seconds


@pytest.mark.parametrize("text", ["25", "a quarter", "900%"])
def test_extra_time_that_is_unclear_is_refused(text):
    with pytest.raises(ValueError, match="the extra time"):
        parse_extra_time(text)


def test_a_persons_allowance_takes_the_place_of_their_roles(planned):
    rows = "name,extra time", "Ann,", "Bob,25%", "Cat,0"
    found = planned(*rows, roles={"contestant": {"extraTime": "10m"}})
    assert [found.allowances[seat.home] for seat in found.seats] == [
        Allowance(seconds=600),
        Allowance(share=0.25),
        Allowance(),
    ]


def test_hidden_and_struck_rows_and_a_group_with_no_role_are_warned_of(planned, tmp_path):
    sheet = (book := openpyxl.Workbook()).active
    for row in (["name", "group"], ["Ann"], ["Bob"], ["Cat"], ["Dan", "жюри"]):
        sheet.append(row)
    sheet.row_dimensions[3].hidden, sheet["A4"].font = True, Font(strike=True)
    book.save(tmp_path / "roster.xlsx")
    said = "\n".join(warnings_about(planned()))
    assert "are hidden, but are still read: Bob (row 3)." in said
    assert "are struck out, but are still read: Cat (row 4)." in said
    assert "жюри" in said


def test_desks_may_share_an_address_or_a_network(planned):
    found = planned("name,ip", "A,192.0.2.7", "B,192.0.2.7", "C,192.0.2.0/24")
    assert [seat.ip for seat in found.seats] == ["192.0.2.7", "192.0.2.7", "192.0.2.0/24"]
