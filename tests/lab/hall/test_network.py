"""What a seat can reach. Each closed destination is first shown to answer a pod with no policy."""

import asyncio
import json
from importlib.resources import files

import pytest

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.errors import OlympiadError
from olympiad.lab.layout import CONTROL, VENUE_HOST, WORKERS
from olympiad.lab.supplies.images import SEAT_IMAGE
from olympiad.marshal.api.model.request import Server
from olympiad.marshal.clock.model.orders import Resume
from olympiad.marshal.clock.model.requests import GiveOrder
from olympiad.marshal.journal.model import journal
from olympiad.marshal.journal.model.requests import ReadJournal
from olympiad.marshal.recovery.model.requests import IsRetired
from tests.lab.hall.hall import ALLOWED_PORT

pytestmark = pytest.mark.lab

PROBE = (files(__package__) / "probe.py").read_text()


@pytest.fixture(scope="module")
def from_an_open_pod(hall):
    kubectl = hall.lab.kubectl
    kubectl("run", "open", f"--image={SEAT_IMAGE}", "--", "sleep", "3600")
    kubectl("wait", "--for=condition=Ready", "--timeout=2m", "pod/open")
    yield lambda targets: json.loads(kubectl("exec", "open", "--", "python", "-c", probe(targets)))
    kubectl("delete", "pod", "open", "--now")


@pytest.fixture(scope="module")
def seats(hall):
    """One that shares its worker, the seat that it shares it with, and one elsewhere."""
    nodes = {seat: hall.pod(seat)["spec"]["nodeName"] for seat in hall.urls}
    near = [seat for seat in nodes if list(nodes.values()).count(nodes[seat]) > 1]
    return near[0], near[1], next(seat for seat in nodes if nodes[seat] != nodes[near[0]])


def probe(targets):
    return f"{PROBE}\nreport({targets!r})"


def test_a_seat_reaches_what_is_allowed_and_nothing_else(hall, venue, seats, from_an_open_pod):
    own = hall.pod(seats[0])["status"]
    other_worker = next(address for address in WORKERS.values() if address != own["hostIP"])
    system = {name: pod["status"] for name, pod in hall.get("pods", "kube-system").items()}
    coredns, traefik = (
        next(status["podIP"] for name, status in system.items() if name.startswith(app))
        for app in ("coredns", "traefik")
    )
    closed = {
        "another port of the allowed host": ("tcp", VENUE_HOST, 22),
        "the allowed port of another host": ("tcp", CONTROL, ALLOWED_PORT),
        "NFS": ("tcp", VENUE_HOST, 2049),
        "the API server": ("tcp", CONTROL, 6443),
        "the API server's Service": ("tcp", "10.43.0.1", 443),
        "its own kubelet": ("tcp", own["hostIP"], 10250),
        "its own kubelet, by the gateway": ("tcp", own["podIP"].rpartition(".")[0] + ".1", 10250),
        "another kubelet": ("tcp", other_worker, 10250),
        "the ingress, and so other seats": ("tcp", other_worker, 443),
        "the ingress's pod": ("tcp", traefik, 8443),
        "the DNS Service": ("dns", "10.43.0.10", 53),
        "the DNS Service, by TCP": ("tcp", "10.43.0.10", 53),
        "the DNS pod": ("dns", coredns, 53),
    }
    allowed = {
        "the judge": ("tcp", VENUE_HOST, ALLOWED_PORT),
        "the judge, by name": ("tcp", "judge.test", ALLOWED_PORT),
    }
    assert from_an_open_pod(closed) == dict.fromkeys(closed, True)
    with hall.kernel(seats[0]) as kernel:
        reached = json.loads(kernel.run(probe(closed | allowed)))
    assert reached == dict.fromkeys(closed, False) | dict.fromkeys(allowed, True)


def test_only_the_ingress_reaches_a_seat(hall, seats, from_an_open_pod):
    targets = {seat: ("tcp", hall.pod(seat)["status"]["podIP"], 8888) for seat in seats}
    assert from_an_open_pod(targets) == dict.fromkeys(seats, False)
    for seat in seats:
        with hall.kernel(seat) as kernel:
            reached = json.loads(kernel.run(probe(targets)))
        assert reached == {target: target == seat for target in seats}


def test_the_staff_and_the_gates_can_ask_the_marshal_and_nobody_else(
    hall, kernel, from_an_open_pod
):
    access = Access.from_file(hall.lab.kubeconfig)
    assert asyncio.run(marshal.ask(access, IsRetired())) is False
    assert journal.read(asyncio.run(marshal.read_journal(access)))
    with pytest.raises(marshal.Refusal, match="no round is running"):
        asyncio.run(marshal.ask(access, GiveOrder(order=Resume(), id="unheard-of")))

    own = hall.get("pods", "olympiad-system")
    gate, steward = (own[hall.system(app)[0]]["status"]["podIP"] for app in ("gate", "steward"))
    ports = {it.name: ("tcp", gate if it is Server.GATE else steward, it.value) for it in Server}
    closed = dict.fromkeys(ports, False)
    assert from_an_open_pod(ports) == json.loads(kernel.run(probe(ports))) == closed
    in_a_gate = ("exec", "-n", "olympiad-system", hall.system("gate")[0], "--", "python", "-c")
    reached = json.loads(hall.lab.kubectl(*in_a_gate, probe(ports)))
    assert reached == {"STEWARD": True, "HEAVY": True, "GATE": False}

    address = f"http://{steward}:{Server.HEAVY.value}/{ReadJournal.wire_name}"
    fetch = f"import urllib.request as it; it.urlopen({address!r}, b'{{}}')"
    with pytest.raises(OlympiadError, match="409"):
        hall.lab.kubectl(*in_a_gate, fetch)


def test_no_name_is_looked_up(kernel, hall, from_an_open_pod):
    look_up = "import socket; print(socket.gethostbyname('venue.test.'))"
    assert hall.lab.kubectl("exec", "open", "--", "python", "-c", look_up).strip() == VENUE_HOST
    with pytest.raises(Exception, match="gaierror"):
        kernel.run(look_up)
