"""One hall for all the tests in this folder. Each leaves it as it was."""

import subprocess
import sys

import pytest

from olympiad.lab.layout import VENUE_HOST
from tests.lab.hall.hall import ALLOWED_PORT, SEATS, Hall, new_cluster

LISTEN = (
    "import socket, sys;"
    "open_ = [socket.create_server(('', int(port)), backlog=4096) for port in sys.argv[1:]];"
    "print(flush=True); sys.stdin.read()"
)


@pytest.fixture(scope="package")
def hall(supplies, beside_the_cache):
    with new_cluster(beside_the_cache / "hall", supplies, SEATS) as event:
        judge = {"name": "judge", "cidr": f"{VENUE_HOST}/32", "ports": [ALLOWED_PORT]}
        event.set(
            event={"timezone": "Asia/Tokyo"},
            seats={"shm": "96Mi", "scratch": "64Mi", "readyTimeout": "10m"},
            network={"allow": [judge | {"hostnames": ["judge.test"]}]},
        )
        hall = Hall(event)
        hall.up()
        yield hall


@pytest.fixture(autouse=True)
def _nothing_left_behind(hall):
    """What a test adds to a home, the data or the models is removed after it."""

    def entries():
        patterns = "homes/*/*", "datasets/*", "models/*"
        return {path for pattern in patterns for path in hall.lab.share.glob(pattern)}

    before = entries()
    yield
    subprocess.run(["rm", "-rf", "--", *entries() - before], check=True)


@pytest.fixture(scope="module")
def kernel(hall):
    with hall.kernel("seat-01") as kernel:
        yield kernel


@pytest.fixture(scope="module")
def venue(hall):
    command = hall.inside(sys.executable, "-c", LISTEN, ALLOWED_PORT, 22, 2049)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as listener:
        assert listener.stdout.readline()
        yield
