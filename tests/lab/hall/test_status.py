"""`olympiad status`, `seat restart` and `seat reset`."""

import json
import signal
import subprocess
import sys
from operator import itemgetter

import pytest

from olympiad.staff.client.visit import CellFailed
from tests.waiting import eventually

pytestmark = pytest.mark.lab


@pytest.fixture
def status(hall, olympiad):
    def status():
        seats = json.loads(olympiad("status", "--json", "-C", hall.event.folder).out)["seats"]
        return {seat["id"]: seat for seat in seats}

    return status


def test_every_seat_has_its_worker_memory_and_disk(hall, status, olympiad):
    eventually(lambda: all(seat["memory"] and seat["disk"] for seat in status().values()))
    for name, seat in status().items():
        assert (seat["state"], seat["node"]) == ("ready", hall.pod(name)["spec"]["nodeName"])
        assert 20 * 2**20 < seat["memory"]["used"] < seat["memory"]["limit"]
    shown = olympiad("status", "-C", hall.event.folder).out
    print(shown)
    assert "4 of 4 ready" in shown


def test_a_restart_is_counted_and_explained(hall, status):
    kill = ("sh", "-c", "(sleep 1; kill -KILL -1) >/dev/null 2>&1 &")

    def crash():
        expected = status()["seat-03"]["restarts"] + 1, "ready"
        hall.lab.kubectl("exec", "-n", "olympiad", "seat-03-0", "--", *kill)
        eventually(lambda: itemgetter("restarts", "state")(status()["seat-03"]) == expected)
        return status()["seat-03"]["why"]

    if (why := crash()).endswith("cause unknown"):  # The kubelet collects garbage once a minute.
        why = crash()
    assert "exit status 137" in why


def test_watching_goes_on_until_it_is_interrupted(hall):
    command = [
        sys.executable,
        "-m",
        "olympiad",
        "status",
        "--watch",
        "--json",
        "-C",
        hall.event.folder,
    ]
    with subprocess.Popen(
        ["env", "--default-signal=INT", *command], stdout=subprocess.PIPE
    ) as watch:
        looks = [json.loads(watch.stdout.readline()) for _ in range(2)]
        watch.send_signal(signal.SIGINT)
        watch.communicate()
    assert (watch.returncode, [len(look["seats"]) for look in looks]) == (0, [4, 4])


def test_a_restart_keeps_the_work_and_a_reset_mends_the_environment(hall, olympiad):
    with hall.kernel("seat-03") as kernel:
        kernel.run(
            "import pathlib, site\n"
            "packages = pathlib.Path(site.getusersitepackages())\n"
            "packages.mkdir(parents=True, exist_ok=True)\n"
            "(packages / 'numpy.py').write_text('raise ImportError(\"broken\")')\n"
            "pathlib.Path('answer.txt').write_text('42'); pathlib.Path('/tmp/junk').touch()"
        )
    others = {pod: process for pod, process in hall.processes().items() if pod != "seat-03-0"}

    assert olympiad("seat", "restart", "3", "-C", hall.event.folder).out == "seat-03 is ready.\n"
    with hall.kernel("seat-03") as kernel:
        assert kernel.run("import os; print(os.path.exists('/tmp/junk'))") == "False"
        with pytest.raises(CellFailed, match="broken"):
            kernel.run("import numpy")

    assert (
        ".local.before-reset-" in olympiad("seat", "reset", "seat-03", "-C", hall.event.folder).out
    )
    with hall.kernel("seat-03") as kernel:
        assert kernel.run("import numpy; print(open('answer.txt').read())") == "42"
    assert list(hall.home("seat-03").glob(".local.before-reset-*/**/numpy.py"))
    assert others.items() < hall.processes().items()
