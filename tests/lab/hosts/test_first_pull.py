"""A new image for the seats, over a slow uplink."""

import re
import sys

import pytest

from tests.events import CHECKOUT
from tests.lab.hosts import slow_registry
from tests.lab.hosts.venue import AGENTS
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("waits for a slow pull"), pytest.mark.release]


def test_one_worker_has_the_image_before_another_asks_and_its_bytes_show(
    deployed, supplies, tmp_path
):
    (blobs,) = supplies.images.glob("io.containerd.content.*/blobs/sha256")
    registry = ("env", "-C", CHECKOUT, sys.executable, "-m", slow_registry.__name__, blobs)
    with (
        deployed.serving(log := tmp_path / "log", *registry),
        deployed.changed(seats={"image": slow_registry.IMAGE, "readyTimeout": "90s"}),
    ):
        eventually(lambda: "listens" in log.read_text())
        done = deployed.run_olympiad("up", "--yes")
        deployed.seats_answer()
    pulls = re.findall(r"^(begins|ends) (.*)", log.read_text(), re.M)
    assert "code 404" in log.read_text()
    assert [what for what, _ in pulls] == ["begins", "ends"] * len(AGENTS)
    assert len({worker for _, worker in pulls}) == len(AGENTS)
    sizes = [int(size) for size in re.findall(r"Image: .* (\d+)Mi received by 1 ", done.stderr)]
    assert len(sizes) > 1, done.stderr
    assert slow_registry.SIZE_MIB / 3 < sizes[-1] < slow_registry.SIZE_MIB * 1.2
