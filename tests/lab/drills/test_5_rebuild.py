"""The whole cluster is lost. The event folder and the share are all that is left."""

import os
import shutil
import subprocess
import sys

import pytest

from olympiad.lab import faults
from tests.lab.drills.conftest import HARDWARE
from tests.lab.drills.places import CONTESTANTS, await_rescue, contestants, occupy
from tests.lab.drills.working import undisturbed, working
from tests.waiting import eventually

pytestmark = pytest.mark.lab


def replace_the_cluster(hall, supplies):
    """Pulumi's state is kept, and still describes the old one."""
    lab, state = hall.lab, hall.lab.folder / "state"
    shutil.move(lab.folder / "run/.pulumi", state)
    lab.start(supplies, port=lab.port, owner=os.getpid())
    shutil.move(state, lab.folder / "run/.pulumi")
    hall.event.pulumi.install_plugin("kubernetes", lab.folder / "run/provider")
    HARDWARE.advertise(lab)


def certificate(hall):
    return hall.get("secrets")["wildcard"]["data"]


def test_a_rebuilt_hall_has_the_same_passwords_certificate_homes_and_clock(hall, supplies):
    before = hall.passwords, hall.urls, certificate(hall)
    deadline = hall.json("round", "status")["round"]["deadline"]
    with working(hall, CONTESTANTS) as people:
        replace_the_cluster(hall, supplies)
    hall.deploy("--afresh")
    assert (hall.passwords, hall.urls, certificate(hall)) == before
    assert hall.json("round", "status")["round"]["deadline"] == deadline
    for seat, person in people.items():
        with hall.contestant(seat) as visit:
            assert int(visit.request("GET", f"/files/{person.file}").text) >= person.saved


def test_on_the_new_cluster_seats_leave_a_worker_whose_kubelet_stays_away(hall):
    def returns():
        return [entry["worker"] for entry in hall.journal("worker back")].count("worker-3")

    occupy(hall, "worker-3")
    victims, others = contestants(hall, "worker-3")
    before = returns()
    with undisturbed(hall, others), working(hall, victims):
        with faults.stopped(hall.lab, "^kubelet .*worker-3"):
            await_rescue(hall, victims, "worker-3")
        eventually(lambda: returns() > before)


def test_down_removes_what_a_killed_first_up_made_though_the_state_is_empty(hall):
    hall.olympiad("down", "--yes", "--force")
    command, event = [sys.executable, "-m", "olympiad", "up", "--yes"], hall.event
    with subprocess.Popen(
        command, cwd=event.folder, env=event.pulumi.environment, start_new_session=True
    ) as run:
        eventually(lambda: len(hall.get("statefulsets")) == 7, pause=0)
        hall.kill(run)
    assert "StatefulSet" not in event.pulumi.run("stack", "export")
    hall.olympiad("down", "--yes", "--force")
    assert "olympiad" not in hall.lab.kubectl("get", "ns,pv,priorityclasses,clusterroles")
    assert "olympiad" not in hall.lab.kubectl("get", "nodes", "--show-labels")
    assert all(any(hall.home(seat).iterdir()) for seat in CONTESTANTS)
