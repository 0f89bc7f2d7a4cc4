"""States that the lab's tests do not bring about. The objects are cut down to what is read."""

import pytest

from olympiad.cluster.readiness.diagnosis import PULLING, WAITING, Holdup
from olympiad.cluster.readiness.survey import Survey
from olympiad.marshal.recovery.model.marks import TAINT
from olympiad.names import APP_LABEL, BORROWED
from tests.events import plan

PLAN = plan({"pools.a100.hosts": "gpu-7", "seats.count": 1})


def server(generation=1):
    return {
        "metadata": {"name": "seat-01", "uid": "server", "generation": generation},
        "status": {"observedGeneration": 1, "updateRevision": "new"},
    }


def pod(ready="False", revision="new", app="workstation", metadata=(), status=(), **container):
    labels = {"app.kubernetes.io/name": app, "controller-revision-hash": revision}
    labels |= {"olympiad/seat": "seat-01"} if app == "workstation" else {}
    conditions = [{"type": "Ready", "status": ready}]
    return {
        "metadata": {"name": "pod", "uid": "pod", "labels": labels, **dict(metadata)},
        "spec": {"nodeName": "gpu-7", "containers": [{"image": PLAN.event.seats.image}]},
        "status": {"conditions": conditions, "containerStatuses": [container], **dict(status)},
    }


def warning(uid, message, at="2030-01-01T00:00:00Z"):
    return {"involvedObject": {"uid": uid}, "message": message, "lastTimestamp": at}


def holdup(pods, warnings=(), servers=None, pulls=()):
    survey = Survey([server()] if servers is None else servers, [], pods, warnings, pulls=pulls)
    return survey.seats(["seat-01"]).get("seat-01")


def ended(**how):
    return pod(state={"waiting": {"reason": "CrashLoopBackOff"}}, lastState={"terminated": how})


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (pod("True"), None),
        (pod("True", revision="old"), Holdup("about to restart")),
        (
            pod("True", metadata={"deletionTimestamp": "now"}),
            Holdup("stopping", "its old pod is still on gpu-7"),
        ),
        (pod(state={"running": {}}), Holdup("starting")),
        (pod(state={"waiting": {}}), Holdup("pulling the image or mounting")),
        (ended(reason="OOMKilled"), Holdup("crashing", "it ran out of memory; raise seats.memory")),
        (
            ended(exitCode=127, message="a\nb\njupyter: not found\n"),
            Holdup("crashing", "exit status 127 | b | jupyter: not found"),
        ),
        (
            pod(status={"phase": "Failed", "message": "no healthy devices"}),
            Holdup("turned away by its worker", "no healthy devices"),
        ),
    ],
)
def test_a_pod(given, expected):
    assert holdup([given]) == expected


def test_a_worker_that_fell_silent_is_named():
    silent = pod(state={"running": {}})
    silent["status"]["containerStatuses"][0]["ready"] = True
    assert holdup([silent]) == Holdup("on a worker that does not answer", "gpu-7")


def test_a_change_that_the_controller_has_not_seen_is_not_taken_as_done():
    assert holdup([pod("True")], servers=[server(generation=2)]) == Holdup("about to restart")


def test_the_cause_is_the_latest_warning_about_this_very_pod():
    warnings = [
        warning("pod", "no such folder", at="2030-01-02T00:00:00Z"),
        warning("pod", "an older one"),
        warning("its predecessor", "unrelated", at="2030-01-03T00:00:00Z"),
    ]
    assert holdup([pod()], warnings) == Holdup("not started", "no such folder")


@pytest.mark.parametrize("reason", ["ErrImagePull", "ImagePullBackOff", "ContainerCreating"])
def test_a_pull_that_began_after_the_last_complaint_is_under_way(reason):
    def with_a_pull(uid, second):
        complaint = warning("pod", "it failed", at="2030-01-01T00:00:05Z")
        pull = warning(uid, "Pulling image", at=f"2030-01-01T00:00:0{second}Z")
        return holdup([pod(state={"waiting": {"reason": reason}})], [complaint], pulls=[pull])

    assert with_a_pull("pod", second=6) == PULLING
    assert with_a_pull("pod", second=5) != PULLING, "it failed within the second"
    assert with_a_pull("pod", second=4) != PULLING
    assert with_a_pull("another", second=6) != PULLING


def test_a_seat_with_no_pod_or_no_statefulset():
    assert holdup([], [warning("server", "quota")]) == Holdup("without a pod", "quota")
    assert "--afresh" in holdup([], servers=[]).cause


def node(ready="True", slices="3", mig="success", name="gpu-7", extra="1"):
    return {
        "metadata": {"name": name, "labels": {"nvidia.com/mig.config.state": mig}},
        "status": {
            "conditions": [{"type": "Ready", "status": ready}],
            "allocatable": {"nvidia.com/mig-2g.20gb": slices, "nvidia.com/mig-1g.20gb": extra},
        },
    }


WARDEN = pod("True", app="warden")
MARSHAL = [pod("True", app=app) for app in ("gate", "image-keeper", "steward")]
DAEMONS = [{"spec": {"template": each}} for each in (WARDEN, *MARSHAL[:2])]
OUTDATED = pod("True", app="warden", metadata={"annotations": {"olympiad/revision": "old"}})
EVACUATED = node("Unknown") | {"spec": {"taints": [{"key": TAINT, "value": "off"}]}}


@pytest.mark.parametrize(
    ("nodes", "pods", "state"),
    [
        ([node(), node("Unknown", name="not-in-the-plan")], [WARDEN], None),
        ([node()], [WARDEN, pod(app="folder-maker", status={"phase": "Succeeded"})], None),
        ([node()], [WARDEN, pod("True", app="folder-maker")], "running"),
        ([], [], "not in the cluster"),
        ([node("Unknown")], [WARDEN], "down"),
        ([node(slices="2")], [WARDEN], "short of slices"),
        ([node(extra="0")], [WARDEN], "short of slices"),
        ([node(slices="0", mig="rebooting")], [WARDEN], "cutting its cards"),
        ([node(slices="0", mig="failed")], [WARDEN], "unable to cut its cards"),
        ([node()], [], "without its warden"),
        ([node()], [OUTDATED], "without its warden"),
        ([EVACUATED], [], None),
        ([node()], [pod(app="warden")], "pulling the image or mounting"),
    ],
)
def test_the_workers_and_the_homes_hold_the_hall_back_too(nodes, pods, state):
    states = [
        holdup.state for _, holdup in Survey([], nodes, pods + MARSHAL, [], DAEMONS).helpers(PLAN)
    ]
    assert states == ([state] if state else [])


@pytest.mark.parametrize(
    ("verdict", "waits"),
    [("3 Insufficient nvidia.com/gpu", True), ("pod has unbound immediate claims", False)],
)
def test_a_borrower_is_let_off_only_for_lack_of_room(verdict, waits):
    unplaced = pod(status={"conditions": [{"type": "PodScheduled", "message": verdict}]})
    assert (holdup([unplaced | {"spec": {"priorityClassName": BORROWED}}]) == WAITING) == waits


def test_a_missing_gate_holds_the_hall_back():
    survey = Survey([], [node()], [WARDEN, *MARSHAL[1:]], [], DAEMONS)
    assert dict(survey.helpers(PLAN)) == {"worker gpu-7": Holdup("without its gate")}


def cut_short(app, phase):
    left = pod(app=app, status={"phase": phase, "message": "Predicate NodeAffinity failed"})
    left["spec"]["restartPolicy"] = "OnFailure" if app == "folder-maker" else "Always"
    return left


@pytest.mark.parametrize(
    ("app", "phase"), [("folder-maker", "Failed"), ("steward", "Failed"), ("steward", "Succeeded")]
)
def test_a_pod_that_was_turned_away_or_evicted_counts_only_until_it_is_replaced(app, phase):
    def held_back(pods):
        return dict(Survey([], [node()], pods, [], DAEMONS).helpers(PLAN))

    homes_made = pod(app="folder-maker", status={"phase": "Succeeded"})
    parts = {each["metadata"]["labels"][APP_LABEL]: each for each in (WARDEN, *MARSHAL, homes_made)}
    assert len(held_back([*(parts | {app: cut_short(app, phase)}).values()])) == 1
    assert not held_back([cut_short(app, phase), *parts.values()])


def test_a_first_pull_that_was_turned_away_says_why_until_it_is_tried_again():
    refused, pulling = cut_short("first-pull", "Failed"), pod(app="first-pull")
    assert Survey([], [], [refused], []).first_pull().cause == "Predicate NodeAffinity failed"
    assert Survey([], [], [refused, pulling], []).first_pull() == PULLING
