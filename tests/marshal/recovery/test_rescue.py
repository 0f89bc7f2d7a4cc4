"""Seats that are still marked when their worker is back in service, as after `node admit`."""

from unittest.mock import Mock

import pytest

from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.kube_objects import SEAT_PODS
from olympiad.marshal.recovery import peers, rescue
from olympiad.marshal.recovery.model.marks import FENCED, MOVING, SINCE, marks_on
from tests.marshal.homes import spec, started


@pytest.fixture
def marks_after_a_look(fake_api, monkeypatch):
    def look(marks, *, answers=True):
        fake_api.deploy(spec(), [started()])
        pod = fake_api.seat("seat-01")
        pod["metadata"]["annotations"] = dict.fromkeys(marks, "1")
        pod["metadata"]["labels"]["olympiad/role"] = "contestant"
        pod["spec"]["containers"] = [{"resources": {"requests": {}}}]
        warden = rescue.Rescue(Mock())
        warden.state, warden.seats = record.fetch()[0], {"seat-01-0": fake_api.put(SEAT_PODS, pod)}
        ready = {"conditions": [{"type": "Ready", "status": "True"}]}
        warden.nodes = {"worker-1": {"metadata": {"name": "worker-1"}, "spec": {}, "status": ready}}
        monkeypatch.setattr(peers, "poll", lambda _: {"worker-1": answers})
        warden.look()
        return {*marks_on(fake_api.get(SEAT_PODS, "seat-01-0"))}

    return look


def test_a_seat_is_stranded_no_longer_once_its_worker_answers(marks_after_a_look):
    assert marks_after_a_look([SINCE], answers=False) == {SINCE}
    assert marks_after_a_look([SINCE]) == set()


def test_a_move_that_had_begun_goes_on_but_only_after_the_fence(marks_after_a_look, monkeypatch):
    assert marks_after_a_look([SINCE, MOVING]) == {SINCE, MOVING}
    monkeypatch.setattr(rescue, "FENCE_SECONDS", -1)
    assert marks_after_a_look([SINCE, MOVING]) == {SINCE, MOVING, FENCED}
