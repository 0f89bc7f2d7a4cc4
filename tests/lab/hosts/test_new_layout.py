"""`gpu.extra` is added to a hall on bare hosts. A thread stands in for NVIDIA's MIG manager."""

import threading
from contextlib import contextmanager

import pytest

from olympiad.cluster.readiness.workers import LAYOUT, LAYOUT_STATE
from olympiad.lab.hardware import Hardware
from tests.lab.hosts.venue import AGENTS, Stage

pytestmark = [pytest.mark.lab, pytest.mark.slow("deploys on seven hosts"), pytest.mark.release]


@contextmanager
def mig_managers(venue):
    """By worker, what was so when its layout changed: the layout, the cordon and the seats."""
    cuts, enough = {}, threading.Event()

    def manage():
        while not enough.wait(0.3):
            for name, node in venue.get("nodes").items():
                layout = node["metadata"]["labels"].get(LAYOUT, "3x2g.20gb")
                if layout != "3x2g.20gb" and name not in cuts:
                    seats = [
                        n for n, p in venue.get("pods").items() if p["spec"].get("nodeName") == name
                    ]
                    cuts[name] = layout, node["spec"].get("unschedulable"), seats
                    venue.lab.kubectl("label", "node", name, f"{LAYOUT_STATE}=success")

    (thread := threading.Thread(target=manage)).start()
    try:
        yield cuts
    finally:
        enough.set()
        thread.join()


def test_the_cards_are_cut_anew_only_once_their_seats_have_stopped(deployed):
    venue, hardware = deployed, Hardware.for_seats(3, extra=True)
    venue.stage = Stage.SPENT
    (venue.home("seat-01") / "kept.txt").write_text("work")
    venue.event.set(pools={"simulated": hardware.pool | {"hosts": AGENTS}}, seats=hardware.seat)
    with mig_managers(venue) as cuts:
        said = venue.run_olympiad("preview")
        assert "will be cut anew" in " ".join((said.stdout + said.stderr).split())
        assert not cuts
        venue.deploy()
    assert cuts == dict.fromkeys(AGENTS, ("3x2g.20gb-1x1g.20gb", True, []))
    assert not any(node["spec"].get("unschedulable") for node in venue.get("nodes").values())
    assert venue.json("status")["extra"] == {"planned": 2, "offered": 2, "sheltered": []}
    venue.seats_answer()
    assert (venue.home("seat-01") / "kept.txt").read_text() == "work"
