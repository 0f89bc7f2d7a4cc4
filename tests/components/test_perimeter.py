"""Who may reach what, from the policies and the pods' labels that the real program renders."""

import pytest

from olympiad.components.workstation.pod import PORT as SEAT_PORT
from olympiad.marshal.api.model.request import Server
from olympiad.marshal.hall.model.protocol import (
    ENDPOINT_LABEL,
    METRICS_PORT,
    PROBE_PORT,
    WARDEN_PORT,
)
from olympiad.marshal.references.model.catalogue import PORT as REFERENCES_PORT
from olympiad.names import APP_LABEL, GATE_PORT, ROLE_LABEL
from tests.components.network_policies import End, connects, may_receive
from tests.events import objects, own_cluster, run_program

SETTINGS = {
    "seats.count": 2,
    "roles": {
        "jury": {"count": 1, "internet": True},
        "coach": {
            "count": 1,
            "allow": {"name": "printer", "cidr": "192.168.7.7", "ports": 631, "protocol": "udp"},
        },
    },
    "network": {
        "pods": "198.18.0.0/16",  # Not private, so that only their own rule keeps them closed.
        "services": "198.19.0.0/16",
        "allow": [
            {"name": "contest-system", "cidr": "192.0.2.30/32", "ports": [443]},
            {"name": "forum", "cidr": "198.19.0.12", "ports": [8000], "addon": True},
        ],
    },
}
MACHINES = {
    "internet": "203.0.113.9",
    "contest system": "192.0.2.30",
    "printer": "192.168.7.7",
    "worker": "192.0.2.101",
    "service": "198.19.0.1",
    "venue": "10.200.0.1",
    "venue's other range": "172.31.0.1",
    "carrier's range": "100.127.0.1",
    "home router": "192.168.200.1",
    "link-local": "169.254.200.1",
}
"""The addresses are only compared with the policies. Nothing connects to them."""
SEATS = ("seat-01", "seat-02", "jury-01", "coach-01")
MARSHAL = ("gate", "steward", "warden")
NUMBERS = (1, 53, 443, 631, 2049, 8000, 65535)
NUMBERS += (SEAT_PORT, GATE_PORT, *Server, WARDEN_PORT, METRICS_PORT, PROBE_PORT, REFERENCES_PORT)
PORTS = {(protocol, number) for protocol in ("TCP", "UDP") for number in NUMBERS}


def tcp(*numbers):
    return {("TCP", number) for number in numbers}


class Hall:
    def __init__(self, recording):
        self.recording = recording
        self.policies = [
            it.inputs for it in recording.resources if it.type.endswith("NetworkPolicy")
        ]
        pods = {
            "traefik": ("kube-system", {APP_LABEL: "rke2-traefik"}),
            "dns": ("kube-system", {"k8s-app": "kube-dns"}),
            "system pod": ("kube-system", {}),
            "namesake": ("default", {APP_LABEL: "traefik", "k8s-app": "kube-dns"}),
            "forum": ("olympiad-addons", {APP_LABEL: "forum"}),
            "other add-on": ("olympiad-addons", {APP_LABEL: "other"}),
            "stray": ("olympiad", {ROLE_LABEL: "jury"}),
            "run": ("olympiad-grading", {}),
            "scorer": ("olympiad-grading", {ENDPOINT_LABEL: "forum"}),
        }
        for kind in ("StatefulSet", "DaemonSet", "Deployment"):
            for name, it in objects(recording, kind).items():
                if name in (*SEATS, *MARSHAL):
                    labels = it["spec"]["template"]["metadata"]["labels"]
                    pods[name] = it["metadata"]["namespace"], labels
        self.ends = {name: End(address) for name, address in MACHINES.items()}
        for number, (name, pod) in enumerate(pods.items(), 1):
            self.ends[name] = End(f"198.18.0.{number}", *pod)

    def ports(self, source, target, allows=connects):
        ends = self.ends[source], self.ends[target]
        return {port for port in PORTS if allows(self.policies, *ends, port)}

    def reached_by(self, source):
        found = {target: self.ports(source, target) for target in self.ends if target != source}
        return {target: ports for target, ports in found.items() if ports}

    def admitted_to(self, target):
        """By the target's own policies, whatever the sender's allow."""
        found = {source: self.ports(source, target, may_receive) for source in self.ends}
        return {source: ports for source, ports in found.items() if ports}


@pytest.fixture(scope="module")
def hall(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder := tmp_path_factory.mktemp("event"))
        return Hall(run_program(own_cluster(folder) | SETTINGS))


ALLOWED = {"contest system": tcp(443), "forum": tcp(8000)}


@pytest.mark.parametrize("seat", ["seat-01", "seat-02"])
def test_a_contestant_reaches_what_is_allowed_and_nothing_of_another_roles(hall, seat):
    assert hall.reached_by(seat) == ALLOWED


def test_a_roles_own_destination_is_open_to_it(hall):
    assert hall.reached_by("coach-01") == ALLOWED | {"printer": {("UDP", 631)}}


def test_the_internet_is_dns_and_public_addresses_that_are_not_the_halls(hall):
    online = {"internet": PORTS, "contest system": PORTS, "dns": {("TCP", 53), ("UDP", 53)}}
    assert hall.reached_by("jury-01") == ALLOWED | online


@pytest.mark.parametrize("pod", ["run", "forum", "stray"])
def test_a_run_an_addon_and_a_stray_pod_among_the_seats_reach_nothing(hall, pod):
    assert hall.reached_by(pod) == {}


def test_a_scorer_reaches_only_the_destination_that_its_task_names(hall):
    assert hall.reached_by("scorer") == {"forum": tcp(8000)}


@pytest.mark.parametrize(
    ("target", "sources"),
    [
        *((seat, {"traefik": tcp(SEAT_PORT), "gate": tcp(SEAT_PORT)}) for seat in SEATS),
        ("gate", {"traefik": tcp(GATE_PORT)} | dict.fromkeys(SEATS, tcp(PROBE_PORT))),
        ("warden", {"warden": tcp(WARDEN_PORT)}),
        ("forum", dict.fromkeys((*SEATS, "scorer"), tcp(8000))),
        ("other add-on", {}),
        ("run", {}),
        ("stray", {}),
    ],
)
def test_who_is_let_in(hall, target, sources):
    assert hall.admitted_to(target) == sources


def test_the_steward_gives_any_pod_its_metrics_and_only_the_gate_and_traefik_more(hall):
    metrics = {name: tcp(METRICS_PORT) for name in hall.ends if name not in MACHINES}
    assert hall.admitted_to("steward") == metrics | {
        "gate": tcp(METRICS_PORT, Server.STEWARD, Server.HEAVY),
        "traefik": tcp(METRICS_PORT, REFERENCES_PORT),
    }


@pytest.mark.parametrize("program", MARSHAL)
def test_the_marshal_reaches_an_api_server_on_any_port(hall, program):
    assert hall.ports(program, "venue") == tcp(*NUMBERS)


def test_policies_keep_their_names(hall):
    """Under a new name, an upgrade would replace a policy and cut the seats off meanwhile."""
    made = [it for it in hall.recording.resources if it.name.startswith("hall-perimeter-")]
    names = {it.name.removeprefix("hall-perimeter-"): it.inputs["metadata"]["name"] for it in made}
    flows = [
        *("ingress-to-seats", "gate-to-seats", "ingress-to-gate", "gate-to-api-and-seats"),
        *("steward-to-api", "gate-to-steward", "prometheus-to-steward", "seats-to-probe"),
        *("warden-to-api-and-wardens", "wardens-to-warden", "seats-to-contest-system"),
        *("seats-to-forum", "seats.to.forum", "role.coach.to.printer", "role.jury.online"),
        *("gate-to-steward-heavy", "scorers.to.contest-system", "scorers.to.forum"),
        "ingress-to-references",
    ]
    expected = {flow: flow for flow in flows}
    for part in ("seats", "system", "grading", "addons"):
        expected[part] = f"olympiad-{part}".removesuffix("-seats")
        expected[f"{part}-closed"] = "closed"
    assert names == expected
    assert all(it.parent.endswith("::hall-perimeter") for it in made)


def test_an_event_with_no_addon_and_a_worker_known_by_name(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    settings = {"pools.a100.hosts": ["gpu-1"], "seats.count": 1, "roles": SETTINGS["roles"]}
    recording = run_program(own_cluster(tmp_path) | settings)
    assert "olympiad-addons" not in objects(recording, "Namespace")
    assert Hall(recording).ports("jury-01", "internet") == PORTS


def test_each_namespace_is_closed_before_anything_runs_in_it(hall):
    resources = hall.recording.resources
    closed = {
        it.inputs["metadata"]["namespace"]: it
        for it in resources
        if it.type.endswith("NetworkPolicy") and it.inputs["metadata"]["name"] == "closed"
    }
    made = {it.inputs["metadata"]["name"]: it for it in resources if it.type.endswith("Namespace")}
    security = "pod-security.kubernetes.io/enforce"
    assert {name: made[name].inputs["metadata"]["labels"][security] for name in closed} == {
        "olympiad": "restricted",
        "olympiad-grading": "restricted",
        "olympiad-addons": "baseline",
        "olympiad-system": "privileged",
    }
    assert all(made[name].urn in policy.dependencies for name, policy in closed.items())
    kinds = ("StatefulSet", "DaemonSet", "Deployment", "Job", "NetworkPolicy")
    for each in (it for it in resources if it.type.endswith(kinds)):
        if (policy := closed.get(each.inputs["metadata"]["namespace"], each)) is not each:
            assert policy.urn in each.dependencies, each.name
