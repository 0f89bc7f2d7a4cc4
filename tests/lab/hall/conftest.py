"""One hall for all the tests in this folder. Each leaves it as it was."""

import os

import pytest

from olympiad.lab.cluster import Lab
from olympiad.lab.event import LabEvent
from olympiad.lab.hardware import Hardware
from olympiad.lab.layout import VENUE_HOST
from tests.lab.hall.hall import ALLOWED_PORT, SEATS, Hall


@pytest.fixture(scope="package")
def hall(supplies, beside_the_cache):
    lab = Lab(beside_the_cache / "hall")
    try:
        lab.start(supplies, owner=os.getpid())
        event, hardware = LabEvent(lab), Hardware.for_seats(SEATS)
        hardware.advertise(lab)
        event.prepare(hardware, SEATS)
        judge = {"name": "judge", "cidr": f"{VENUE_HOST}/32", "ports": [ALLOWED_PORT]}
        event.set(
            event={"timezone": "Asia/Tokyo"},
            seats={"shm": "96Mi", "scratch": "64Mi", "readyTimeout": "10m"},
            network={"allow": [judge | {"hostnames": ["judge.test"]}]},
        )
        hall = Hall(event)
        hall.up()
        yield hall
    finally:
        lab.remove()


@pytest.fixture(scope="module")
def kernel(hall):
    with hall.kernel("seat-01") as kernel:
        yield kernel
