"""Runs of Pulumi that are killed or mistaken, in the middle of a round."""

import json
import os
import re
import signal
from contextlib import contextmanager

import pytest

from olympiad.errors import OlympiadError
from olympiad.lab.layout import VENUE_HOST
from olympiad.marshal.hall.model.destroy_guard import DESTROY_GUARD, IN_USE, RELEASED
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS
from tests.lab.drills.places import CONTESTANTS
from tests.lab.drills.working import undisturbed
from tests.lab.hall.hall import OLYMPIAD
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("the drills wait out real timeouts")]

OLYMPIAD_UP = (*OLYMPIAD, "up", "--yes")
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
            each["kind"] in ("Ingress", "StatefulSet") and each["spec"],
        )
        for each in items
    }


def guards_notes(hall):
    return hall.get("configmaps", "olympiad-system")[DESTROY_GUARD]["metadata"]["annotations"]


def has_a_home(hall, seat):
    return any(seat in name for name in hall.get("pv"))


@contextmanager
def killed(hall, command, roles):
    """A run with these roles, which are then taken back. The next `up` must undo all of it."""
    before = specs(hall)
    with undisturbed(hall, CONTESTANTS):
        with hall.tried(roles=roles), hall.doomed(*command) as run:
            yield run
        assert locks(hall)
        said = hall.olympiad("up", "--yes")
        assert not re.search("Seats restarted.*seat-", said)
        assert (specs(hall), locks(hall)) == (before, [])
    assert hall.olympiad("preview") == "Nothing changes.\n"


@pytest.mark.release
def test_a_run_that_is_creating_keeps_others_out_and_is_undone_once_it_is_killed(hall):
    with killed(hall, OLYMPIAD_UP, LARGER) as run:
        eventually(lambda: "jury-04" in hall.get("statefulsets"), pause=0.05)
        os.killpg(run.pid, signal.SIGSTOP)
        assert "another `olympiad` is at work" in hall.olympiad("up", "--yes", status=1)


@pytest.mark.release
def test_a_run_that_is_killed_as_it_deletes_is_undone(hall):
    with killed(hall, OLYMPIAD_UP, {"jury": {"count": 1}}):
        eventually(lambda: "jury-02" not in hall.get("services"), pause=0.05)


@pytest.mark.release
def test_plain_pulumis_lock_is_never_cleared_while_it_lives_and_is_once_it_is_killed(hall):
    with killed(hall, PULUMI_UP, LARGER) as run:
        eventually(lambda: has_a_home(hall, "jury-04"), pause=0.05)
        os.kill(run.pid, signal.SIGSTOP)
        held = locks(hall)
        for command in (("up", "--yes"), ("up", "--yes", "--afresh"), ("down", "--yes", "--force")):
            assert f"as process {run.pid}" in hall.olympiad(*command, status=1)
        assert (locks(hall), RELEASED in guards_notes(hall)) == (held, False)


@pytest.mark.release
def test_plain_pulumi_brings_the_hall_in_line_after_a_killed_olympiad_up(hall):
    def hosts_of_the_jury():
        return hall.get("statefulsets")["jury-01"]["spec"]["template"]["spec"].get("hostAliases")

    with undisturbed(hall, CONTESTANTS), hall.changed(roles={"jury": {"count": 3}}):
        with hall.tried(roles=LARGER), hall.doomed(*OLYMPIAD_UP):
            eventually(lambda: "jury-04" in hall.get("statefulsets"), pause=0.05)
            eventually(hosts_of_the_jury)  # The state says otherwise, as the stack file now does.
        hall.event.pulumi.run("cancel", "--yes")  # As Pulumi tells its user to.
        assert "applied again" in hall.event.pulumi.run(*PULUMI_UP[1:])
        assert not hosts_of_the_jury()
        hall.read_outputs()
        with hall.contestant("jury-03"):
            hall.event.pulumi.run(*PULUMI_UP[1:], "--expect-no-changes")
        hall.deploy()
        assert "jury-04" not in hall.get("statefulsets")
    assert hall.olympiad("preview") == "Nothing changes.\n"


def test_plain_pulumi_destroy_removes_nothing_while_the_round_runs(hall):
    before = specs(hall)
    with pytest.raises(OlympiadError, match="final is running, so nothing was removed"):
        hall.event.pulumi.run("destroy", "--yes", "--skip-preview")
    assert specs(hall) == before


def test_the_guard_holds_up_no_other_object_when_its_namespace_is_emptied(hall):
    def delete_as_a_collection(name):
        path = f"{CONFIG_MAPS}?dryRun=All&fieldSelector=metadata.name={name}"
        return hall.lab.kubectl("delete", "--raw", path)

    assert "kube-root-ca.crt" in delete_as_a_collection("kube-root-ca.crt")
    with pytest.raises(OlympiadError, match="final is running"):
        delete_as_a_collection("destroy-guard")


@pytest.mark.release
def test_down_with_force_passes_the_guard_and_a_rebuilt_hall_has_it_again(hall):
    hall.olympiad("down", "--yes", "--force")
    assert "olympiad" not in hall.get("namespaces")
    hall.deploy()
    eventually(lambda: guards_notes(hall).get(IN_USE) == "final is running")
    assert RELEASED not in guards_notes(hall)
