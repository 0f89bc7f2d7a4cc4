"""A stranded seat goes on an extra slice, and back."""

import json
import time
from contextlib import contextmanager

import pytest

from olympiad.lab import faults
from olympiad.marshal.hall.model.protocol import GRADING_NAMESPACE, SPARE_PRIORITY
from tests.lab.drills import places
from tests.lab.drills.places import arrange, contestants
from tests.lab.drills.working import undisturbed
from tests.lab.hall.test_rights import refusal
from tests.waiting import eventually

pytestmark = [pytest.mark.lab, pytest.mark.slow("the drills wait out real timeouts")]

FULL, EXTRA = "nvidia.com/mig-2g.20gb", "nvidia.com/mig-1g.20gb"


@pytest.fixture
def crowded(hall):
    """The seats of worker-2 have no full place to go to, and worker-1 has the one extra slice."""
    arrange(hall, {"worker-1": 3, "worker-2": 1})
    hall.lab.kubectl("cordon", "worker-3")
    yield contestants(hall, "worker-2")[0][0]
    for seat in hall.json("status")["extra"]["sheltered"]:
        hall.lab.kubectl("uncordon", "worker-3")
        hall.olympiad("seat", "unshelter", seat["seat"])


def slices_of(pod):
    return {name for name in pod["containers"][0]["resources"]["limits"] if "/" in name}


def template_of(hall, seat):
    return hall.get("statefulsets")[seat]["spec"]["template"]


@contextmanager
def a_run_on_the_extra_slice(hall, seat):
    """A pod with the priority, the place and the rules of a live score's run."""
    like = hall.pod(seat)["spec"]
    container = {key: like["containers"][0][key] for key in ("image", "securityContext")}
    container |= {"name": "run", "args": ["sleep", "600"], "resources": {"limits": {EXTRA: "1"}}}
    spec = {"containers": [container], "securityContext": like["securityContext"]}
    spec |= {"priorityClassName": SPARE_PRIORITY, "terminationGracePeriodSeconds": 1}
    spec |= {"nodeSelector": {"kubernetes.io/hostname": "worker-1"}}
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "live"}, "spec": spec}
    (file := hall.lab.folder / "live.json").write_text(json.dumps(pod))
    hall.lab.kubectl("create", "-n", GRADING_NAMESPACE, "-f", str(file))
    try:
        eventually(lambda: "nodeName" in hall.get("pods", GRADING_NAMESPACE)["live"]["spec"])
        yield
    finally:
        hall.lab.kubectl("delete", "pod", "live", "-n", GRADING_NAMESPACE, "--ignore-not-found")


def test_a_stranded_seat_takes_an_extra_slice_from_a_run_and_goes_back(hall, crowded):
    seat, own, began = crowded, template_of(hall, crowded), time.time()
    (hall.home(seat) / "kept.txt").write_text("work")
    with a_run_on_the_extra_slice(hall, seat):
        assert "seat shelter" in hall.olympiad("node", "evacuate", "worker-2", "--off", status=1)
        assert hall.json("seat", "shelter", seat)["moved"] == {seat: "worker-1"}
        assert "live" not in hall.get("pods", GRADING_NAMESPACE)
    assert slices_of(hall.pod(seat)["spec"]) == {EXTRA}
    with hall.contestant(seat) as visit:
        assert visit.request("GET", "/files/kept.txt").text == "work"
        assert visit.request("GET", "/_olympiad/now").json()["slowedTo"] == 50
    assert "no full place is free" in hall.olympiad("seat", "unshelter", seat, status=1)

    hall.olympiad("node", "admit", "worker-2")
    assert f"there is room for `olympiad seat unshelter {seat}`" in hall.olympiad("status")
    assert hall.json("seat", "unshelter", seat)["moved"] == {seat: "worker-2"}
    assert (template_of(hall, seat), slices_of(hall.pod(seat)["spec"])) == (own, {FULL})
    (end,) = eventually(lambda: hall.journal("extra slice left", seat, began))
    (start,) = hall.journal("extra slice", seat, began)
    assert (end["speed"], end["seconds"]) == ("half speed", end["at"] - start["at"])
    assert end["seconds"] > 0


def test_the_steward_can_resize_a_seat_but_not_change_what_it_runs_mounts_or_may_reach(hall):
    def patch(**template):
        text = json.dumps({"spec": {"template": template}}, separators=(",", ":"))
        return refusal(hall, "steward", f"patch sts seat-01 --patch={text}", "olympiad")

    def container(**changes):
        return {"containers": [{"name": "jupyterlab", **changes}]}

    other = {"name": "home", "persistentVolumeClaim": {"claimName": "another"}}
    assert not patch(spec=container(resources={"limits": {"cpu": "9"}}))
    for spec in (container(image="x"), {"volumes": [other]}, {"hostname": "x"}):
        assert "only the size" in patch(spec=spec)
    assert "only the size" in patch(metadata={"labels": {"olympiad/role": "jury"}})


@pytest.mark.release
def test_a_lost_workers_seat_stays_sheltered_through_deployments_and_restarts(hall, crowded):
    seat, own = crowded, template_of(hall, crowded)
    assert "is not stranded" in hall.olympiad("seat", "shelter", seat, status=1)
    with faults.unplugged(hall.lab, "worker-2"):
        places.await_stranding(hall, [seat])
        assert hall.json("seat", "shelter", seat)["moved"] == {seat: "worker-1"}
    eventually(lambda: not places.is_fenced(hall, "worker-2"))
    hall.await_marshal()

    with undisturbed(hall, [seat], dogged=True):
        assert hall.json("up", "--yes")["changes"] == {}
        marshal = [*hall.system("steward"), *hall.system("warden")]
        hall.lab.kubectl("delete", "pod", "-n", "olympiad-system", *marshal)
        hall.deploy("--afresh")
    assert slices_of(template_of(hall, seat)["spec"]) == {EXTRA}
    hall.olympiad("seat", "restart", seat)
    assert slices_of(hall.pod(seat)["spec"]) == {EXTRA}

    hall.olympiad("seat", "unshelter", seat)
    eventually(
        lambda: "olympiad/resized" not in hall.get("statefulsets")[seat]["metadata"]["labels"]
    )
    server = hall.get("statefulsets")[seat]
    assert server["spec"]["template"] == own
    assert server["spec"]["updateStrategy"]["type"] == "RollingUpdate"
    # Only then can a later deployment take the slice out of the template.
    owners = [it for it in server["metadata"]["managedFields"] if FULL in json.dumps(it)]
    assert [(it["manager"], it["operation"]) for it in owners] == [("olympiad", "Apply")]
