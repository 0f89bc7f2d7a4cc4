"""The templates of grading's pods, beside a seat's own."""

import json

import pytest

from olympiad.marshal.grading.model.grading_entries import HandedIn
from olympiad.marshal.grading.model.hand_in import HandIn, Step
from olympiad.marshal.grading.runs.jobs import job_for
from olympiad.marshal.tasks.model.task_rules import TaskRules
from tests.components.test_workstation import environment
from tests.events import objects, own_cluster, run_program


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    settings = {"seats.count": 2, "monitoring.enabled": False, "seats.env": {"FLAVOUR": "mint"}}
    return run_program(
        own_cluster(tmp_path_factory.mktemp("event"))
        | settings
        | {"roles.contestant.internet": True}
    )


def test_a_run_has_what_a_seat_has_at_the_same_paths_but_no_home_login_or_network(recording):
    seat = objects(recording, "StatefulSet")["seat-01"]["spec"]["template"]["spec"]
    pod = objects(recording, "PodTemplate")["run.contestant.a100"]["template"]["spec"]
    (lab,), (run,) = seat["containers"], pod["initContainers"]
    for key in ("image", "resources", "securityContext"):
        assert run[key] == lab[key]
    assert pod["nodeSelector"] == seat["nodeSelector"]
    of_a_run = {(each["name"], each["value"]) for each in run["env"]}
    differing = environment(recording, "seat-01").items() - of_a_run
    assert {name for name, _ in differing} == {"SEAT", "SEAT_ONLINE"}
    paths = [{each["mountPath"] for each in it["volumeMounts"]} for it in (lab, run)]
    assert paths[0] - paths[1] == {"/tasks"}  # The steward adds the round's.

    claims = {each["name"] for each in pod["volumes"] if "persistentVolumeClaim" in each}
    assert claims == {"datasets", "models", "olympiad", "grading"}
    assert all(each["readOnly"] for each in run["volumeMounts"] if each["name"] in claims)
    (variables,) = objects(recording, "Secret")["variables"]["stringData"].value.values()
    assert json.loads(variables) == {"FLAVOUR": "mint"}
    policies = (it.inputs for it in recording.resources if it.type.endswith(":NetworkPolicy"))
    specs = [it["spec"] for it in policies if it["metadata"]["namespace"] == "olympiad-grading"]
    closed, for_scorers = sorted(specs, key=len)
    assert closed == {"podSelector": {}, "policyTypes": ["Ingress", "Egress"]}
    assert for_scorers["podSelector"] == {"matchLabels": {"olympiad/endpoint": "contest-system"}}


def pod_of(recording, template, scores=None, **rules):
    receipt = HandedIn(seat="s", home="h", round="r", task="t", number=1, sha256="", size=0)
    step = Step(HandIn("a", 0, receipt), TaskRules("r", "t", run="a.py", **rules), scores, 0)
    pod = job_for(step, objects(recording, "PodTemplate")[template], "", [])["spec"]["template"]
    every = pod["spec"].get("initContainers", []) + pod["spec"]["containers"]
    return pod, {each["name"]: each for each in every}


@pytest.mark.parametrize(
    ("rules", "with_the_gpu"),
    [
        ({}, {"run", "keep"}),
        ({"gpu": False}, set()),
        ({"has_a_judge": True}, {"run"}),
        ({"has_a_judge": True, "gpu": False, "scorer_gpu": True}, {"judge"}),
        ({"scores": "run-1", "gpu": False, "scorer_gpu": True}, {"score"}),
    ],
)
def test_the_gpu_goes_where_the_task_says(recording, rules, with_the_gpu):
    _, containers = pod_of(recording, "run.contestant.a100", **rules)
    assert {name for name, it in containers.items() if "nvidia" in repr(it["resources"])} == (
        with_the_gpu
    )


def test_a_judge_shares_nothing_with_the_run_that_the_run_can_write(recording):
    pod, containers = pod_of(recording, "run.contestant.a100", has_a_judge=True)
    judge, run = (containers[name]["volumeMounts"] for name in ("judge", "run"))
    writable = {each["name"] for each in run if not each["readOnly"]} - {"settings", "login"}
    assert len(writable) > 3
    assert not writable & {each["name"] for each in judge}
    assert "/jury" in {each["mountPath"] for each in judge} - {each["mountPath"] for each in run}
    assert not pod["spec"].get("shareProcessNamespace")


def test_only_a_scorer_gets_the_label_and_the_names_of_its_destination(recording):
    allow = {"scorer_allow": ("contest-system",)}
    run, _ = pod_of(recording, "run.contestant.a100", **allow)
    scorer, _ = pod_of(recording, "scorer", "run-1", **allow)
    assert scorer["metadata"]["labels"] == {"olympiad/endpoint": "contest-system"}
    assert "olympiad/endpoint" not in repr(run)


def test_live_runs_give_way_to_every_seat_and_grade_to_the_marshal_alone(recording):
    classes = objects(recording, "PriorityClass")
    ranks = {name.removeprefix("olympiad-"): it["value"] for name, it in classes.items()} | {
        "seat": 0
    }
    order = ["grading-spare", "borrowed", "seat", "grading-hall", "marshal"]
    assert sorted(ranks, key=ranks.get) == order
    preempting = [name for name, it in classes.items() if it["preemptionPolicy"] != "Never"]
    assert preempting == ["olympiad-grading-hall"]
