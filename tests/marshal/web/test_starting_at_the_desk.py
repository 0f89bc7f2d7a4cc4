"""A second round, started from the desk of a real gate."""

import time
from dataclasses import replace

import pytest

from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.hall.model.hall_spec import Round
from olympiad.marshal.hall.model.isolation import NETWORK, OPEN
from olympiad.marshal.hall.model.kube_objects import SEAT_PODS
from olympiad.marshal.hall.model.round_passwords import round_password
from olympiad.marshal.history import reset
from olympiad.marshal.storage import share
from olympiad.marshal.tasks.release import Tasks
from tests.marshal.gates import KEYS
from tests.marshal.web.test_desk import SPEC, hall, soon  # noqa: F401

ROUNDS = Round("practice", 60), Round("final", 3600)


@pytest.fixture
def practised(hall, fake_api, monkeypatch):
    monkeypatch.setattr(reset, "stop_all", lambda _: None)
    (hall.homes / "anna/crib.txt").write_text("practice")
    began = start_order(ROUNDS[0], time.time() - 600, lead=0) | {"id": "practice"}
    fake_api.deploy(replace(SPEC, rounds=ROUNDS), [began])
    soon(lambda: hall.gate.view.state.orders)
    return hall


def test_the_homes_are_reset_and_only_the_finals_slip_logs_in(practised):
    def logs_in(password):
        answer = practised.request("login", "/", data={"seat": "1", "password": password})
        return answer.status_code == 307

    clock = practised.gate.view.state.recorded
    slips = [round_password(KEYS, each.name, "anna", clock) for each in ROUNDS]
    assert list(map(logs_in, [KEYS.password("anna"), *slips])) == [True, True, True]
    assert practised.desk("cho").json()["next"] == {
        "name": "final",
        "resets": True,
        "prepared": False,
    }
    assert "empty homes" in practised.desk("cho", "start", round="final").json()["error"]

    assert (practised.homes / "anna/crib.txt").exists()
    practised.desk("cho", "prepare", round="final").raise_for_status()
    soon(lambda: practised.desk("cho").json()["next"]["prepared"])
    assert list(map(logs_in, [KEYS.password("anna"), *slips])) == [False, False, True]
    assert not practised.desk("cho", "start", round="final").json()["result"]["waiting"]
    soon(lambda: len(practised.gate.view.state.recorded.started_rounds) == 2)
    assert list(map(logs_in, [KEYS.password("anna"), *slips])) == [False, False, True]
    assert not list((practised.homes / "anna").iterdir())


def test_the_desk_starts_no_round_on_an_open_seat_even_regardless(hall, fake_api):
    seat = fake_api.get(SEAT_PODS, "seat-01-0")
    seat["metadata"]["annotations"][NETWORK] = OPEN
    fake_api.put(SEAT_PODS, seat)
    told = hall.desk("cho", "start", round="final", regardless="yes").json()
    assert ("closed to the network" in told["error"], fake_api.orders) == (True, [])


def test_a_prepare_that_arrives_again_never_clears_the_homes_twice(practised):
    def prepare():
        return practised.desk("cho", "prepare", round="final", id="a" * 16).raise_for_status()

    prepare()
    (kept := practised.homes / "anna/kept.txt").write_text("the final's")
    prepare()
    practised.gate.start("final")
    for kind in ("pause", "end"):
        practised.gate.give(kind)
    prepare()
    assert kept.exists()
    assert "already been started" in practised.desk("cho", "prepare", round="final").text


def test_the_checklist_and_the_start_say_what_is_missing(practised, fake_api):
    def checklist():
        return practised.desk("cho", "checklist", round="final").json()["result"]

    fake_api.seat("seat-02", ready=False, worker="far away")
    soon(lambda: checklist()["down"] == ["seat-02"])
    missing = {"prepared": False, "uncollected": ["practice"], "tasks": []}
    assert missing.items() <= checklist().items()
    practised.desk("cho", "prepare", round="final").raise_for_status()
    soon(lambda: checklist()["prepared"])
    assert practised.desk("cho", "start", round="final", seen="3").json()["outdated"] == "no tasks"

    (task := share.OWN / "tasks/final/spirals").mkdir(parents=True)
    (task / "statement.md").write_text("Untangle them.")
    Tasks(share.OWN).stage("final")
    practised.seat("seat-01", "now", (1, 0)).raise_for_status()
    soon(lambda: checklist()["absent"] == ["seat-02"])
    assert checklist()["tasks"] == ["spirals"]
