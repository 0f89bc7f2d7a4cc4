"""Runs of Pulumi that are killed, in the middle of a round."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from olympiad.lab.layout import VENUE_HOST
from tests.lab.drills.places import CONTESTANTS
from tests.lab.drills.working import undisturbed
from tests.waiting import eventually

pytestmark = pytest.mark.lab

OLYMPIAD_UP = (sys.executable, "-m", "olympiad", "up", "--yes")
PULUMI_UP = ("pulumi", "up", "--yes", "--skip-preview")
ARCHIVE = {"name": "archive", "cidr": VENUE_HOST, "ports": 22, "hostnames": ["archive.test"]}
LARGER = {"jury": {"count": 4, "allow": ARCHIVE}}


def locks(hall):
    return list((hall.lab.folder / "run/.pulumi/locks").rglob("*.json"))


def specs(hall):
    kinds = "pv,pvc,secrets,statefulsets,services,ingresses,networkpolicies,configmaps"
    ours = ("-A", "--selector=app.kubernetes.io/part-of", "-o", "json")
    items = json.loads(hall.lab.kubectl("get", kinds, *ours))["items"]
    return {
        (each["kind"], each["metadata"].get("namespace"), each["metadata"]["name"]): (
            each["metadata"]["labels"],
            each["kind"] == "StatefulSet" and each["spec"],
        )
        for each in items
    }


@contextmanager
def started(hall, command, **sections):
    """With these changes to the stack file, which are taken back. At the end it is killed."""
    before, event = hall.event.stack_file.read_bytes(), hall.event
    event.set(**sections)
    with subprocess.Popen(
        command, cwd=event.folder, env=event.pulumi.environment, start_new_session=True
    ) as run:
        try:
            yield run
            assert run.poll() is None, "it ended too soon"
        finally:
            hall.kill(run)
            event.stack_file.write_bytes(before)


@pytest.mark.parametrize(
    ("command", "jury", "moment"),
    [
        (OLYMPIAD_UP, LARGER, lambda hall: any("jury-04" in name for name in hall.get("pv"))),
        (OLYMPIAD_UP, LARGER, lambda hall: "jury-04" in hall.get("statefulsets")),
        (OLYMPIAD_UP, {"jury": {"count": 1}}, lambda hall: "jury-02" not in hall.get("ingresses")),
        (PULUMI_UP, LARGER, lambda hall: any("jury-04" in name for name in hall.get("pv"))),
    ],
    ids=["creating", "waiting", "deleting", "plain Pulumi"],
)
def test_the_next_up_clears_a_killed_ones_lock_and_all_that_it_did(hall, command, jury, moment):
    before = specs(hall)
    with undisturbed(hall, CONTESTANTS):
        with started(hall, command, roles=jury):
            eventually(lambda: moment(hall), pause=0)
        assert locks(hall)
        hall.olympiad("up", "--yes")
        assert (specs(hall), locks(hall)) == (before, [])
    assert hall.olympiad("preview") == "Nothing changes.\n"


def test_a_live_runs_lock_is_never_cleared(hall):
    with started(hall, PULUMI_UP) as run:
        held = eventually(lambda: locks(hall), pause=0)
        os.kill(run.pid, signal.SIGSTOP)
        for command in (("up", "--yes"), ("up", "--yes", "--afresh"), ("down", "--yes", "--force")):
            assert f"as process {run.pid}" in hall.olympiad(*command, status=1)
        assert locks(hall) == held
    with started(hall, OLYMPIAD_UP):
        eventually(lambda: locks(hall) not in ([], held), pause=0)
        assert "another `olympiad` is at work" in hall.olympiad("up", "--yes", status=1)
    hall.olympiad("up", "--yes")
