"""`olympiad:results`, and the rulebook that it makes of a roster."""

import pytest

from olympiad.components.marshal.hall_spec import hall_spec_of
from olympiad.config.people.roster_plan import load_plan
from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack.load import load_event
from olympiad.errors import InvalidEvent, InvalidRoster
from olympiad.marshal.hall.model.hall_spec import HallSpec
from tests.events import SECRET, event, problems, venue

ROUNDS = [{"name": "try", "duration": "1h", "practice": True}, {"name": "day", "duration": "1h"}]


@pytest.mark.parametrize(
    ("medals", "places"),
    [
        (
            {"bronze": "1/2", "gold": "1/12", "silver": "25 %"},
            {"gold": 9, "silver": 25, "bronze": 50},
        ),
        ({"finalist": 20, "winner": "3"}, {"winner": 3, "finalist": 20}),
        ({"Bronze": 0.5, "Gold": 1}, {"Gold": 1, "Bronze": 50}),
        ({"diploma": "100%", "золото": 0.07}, {"золото": 7, "diploma": 100}),
    ],
)
def test_medals_come_best_first_whatever_the_order_of_their_keys(medals, places):
    """Pulumi hands a map to the program with its keys sorted."""
    rulebook = event({"results.medals": medals}).results.rulebook({})
    assert [(each.name, each.places(100)) for each in rulebook.medals] == [*places.items()]


@pytest.mark.parametrize(
    ("results", "said"),
    [
        ({"decimals": 9}, "results.decimals"),
        ({"decimals": True}, "must be a whole number"),
        *(
            ({"medals": {"gold": reach}}, "results.medals.gold: must be a number of people")
            for reach in (0, -1, 1.5, "3/2", "1/0", "120%", "0,5", "half", True, "9" * 5000)
        ),
        ({"medals": {"gold": 3, "silver": 3}}, "silver must reach further down than gold"),
        ({"medals": {"gold": 3, "silver": 2, "diploma": 9}}, "silver must reach further down"),
        ({"medals": {"gold": "1/4", "qualified": 20}}, "must be all shares or all numbers"),
        ({"medals": {"diploma": 1.0}}, "write 1 for one person, or 100% for everyone"),
        ({"medals": ["gold"]}, "results.medals"),
        ({"divisions": "year"}, "results.divisions: needs seats.roster"),
        ({"unofficial": "guests"}, "results.unofficial: needs seats.roster"),
        ({"tieBreak": ["spirals"]}, "Name a task with its round, like day/spirals"),
        ({"tieBreak": ["day", "try/one"]}, "results.tieBreak[1]: try is for practice"),
        ({"tieBreak": ["day/one/easy"]}, "must be a round or one of its tasks"),
        ({"tiebreak": ["day"]}, "tieBreak"),
    ],
    ids=lambda each: str(each)[:30],
)
def test_refusals(results, said):
    (problem,) = problems({"rounds": ROUNDS, "results": results})
    assert said in problem


def test_a_tie_break_must_be_a_task_once_its_round_has_any():
    results = event({"rounds": ROUNDS, "results.tieBreak": "day/spiral"}).results
    results.require_tie_breaks([("try", "maze")])
    with pytest.raises(InvalidEvent, match="day has no graded task spiral; it has spirals"):
        results.require_tie_breaks([("day", "spirals")])


def plan_of(folder, roster):
    (folder / "roster.csv").write_text(roster)
    results = {"divisions": "School year", "unofficial": ["Guests"], "medals": {"gold": "1/2"}}
    changes = {"seats.count": None, "seats.roster": "roster.csv", "results": results}
    return load_plan(load_event(venue(changes), folder), folder, "test")


def test_the_hall_is_told_each_contestants_category(tmp_path):
    rows = "Anna,,Senior\nBoris,,senior \nChen,North; guests,\nDina,jury,\n"
    plan = plan_of(tmp_path, "name,group,school_year\n" + rows)
    rulebook = HallSpec.from_data(hall_spec_of(plan, Keyring(SECRET)).to_data()).rulebook
    names = {seat.home: seat.name for seat in plan.seats}
    assert rulebook == plan.rulebook
    assert {names[h]: (it.division, it.is_official) for h, it in rulebook.categories.items()} == {
        "Anna": ("Senior", True),
        "Boris": ("Senior", True),
        "Chen": ("", False),
    }
    assert (plan.columns["school_year"], plan.remarks) == (("divisions",), ())


def test_a_year_is_one_division_however_a_spreadsheet_writes_it(tmp_path):
    plan = plan_of(tmp_path, "name;school year\nAnna;10\nBoris;10.0\nChen;10,00\n")
    assert {each.division for each in plan.categories.values()} == {"10"}


@pytest.mark.parametrize(
    ("roster", "said"),
    [
        ("name,school year\nAnna,9\nBoris,\n", "row 3: results.divisions needs a value"),
        ("name,year\nAnna,9\n", "has no column headed 'School year'"),
        (f"name,school year\nAnna,{'9' * 61}\n", "at most 60 characters"),
    ],
    ids=["empty", "missing", "long"],
)
def test_nobody_is_ranked_in_a_division_by_a_guess(tmp_path, roster, said):
    with pytest.raises(InvalidRoster, match=said):
        plan_of(tmp_path, roster)
