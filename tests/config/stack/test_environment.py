import json

import pytest

from olympiad.components.marshal.hall_spec import fingerprints
from olympiad.config.people.roster_plan import load_plan
from olympiad.config.plan.cautions import warnings_about
from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack.load import load_event
from olympiad.deploy.program.render import render
from olympiad.errors import BadInput
from tests.events import SECRET, objects, own_cluster, plan, problems, run_program, venue

ENV = {"URL": "https://x", "PORT": 80, "EMPTY": "", "TOKEN": {"column": "Token"}}
ROSTER = "name,group,TOKEN\nAnna,,hush-1\nAnna,,hush-2\nBoris,,\nJudge,jury,hush-4\n"


def with_roster(folder, env=ENV):
    (folder / "roster.csv").write_text(ROSTER)
    changes = {"seats.count": None, "seats.roster": str(folder / "roster.csv"), "seats.env": env}
    return changes | {"roles.jury.env": {"URL": "hush-url"}}


def test_each_seat_gets_its_roles_values_and_its_own_cell(tmp_path):
    made = load_plan(load_event(venue(with_roster(tmp_path)), tmp_path), tmp_path, "s")
    common = {"EMPTY": "", "PORT": "80", "URL": "https://x"}
    assert [seat.environment for seat in made.seats] == [
        common | {"TOKEN": "hush-1"},
        common | {"TOKEN": "hush-2"},
        common,
        common | {"TOKEN": "hush-4", "URL": "hush-url"},
    ]
    assert "The roster's cell is empty for TOKEN at seat-03." in warnings_about(made)

    rendered = [file.read_text() for file in render(made, tmp_path / "out")]
    assert "hush-" not in "".join(
        [repr(made), (tmp_path / "s.seating.json").read_text(), *rendered]
    )


def test_values_reach_pulumi_only_as_secrets(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    recording = run_program(own_cluster(tmp_path) | with_roster(tmp_path))
    secret = objects(recording, "Secret")["seat-01"].pop("stringData")
    assert json.loads(secret.value["environment"])["TOKEN"] == "hush-1"
    assert not [each.name for each in recording.resources if "hush-1" in repr(each.inputs)]


def test_a_new_value_counts_as_disturbing_the_seat():
    one, two = (fingerprints(plan({"seats.env": {"A": v}}), Keyring(SECRET)) for v in "12")
    assert one["seat-01"] != two["seat-01"]


def test_a_column_that_the_roster_lacks_is_refused(tmp_path):
    event = load_event(venue(with_roster(tmp_path, {"A": {"column": "tokn"}})), tmp_path)
    with pytest.raises(BadInput, match="no column headed 'tokn'; it has group, name, token"):
        load_plan(event, tmp_path, "s")


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"A B": "hush"}, "letters, digits"),
        ({"JUPYTER_PORT": "hush"}, "cannot be set"),
        ({"A": True}, "in quotes"),
        ({"A": 1.10}, "in quotes"),
        ({"A": ["hush"]}, "in quotes"),
        ({"A": {"column": "token"}}, "needs seats.roster"),
    ],
)
def test_what_cannot_work_is_refused_without_repeating_the_value(env, words):
    (problem,) = problems({"seats.env": env})
    assert words in problem
    assert "hush" not in problem


def test_an_encrypted_value_is_accepted_unread():
    assert plan({"seats.env": {"A": {"secure": "v1:abc"}}}).seats[0].environment == {"A": ""}
