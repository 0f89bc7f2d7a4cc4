"""The whole hall goes down across its deadline: once with its cluster kept, and once without."""

import os
import signal
import time

import pytest

from olympiad.lab.faults import stopped, without_power
from olympiad.marshal.clock.model.blackout import GAP_SECONDS
from olympiad.marshal.hall.model.kube_objects import is_ready
from tests.lab.drills.places import CONTESTANTS
from tests.lab.drills.rebuilding import replace_the_cluster
from tests.lab.hall.hall import Hall, new_cluster
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("it boots two clusters"), pytest.mark.release]

SEAT, SECONDS = "seat-01", 30


def assert_paused_as_of(hall, cut, deadline, blackouts):
    eventually(lambda: len(hall.journal("blackout")) >= blackouts, seconds=240)
    eventually(lambda: is_ready(hall.pod(SEAT) or {}))
    clock = eventually(lambda: hall.run_olympiad("round", "status", status=None).stdout)
    assert "The whole hall was down" in clock
    clock = hall.json("round", "status")
    assert clock["now"] > deadline
    assert clock["phase"] == "paused"
    assert clock["round"]["left"] == pytest.approx(deadline - cut, abs=6)
    assert not list(hall.lab.share.glob("marshal/history/*/*/final-*"))


def test_a_hall_that_was_wholly_down_comes_back_paused_and_no_other(supplies, beside_the_cache):
    with new_cluster(beside_the_cache / "blackout", supplies, len(CONTESTANTS)) as event:
        event.set(seats={"count": 1, "readyTimeout": "5m"})
        hall, lab = Hall(event), event.lab
        hall.deploy()

        # Only the steward and the API server are away, and the steward starts anew.
        hall.olympiad("round", "start", "trial", "--for", "1h")
        steward = hall.run_inside("pgrep", "-of", "^python -m olympiad.marshal steward")
        with stopped(lab, "^kube-apiserver"):
            hall.run_inside("kill", "-KILL", steward.strip())
            time.sleep(GAP_SECONDS + 5)
        heartbeat, back = lab.share / "marshal/backup/heartbeat", time.time()
        eventually(lambda: float(heartbeat.read_text()) > back)
        assert (hall.json("round", "status")["phase"], hall.journal("blackout")) == ("running", [])
        hall.olympiad("round", "end", "--yes")
        eventually(lambda: hall.json("round", "status")["phase"] == "over")

        final = "final", "--for", f"{SECONDS}s", "--carry-over", "--yes"
        started = hall.json("round", "start", *final)["round"]
        time.sleep(max(0, started["start"] + 3 - time.time()))
        with without_power(lab):
            cut = time.time()
            time.sleep(GAP_SECONDS + 5)
        assert_paused_as_of(hall, cut, started["deadline"], blackouts=1)

        deadline = hall.json("round", "resume")["round"]["deadline"]
        (resumed,) = eventually(lambda: hall.journal("resume"))
        eventually(lambda: float(heartbeat.read_text()) > resumed["at"] + 1)
        os.kill(int((lab.folder / "run/keeper.pid").read_text()), signal.SIGKILL)
        cut, before = time.time(), len(hall.journal("blackout"))
        eventually(lambda: not lab.running)
        time.sleep(GAP_SECONDS)  # The lab can be rebuilt in less than that.
        replace_the_cluster(hall, supplies)
        hall.deploy("--afresh")
        assert_paused_as_of(hall, cut, deadline, before + 1)

        hall.olympiad("round", "extend", "10m")
        hall.olympiad("round", "resume")
        with hall.kernel(SEAT) as kernel:
            kernel.run("open('answer.py', 'w').write('after both')")
        hall.olympiad("round", "end", "--yes")
        hall.olympiad("collect", "final")
        assert (event.folder / "final" / SEAT / "work/answer.py").read_text() == "after both"
        report = hall.json("report", "final")
        assert report["secondsHallDown"][SEAT] > 2 * GAP_SECONDS
        assert report["restarts"][SEAT] == 2
