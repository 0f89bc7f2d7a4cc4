"""The hall shows by itself that its seats are closed, and says so when they are not."""

import pytest

from olympiad.errors import OlympiadError
from olympiad.lab.faults import unenforced
from olympiad.marshal.hall.model import isolation
from tests.waiting import eventually

pytestmark = pytest.mark.lab


def results(hall):
    pods = [*hall.get("pods").values(), *hall.get("pods", "olympiad-system").values()]
    return {isolation.name_of(p): isolation.result_on(p) for p in filter(isolation.is_tested, pods)}


def test_a_deployment_ends_with_every_seat_and_worker_shown_to_be_closed(hall):
    names = [*hall.urls, *(f"worker {name}" for name in hall.get("nodes"))]
    eventually(lambda: results(hall) == dict.fromkeys(names, "closed"))


@pytest.mark.slow("deploys three times, and waits for a finding")
@pytest.mark.release
def test_a_worker_that_enforces_no_policy_fails_a_deployment_and_stops_a_start(hall):
    worker = hall.pod("seat-01")["spec"]["nodeName"]
    with unenforced(hall.lab, worker):
        hall.delete_pod("seat-01")
        said = hall.olympiad("up", "--yes", status=1)
        assert "NetworkPolicy is not enforced for seat-01" in " ".join(said.split())
        there = {seat for seat in hall.urls if hall.pod(seat)["spec"]["nodeName"] == worker}
        found = {name for name, result in results(hall).items() if result != "closed"}
        assert found == {*there, f"worker {worker}"}
        with pytest.raises(OlympiadError, match="NetworkPolicy is not enforced"):
            hall.up()
        said = hall.olympiad("round", "start", "final", "--for", "1h", status=1)
        assert "NetworkPolicy is not enforced" in said
        assert "NetworkPolicy is not enforced" in str(hall.json("status")["warnings"])
        assert hall.journal("network open", "seat-01")
    hall.up()
    assert set(results(hall).values()) == {"closed"}
    assert "NetworkPolicy" not in str(hall.json("status")["warnings"])
