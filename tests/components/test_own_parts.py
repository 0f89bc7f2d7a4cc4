"""An organiser's own program, add-ons and private image, under mocks."""

import json

import pulumi
import pytest

from olympiad.components import Workstation, WorkstationArgs
from olympiad.config.plan.credentials import Keyring
from olympiad.config.stack import yaml_text
from olympiad.deploy.engine.changes import phase_of
from olympiad.deploy.program.recording import Secret, record
from tests.events import EXAMPLE, SECRET, objects, own_cluster, plan, problems, run_program

(CONTEST,) = yaml_text.load((EXAMPLE / "allow.yaml").read_text())["allow"]


def test_a_workstation_can_be_declared_in_a_program_of_ones_own():
    hall = plan({"seats.count": 1})
    args = WorkstationArgs(hall.event, hall.seats[0], Keyring(SECRET), common={})
    assert list(objects(record(lambda: Workstation("mine", args)), "StatefulSet")) == ["seat-01"]


def test_the_example_goes_into_the_halls_cluster_after_its_namespace_is_closed(tmp_path):
    changes = own_cluster(tmp_path) | {"seats.count": 1, "network.allow": [CONTEST]}
    recording = run_program(changes, main=EXAMPLE / "__main__.py")
    (server,) = (r for r in recording.resources if "Addon$" in r.urn and "Deployment" in r.type)
    assert server.provider.split("::")[3] == "cluster"
    assert any(urn.endswith("-addons-closed") for urn in server.dependencies)
    assert objects(recording, "Service")["contest"]["spec"]["clusterIP"] == CONTEST["cidr"]


def test_an_addon_that_the_stack_file_lacks_is_refused_in_words(tmp_path):
    with pytest.raises(pulumi.RunError, match=r"add-on contest, but network\.allow has no"):
        run_program(own_cluster(tmp_path) | {"seats.count": 1}, main=EXAMPLE / "__main__.py")


@pytest.mark.parametrize(
    "cidr", ["10.43.0.1", "10.43.0.10", "10.43.0.16/30", "10.42.0.12", "192.0.2.9"]
)
def test_an_addon_cannot_open_the_way_to_anything_else(cidr):
    (problem,) = problems({"network.allow": [CONTEST | {"cidr": cidr, "hostnames": []}]})
    assert "needs one free address of network.services, like 10.43.0.12" in problem


def test_two_addons_cannot_share_an_address():
    (problem,) = problems({"network.allow": [CONTEST, CONTEST | {"name": "llm"}]})
    assert problem == "network.allow[1]: another add-on has this name or address"


@pytest.mark.parametrize(
    ("kinds", "phase"),
    [
        ("kubernetes:core/v1:Secret", "Your own"),
        ("olympiad:index:Addon$kubernetes:core/v1:Service", "Your own"),
        ("olympiad:index:SecondCopy$command:remote:Command", "Backup"),
        ("pulumi:pulumi:Stack", None),
    ],
)
def test_what_an_organiser_adds_is_among_the_changes(kinds, phase):
    assert phase_of(f"urn:pulumi:event::olympiad::{kinds}::name") == phase


def test_every_pod_of_a_private_image_names_its_login_which_is_secret(tmp_path):
    changes = own_cluster(tmp_path) | {"seats.count": 1, "sources.registryUser": "team"}
    with pytest.raises(pulumi.RunError, match="registrySecret is not set"):
        run_program(changes)
    recording = run_program(changes, secrets={"registrySecret": "hunter2"})
    scorer = objects(recording, "PodTemplate")["scorer"]
    users = (
        objects(recording, "StatefulSet")["seat-01"],
        scorer | {"spec": scorer},
        objects(recording, "DaemonSet")["image-keeper"],
    )
    logins = [r.inputs for r in recording.resources if "-registry-in-" in r.name]
    for user, login in zip(users, logins, strict=True):
        assert user["spec"]["template"]["spec"]["imagePullSecrets"] == [{"name": "registry"}]
        assert login["metadata"]["namespace"] == user["metadata"]["namespace"]
        assert isinstance(login["stringData"], Secret)
        assert list(json.loads(login["stringData"].value[".dockerconfigjson"])["auths"]) == [
            "quay.io"
        ]
