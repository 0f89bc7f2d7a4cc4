"""Deploying a hall that is in use again, and removing it."""

import base64
import json
import re
import shutil

import pytest

from olympiad.errors import OlympiadError
from olympiad.lab.hardware import Hardware
from olympiad.lab.layout import VENUE_HOST
from tests.lab.hall.hall import ALLOWED_PORT, OLYMPIAD, SEATS
from tests.lab.hall.test_network import probe
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("deploys the hall again and again")]


def test_a_second_up_changes_nothing(hall):
    before = hall.processes()
    hall.event.pulumi.run("up", "--yes", "--skip-preview", "--expect-no-changes")
    hall.event.pulumi.run("refresh", "--yes", "--skip-preview")
    hall.event.pulumi.run("preview", "--expect-no-changes")
    assert hall.processes() == before


def test_changes_that_need_no_restart_restart_nothing_and_delete_no_home(hall, venue):
    """One more seat, a moved kubeconfig, respelt hosts and a withdrawn destination; and back."""

    def reaches_the_judge():
        return json.loads(kernel.run(probe({"it": ("tcp", VENUE_HOST, ALLOWED_PORT)})))["it"]

    before, late = hall.processes(), f"seat-{SEATS + 1:02}"
    moved = shutil.copy(hall.lab.kubeconfig, hall.event.folder / "moved.yaml")
    elsewhere = {"name": "judge", "cidr": VENUE_HOST, "ports": 9, "hostnames": "judge.test"}
    changes = {
        "seats": {"count": SEATS + 1},
        "cluster": {"kubeconfig": str(moved)},
        "pools": {"simulated": Hardware.for_seats(SEATS).pool | {"hosts": ["worker-[1:3]"]}},
        "network": {"allow": [elsewhere]},
    }
    with hall.kernel("seat-01") as kernel:
        with hall.changed(**changes):
            assert hall.up()[-1] == f"{SEATS + 1} of {SEATS + 1} seats ready"
            assert hall.processes().items() > before.items()
            labels = [node["metadata"]["labels"] for node in hall.get("nodes").values()]
            assert [each["olympiad/pool"] for each in labels] == ["simulated"] * 3
            eventually(lambda: not reaches_the_judge())
            with hall.kernel(late) as theirs:
                theirs.run("open('work.txt', 'w').write('late but kept')")
        eventually(reaches_the_judge)
    assert late not in hall.urls
    eventually(lambda: hall.pod(late) is None)
    assert hall.processes() == before
    assert (hall.lab.share / "homes" / late / "work.txt").read_text() == "late but kept"


@pytest.mark.release
def test_stuck_seats_are_named_with_their_reasons_and_the_next_up_mends_them(hall):
    """All restart with an image that does not exist, and one worker cannot hold them all."""
    said = []
    hall.lab.kubectl("cordon", "worker-2", "worker-3")
    with hall.changed(seats={"image": "localhost:1/missing:1", "readyTimeout": "40s"}):
        try:
            with pytest.raises(OlympiadError) as failure:
                hall.event.pulumi.up(said.append)
        finally:
            hall.lab.kubectl("uncordon", "worker-2", "worker-3")
    no_image = r"seat-0\d.*: unable to pull the image.*localhost:1"
    no_room = r"seat-0\d.*: without a worker.*: 0/3 nodes are available: .*were unschedulable"
    assert failure.match(no_image)
    assert failure.match(no_room)
    assert "Traceback" not in str(failure.value)
    assert any(re.match(r"0 of 4 seats ready; .*\d without a worker", line) for line in said)
    assert any(re.match(f"warning: ({no_image}|{no_room})", line) for line in said)
    with hall.kernel("seat-01") as kernel:
        assert kernel.run("print('back')") == "back"


def test_a_host_that_is_no_node_is_refused(hall):
    pool = Hardware.for_seats(SEATS).pool | {"hosts": ["worker-[1:4]"]}
    with hall.tried(pools={"simulated": pool}), pytest.raises(OlympiadError) as failure:
        hall.event.pulumi.run("preview")
    assert "no node with the name or address worker-4; its nodes are worker-1" in str(failure.value)


def test_no_secret_is_in_the_state_or_the_output(hall):
    pulumi = hall.event.pulumi
    secrets = [pulumi.run("config", "get", "secret").strip(), *hall.passwords.values()]
    for secret in hall.get("secrets").values():
        for name, encoded in secret["data"].items():
            text = base64.b64decode(encoded).decode()
            is_public = name == "tls.crt" or text == "{}"  # This hall's seats have no `env`.
            secrets += [] if is_public else [encoded, json.dumps(text).strip('"')]
    state = hall.lab.folder / "run/.pulumi"
    seen = [path.read_text() for path in state.rglob("*") if path.is_file()]
    seen += [hall.event.stack_file.read_text(), pulumi.run("preview", "--diff", "--show-sames")]
    assert sum("seat-01" in text for text in seen) > 1
    assert not [secret for secret in secrets if any(secret in text for text in seen)]


@pytest.mark.release
def test_down_removes_all_but_the_homes_even_after_a_killed_first_up_and_up_finds_them(hall):
    def assert_nothing_is_left():
        assert "olympiad" not in hall.lab.kubectl("get", "ns,pv,priorityclasses,clusterroles")
        assert "olympiad" not in hall.lab.kubectl("get", "nodes", "--show-labels")

    passwords = hall.passwords
    with hall.kernel("seat-04") as kernel:
        kernel.run("open('work.txt', 'w').write('kept')")
    hall.olympiad("down", "--yes", "--force")
    assert_nothing_is_left()

    with hall.doomed(*OLYMPIAD, "up", "--yes"):
        eventually(lambda: len(hall.get("statefulsets")) == SEATS, pause=0.05)
    assert "StatefulSet" not in hall.event.pulumi.run("stack", "export")
    hall.olympiad("down", "--yes", "--force")
    assert_nothing_is_left()

    hall.up()
    assert hall.passwords == passwords
    with hall.contestant("seat-04") as visit:
        assert visit.request("GET", "/files/work.txt").text == "kept"
