"""Roles, with the real scheduler and real network policy. The lab has nine slices."""

import json

import pytest

from olympiad.lab.layout import CONTROL, OUTSIDE, VENUE_HOST
from tests.lab.hall.test_network import probe
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("deploys the hall again and again")]


def running(hall):
    return {
        name[:-2] for name, pod in hall.get("pods").items() if pod["status"]["phase"] == "Running"
    }


@pytest.fixture(scope="module", autouse=True)
def _jury(hall):
    extra = {"name": "archive", "cidr": VENUE_HOST, "ports": 22}
    with hall.changed(roles={"jury": {"count": 6, "internet": True, "allow": extra}}):
        assert hall.up()[-1] == "9 of 10 seats ready; 1 waiting for spare room"
        yield


def test_the_jury_reaches_the_internet_but_not_the_cluster(hall, venue):
    theirs = {
        "the internet": ("tcp", OUTSIDE, 6443),
        "DNS": ("dns", "10.43.0.10", 53),
        "archive": ("tcp", VENUE_HOST, 22),
    }
    nobodys = {
        "the API server": ("tcp", CONTROL, 6443),
        "NFS": ("tcp", VENUE_HOST, 2049),
        "a contestant": ("tcp", hall.pod("seat-01")["status"]["podIP"], 8888),
    }
    for seat, online in ((min(running(hall)), True), ("seat-02", False)):
        with hall.kernel(seat) as kernel:
            reached = json.loads(kernel.run(probe(theirs | nobodys)))
        assert reached == dict.fromkeys(theirs, online) | dict.fromkeys(nobodys, False)


def test_check_knows_each_roles_terms_and_leaves_out_a_seat_that_waits(hall, venue, olympiad):
    done = olympiad("check", "--json", "--skip", "gpu,quota,speed", "-C", hall.event.folder)
    report = json.loads(done.out)
    assert (report["verdict"], report["waiting"]) == ("go", list(hall.urls.keys() - running(hall)))


@pytest.mark.release
def test_the_jury_gives_way_to_a_late_contestant_and_returns(hall):
    before, processes = running(hall), hall.processes()
    with hall.changed(seats={"count": 5}):
        hall.up()
        (gone,) = before - running(hall)
        assert gone.startswith("jury")
        assert running(hall) - before == {"seat-05"}
        assert all(
            hall.processes()[f"{seat}-0"] == processes[f"{seat}-0"] for seat in before - {gone}
        )
    eventually(lambda: len(running(hall) - {"seat-05"}) == 9)
