"""What the real program makes for the assistant, and who can reach it."""

import json

import pulumi
import pytest

from olympiad.components.marshal.hall_spec import fingerprints, hall_spec_of
from olympiad.config.plan.credentials import Keyring
from olympiad.deploy.program.recording import Secret
from olympiad.marshal.api.model.request import Server
from olympiad.marshal.hall.model.hall_spec import HallSpec
from olympiad.marshal.hall.model.protocol import ENDPOINT_LABEL, METRICS_PORT
from olympiad.marshal.hall.model.state import State
from tests.components.network_policies import End
from tests.components.test_perimeter import MACHINES, SETTINGS, Hall, tcp
from tests.events import SECRET, objects, own_cluster, plan, run_program

SERVED = {"model": "google/gemma-3-4b-it@v2", "replicas": 4, "limits": {"api": True}}
EXTRA = {"pools.a100.gpu.extra": "1g.20gb"}


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    roles = {"jury": {"count": 1}, "coach": {"count": 1, "assistant": {"api": False}}}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("event"))
        changes = own_cluster(folder) | SETTINGS | EXTRA | {"assistant": SERVED, "roles": roles}
        hall = Hall(run_program(changes))
    made = objects(hall.recording, "Deployment")
    for number, name in enumerate(("assistant", "model-server-extra-a100")):
        labels = made[name]["spec"]["template"]["metadata"]["labels"]
        hall.ends[name[:12]] = End(f"198.18.1.{number}", "olympiad-system", labels)
    hall.ends["asker"] = End("198.18.1.9", "olympiad-grading", {ENDPOINT_LABEL: "assistant"})
    return hall


def test_only_the_proxy_reaches_the_model_and_only_the_ingress_the_chat(hall):
    assert hall.admitted_to("model-server") == {"assistant": tcp(8000)}
    assert hall.reached_by("model-server") == {}
    reaching = {name: hall.ports(name, "assistant") - tcp(METRICS_PORT) for name in hall.ends}
    assert {name: ports for name, ports in reaching.items() if ports} == {
        "traefik": tcp(8080),
        **dict.fromkeys(("seat-01", "seat-02", "jury-01", "asker"), tcp(8000)),
    }
    assert hall.ports("assistant", "steward") >= tcp(Server.STEWARD, Server.HEAVY)
    assert not any(hall.ports(name, "assistant") for name in MACHINES)


def test_the_servers_give_way_to_every_seat_and_keep_no_cache_of_prompts(hall):
    servers = objects(hall.recording, "Deployment")["model-server-extra-a100"]["spec"]
    pod, classes = servers["template"]["spec"], objects(hall.recording, "PriorityClass")
    own = classes[pod["priorityClassName"]]
    assert own["value"] < classes["olympiad-borrowed"]["value"]
    assert own["preemptionPolicy"] == "Never"
    (container,) = pod["containers"]
    assert (servers["replicas"], container["resources"]["limits"]["nvidia.com/mig-1g.20gb"]) == (
        4,
        "1",
    )
    assert container["command"][4:8] == [
        *("/hub/models--google--gemma-3-4b-it/refs/v2", "vllm", "serve", "google/gemma-3-4b-it")
    ]
    assert "--no-enable-prefix-caching" in container["command"]


def test_an_endpoints_key_is_in_one_encrypted_secret_and_nowhere_else(tmp_path):
    changes = own_cluster(tmp_path) | {"seats.count": 2}
    changes["assistant"] = {"url": "https://llm.example.org/v1", "limits": {"api": True}}
    with pytest.raises(pulumi.RunError, match="assistantSecret is not set"):
        run_program(changes)
    recording = run_program(changes, secrets={"assistantSecret": "sk-hunter2"})
    (holder,) = (
        it for it in recording.resources if "hunter2" in json.dumps(it.inputs, default=vars)
    )
    assert holder.inputs["metadata"]["namespace"] == "olympiad-system"
    assert isinstance(holder.inputs["stringData"], Secret)
    assert [name for name in objects(recording, "Deployment") if "model" in name] == []


def test_the_marshal_is_told_which_extra_slices_grading_cannot_have():
    rounds = [
        {"name": "one", "duration": "1h"},
        {"name": "two", "duration": "1h", "assistant": False},
    ]
    spec = hall_spec_of(plan(EXTRA | {"assistant": SERVED, "rounds": rounds}), Keyring(SECRET))
    assert HallSpec.loads(spec.dumps()).assistant == spec.assistant
    assert (State(spec, ()).extra_places("a100"), spec.assistant.without) == (18, ("two",))


def test_a_running_round_allows_more_servers_but_no_other_model_or_share():
    def disturbed(changes, before=SERVED):
        old, new = (
            fingerprints(plan(EXTRA | {"seats.count": 1, "assistant": it}), Keyring(SECRET))
            for it in (before, changes)
        )
        return {name for name in old if old[name] != new.get(name)}

    assert disturbed(SERVED | {"replicas": 8}) == set()
    assert disturbed({"model": "a/b"}, before=None) == set()
    assert disturbed(SERVED | {"model": "a/b"}) == {"the assistant"}
    assert disturbed(SERVED | {"limits": {}}) == {"the assistant", "seat-01"}
