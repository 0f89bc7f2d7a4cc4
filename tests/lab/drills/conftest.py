"""One hall for all the drills. Each says where it needs the seats to be, and so runs alone."""

import pytest

from olympiad.lab import faults
from olympiad.lab.layout import WORKERS
from tests.lab.drills.places import CONTESTANTS, await_order, is_fenced
from tests.lab.drills.rebuilding import replace_the_cluster
from tests.lab.hall.hall import Hall, new_cluster


@pytest.fixture(scope="package")
def hall_as_left(supplies, beside_the_cache):
    """Nine places, five contestants and two of the jury, in the middle of a round."""
    with new_cluster(beside_the_cache / "drills", supplies, len(CONTESTANTS), extra=True) as event:
        event.set(
            seats={"memory": "1Gi", "scratch": "64Mi", "readyTimeout": "5m"},
            roles={"jury": {"count": 2}},
        )
        hall = Hall(event)
        hall.deploy()
        hall.olympiad("round", "start", "final", "--for", "5h")
        yield hall


@pytest.fixture
def hall(hall_as_left, supplies):
    """With every worker in service and every seat up, whatever the last drill did."""
    hall = hall_as_left
    if not all(faults.is_on(hall.lab, worker) for worker in WORKERS):
        replace_the_cluster(hall, supplies)
        hall.deploy("--afresh")
    if hall.json("round", "status")["blackout"]:
        hall.olympiad("round", "resume")
    hall.lab.kubectl("uncordon", *WORKERS)
    for worker in WORKERS:
        if is_fenced(hall, worker):
            hall.olympiad("node", "admit", worker)
    await_order(hall)
    return hall
