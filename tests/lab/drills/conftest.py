import os

import pytest

from olympiad.lab.cluster import Lab
from olympiad.lab.event import LabEvent
from olympiad.lab.hardware import Hardware
from tests.lab.drills.places import occupy
from tests.lab.hall.hall import Hall

HARDWARE = Hardware.for_seats(9)


@pytest.fixture(scope="package")
def hall(supplies, beside_the_cache):
    """Nine places, five contestants and two of the jury, in the middle of a round."""
    lab = Lab(beside_the_cache / "drills")
    try:
        lab.start(supplies, owner=os.getpid())
        HARDWARE.advertise(lab)
        (event := LabEvent(lab)).prepare(HARDWARE, 5)
        event.set(
            seats={"memory": "1Gi", "scratch": "64Mi", "readyTimeout": "5m"},
            roles={"jury": {"count": 2}},
        )
        hall = Hall(event)
        hall.deploy()
        occupy(hall, "worker-2")
        hall.olympiad("round", "start", "final", "--for", "5h")
        yield hall
    finally:
        lab.remove()
