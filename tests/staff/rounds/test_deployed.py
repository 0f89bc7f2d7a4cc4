"""The commands of the day go by what was deployed, and `up` does not guess at the clock."""

import asyncio
import json
import shutil
import time

import pytest

from olympiad.components.marshal.hall_spec import fingerprints
from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack.last_deployment import LastDeployment
from olympiad.config.stack.stackfile import read_plan
from olympiad.deploy.engine.workspace import Workspace
from olympiad.deploy.program.guard import disturbance
from olympiad.names import OVERRIDE
from tests.events import SECRET
from tests.pdf import pages
from tests.staff.rounds.conftest import DAY, PRACTICE

MISTAKES = {
    "no YAML": lambda contest: contest.stack_file.write_text("config: [\n"),
    "an unknown key": lambda contest: contest.edit(seatz=1),
    "no room": lambda contest: contest.edit(**{"seats.memory": "9Ti"}),
    "no kubeconfig": lambda contest: contest.edit(cluster={"kubeconfig": "nowhere"}),
    "no roster": lambda contest: (contest.folder / "roster.csv").unlink(),
    "no certificate": lambda contest: (contest.folder / "tls.pem").unlink(),
}


def names(contest):
    told = json.loads(contest("status", "--json").out)
    return {seat["id"]: seat["name"] for seat in told["seats"]}, told["warnings"]


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_mistake_in_the_folder_stops_no_command_of_the_day(contest, mistake):
    contest.ran("practice", ended=-600)
    MISTAKES[mistake](contest)
    paused = contest("round", "pause")
    assert (paused.status, contest.kinds()) == (0, ["start", "pause"])
    assert paused.err.startswith("Warning: Going by what was deployed, since ")
    assert names(contest)[0] == {"seat-01": "Anna", "seat-02": "Boris"}
    assert contest("slips").status == 0


def test_a_hall_from_elsewhere_is_remembered_by_the_first_command_that_finds_it(contest):
    shutil.rmtree(LastDeployment(contest.stack_file).stack_file.parent)
    whole = contest.stack_file.read_text()
    contest.stack_file.write_text("config: [\n")
    assert contest("round", "status").status == 2
    contest.stack_file.write_text(whole)
    contest("round", "status")
    contest.stack_file.write_text("config: [\n")
    assert contest("round", "status").status == 0


def test_after_a_roster_edit_staff_see_and_help_the_person_who_sits_there(contest):
    contest.ran("practice", ended=-600)
    boris = contest.state.spec.places["seat-02"].home
    contest.seat_people("Boris", "Anna", "Chen")
    seats, (warning,) = names(contest)
    assert seats == {"seat-01": "Anna", "seat-02": "Boris"}
    assert "seat-02 would go from Boris to Anna, seat-03 is not deployed" in warning

    assert warning in contest("slips", "2").err
    assert "Boris" in pages(contest.folder / "slips-seat-02.pdf")[0]
    assert "seat-02 is Boris" in contest("seat", "extend", "2", "1m", "--reason", "why").err
    assert contest.api.orders[-1]["home"] == boris

    contest.deploy()
    assert names(contest) == ({"seat-01": "Boris", "seat-02": "Anna", "seat-03": "Chen"}, [])


def test_someone_taken_off_the_roster_can_still_be_helped(contest):
    contest.ran("practice", ended=-600)
    contest.seat_people("Anna")
    assert contest("seat", "extend", "2", "1m", "--reason", "why").status == 0


def test_a_start_that_was_edited_and_not_deployed_is_pointed_out(contest):
    contest.edit(rounds=[PRACTICE, DAY | {"start": "2099-01-01 10:00"}])
    assert "rounds are not those deployed" in contest("round", "status").err


def refusal(contest, **changes):
    contest.edit(**changes)
    plan, last = read_plan(contest.stack_file), LastDeployment(contest.stack_file).fingerprints()
    wanted = fingerprints(plan, Keyring(SECRET))
    return asyncio.run(disturbance(plan.event, wanted, preview=True, last=last)) or ""


def test_with_the_clock_unreadable_only_what_disturbs_nobody_is_deployed(contest, monkeypatch):
    contest.api.failing = 503
    assert refusal(contest, rounds=[DAY]) == ""
    assert "may disturb seat-01, seat-02, and" in refusal(contest, **{"seats.memory": "32Gi"})
    monkeypatch.setenv(OVERRIDE, "the cluster is lost")
    assert refusal(contest) == ""


def test_a_running_round_keeps_its_assistant_and_the_servers_of_its_model(contest):
    def refused(rounds=(PRACTICE, DAY), **more):
        return refusal(contest, rounds=list(rounds), assistant={"model": "a/b"} | more)

    refused()
    contest.deploy()
    contest.ran("practice", ended=-600)
    assert refused([PRACTICE, DAY | {"assistant": False}], replicas=2) == ""
    assert "the assistant of practice" in refused([PRACTICE | {"assistant": False}, DAY])
    assert "the assistant's servers" in refused(atOnce=32)


def test_with_nothing_known_of_the_last_deployment_everything_may_disturb(contest):
    contest.api.failing = 503
    LastDeployment(contest.stack_file).forget()
    assert "a round may be running" in refusal(contest)


def test_a_laptop_whose_clock_is_wrong_still_sees_the_round(contest, monkeypatch):
    contest.ran("practice", ended=-600)
    monkeypatch.setattr(
        "olympiad.cluster.kube.time", type("Ahead", (), {"time": lambda: time.time() + 9e3})
    )
    assert "practice is running" in refusal(contest, **{"seats.memory": "32Gi"})


@pytest.mark.parametrize(
    ("state", "has"), [(None, False), ({"resources": [{"type": "k:apps/v1:StatefulSet"}]}, True)]
)
def test_pulumis_state_tells_whether_there_is_a_hall_to_guard(contest, monkeypatch, state, has):
    monkeypatch.setattr(Workspace, "ask", lambda *_: json.dumps({"deployment": state}))
    assert Workspace(contest.stack_file).has_a_hall() == has
