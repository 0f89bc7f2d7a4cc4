"""`pulumi up` on a hall that is in use."""

import base64
import json
import re
import shutil

import pytest

from olympiad.errors import OlympiadError
from olympiad.lab.hardware import Hardware
from tests.lab.hall.hall import SEATS
from tests.waiting import eventually

pytestmark = pytest.mark.lab


def test_a_second_up_changes_nothing(hall):
    before = hall.processes()
    hall.event.pulumi.run("up", "--yes", "--expect-no-changes")
    hall.event.pulumi.run("refresh", "--yes", "--skip-preview")
    hall.event.pulumi.run("preview", "--expect-no-changes")
    assert hall.processes() == before


def test_one_more_seat_and_back_restarts_no_other_and_deletes_no_home(hall):
    before, late = hall.processes(), f"seat-{SEATS + 1:02}"
    with hall.changed(seats={"count": SEATS + 1}):
        assert hall.up()[-1] == f"{SEATS + 1} of {SEATS + 1} seats ready"
        assert hall.processes().items() > before.items()
        password = hall.passwords[late]
        with hall.kernel(late) as kernel:
            kernel.run("open('work.txt', 'w').write('late but kept')")
    assert late not in hall.urls
    eventually(lambda: hall.pod(late) is None)
    assert hall.processes() == before
    assert (hall.lab.share / "homes" / late / "work.txt").read_text() == "late but kept"

    with hall.changed(seats={"count": SEATS + 1}):
        hall.up()
        assert hall.passwords[late] == password
        with hall.contestant(late) as visit:
            assert visit.request("GET", "/files/work.txt").text == "late but kept"


def test_a_moved_kubeconfig_and_respelt_hosts_replace_nothing(hall):
    before = hall.processes()
    moved = shutil.copy(hall.lab.kubeconfig, hall.event.folder / "moved.yaml")
    pool = Hardware.for_seats(SEATS).pool | {"hosts": ["worker-[1:3]"]}
    with hall.changed(cluster={"kubeconfig": str(moved)}, pools={"simulated": pool}):
        hall.up()
        pools = [node["metadata"]["labels"]["olympiad/pool"] for node in hall.get("nodes").values()]
        assert pools == ["simulated"] * 3
    assert hall.processes() == before


def test_a_stuck_seat_is_named_with_the_reason(hall):
    hall.lab.kubectl("cordon", "--selector=olympiad/pool")
    with hall.changed(seats={"count": SEATS + 1, "readyTimeout": "40s"}):
        said = []
        try:
            with pytest.raises(OlympiadError) as failure:
                hall.event.pulumi.up(said.append)
        finally:
            hall.lab.kubectl("uncordon", "--selector=olympiad/pool")
    stuck = (
        r"seat-05.*: without a worker.*: 0/3 nodes are available: 3 node\(s\) were unschedulable"
    )
    assert "4 of 5 seats ready; 1 without a worker" in said
    assert any(re.match(f"warning: {stuck}", line) for line in said)
    assert failure.match(stuck)
    assert "Traceback" not in str(failure.value)


def test_a_wrong_image_is_named_and_the_next_up_mends_it(hall):
    with (
        hall.changed(seats={"image": "localhost:1/missing:1", "readyTimeout": "40s"}),
        pytest.raises(OlympiadError, match=r"seat-01, .*: unable to pull the image.*localhost:1"),
    ):
        hall.up()
    with hall.kernel("seat-01") as kernel:
        assert kernel.run("print('back')") == "back"


def test_a_host_that_is_no_node_is_refused(hall):
    pool = Hardware.for_seats(SEATS).pool | {"hosts": ["worker-[1:4]"]}
    with hall.changed(pools={"simulated": pool}), pytest.raises(OlympiadError) as failure:
        hall.event.pulumi.run("preview")
    assert "no node with the name or address worker-4; its nodes are worker-1" in str(failure.value)


def test_no_secret_is_in_the_state_or_the_output(hall):
    pulumi = hall.event.pulumi
    secrets = [pulumi.run("config", "get", "secret").strip(), *hall.passwords.values()]
    for secret in hall.get("secrets").values():
        for name, encoded in secret["data"].items():
            text = base64.b64decode(encoded).decode()
            secrets += [] if name == "tls.crt" else [encoded, json.dumps(text).strip('"')]
    state = hall.lab.folder / "run/.pulumi"
    seen = [path.read_text() for path in state.rglob("*") if path.is_file()]
    seen += [hall.event.stack_file.read_text(), pulumi.run("preview", "--diff", "--show-sames")]
    assert sum("seat-01" in text for text in seen) > 1
    assert not [secret for secret in secrets if any(secret in text for text in seen)]


def test_destroy_leaves_the_homes_and_up_finds_them(hall):
    passwords = hall.passwords
    with hall.kernel("seat-04") as kernel:
        kernel.run("open('work.txt', 'w').write('kept')")
    hall.event.pulumi.run("destroy", "--yes", "--skip-preview")
    assert not [name for name in hall.get("namespaces") if name.startswith("olympiad")]
    assert not hall.get("persistentvolumes")
    assert not hall.lab.kubectl("get", "nodes", "--selector=olympiad/pool", "--output=name")
    hall.up()
    assert hall.passwords == passwords
    with hall.contestant("seat-04") as visit:
        assert visit.request("GET", "/files/work.txt").text == "kept"
