import asyncio

import pytest

from olympiad.cluster.kube import Access
from olympiad.cluster.readiness.diagnosis import Holdup
from olympiad.cluster.readiness.wait import Lookout, describe, wait_for_hall
from olympiad.errors import OlympiadError
from tests.events import own_cluster, plan

STUCK = {"seat-01": Holdup("crashing", "exit status 1"), "seat-02": Holdup("starting")}


def test_a_complaint_is_told_once_and_only_when_it_has_lasted():
    lookout = Lookout()
    told = [list(lookout.newly_stuck(STUCK, now)) for now in (0, 29, 30, 99)]
    assert told == [[], [], ["seat-01"], []]


def test_a_complaint_that_passed_starts_afresh():
    lookout = Lookout()
    told = [lookout.newly_stuck(seen, now) for seen, now in ((STUCK, 0), ({}, 20), (STUCK, 40))]
    assert told == [{}, {}, {}]


def test_a_hall_with_one_trouble_gets_one_line():
    many = {f"seat-{number:02}": Holdup("crashing", f"why {number}") for number in range(1, 67)}
    (line,) = describe(many)
    assert line.endswith("seat-08 and 58 more: crashing (seat-01): why 1")


def test_an_api_server_that_stays_away_is_named(tmp_path):
    own_cluster(tmp_path)
    waiting = wait_for_hall(
        Access.from_file(tmp_path / "kubeconfig"), plan({"seats.readyTimeout": "0s"}), print, print
    )
    with pytest.raises(OlympiadError, match=r"away: the cluster at https://127\.0\.0\.1:1 failed"):
        asyncio.run(waiting)
