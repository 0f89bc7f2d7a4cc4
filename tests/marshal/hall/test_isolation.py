"""What a gate concludes from its probes. The seat and the warden are stand-ins on loopback."""

import json
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from olympiad.marshal.hall import isolation
from olympiad.marshal.hall.model.isolation import CLOSED, NETWORK, OPEN, UNUSED
from olympiad.marshal.hall.model.keys import Keys
from olympiad.marshal.hall.model.kube_objects import OWN_PODS, SEAT_PODS
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.recovery.model.marks import EVACUATED, TAINT
from tests.marshal.fake_api import pod
from tests.marshal.homes import spec
from tests.waiting import eventually

KEYS = Keys("secret")
PODS = {"seat": (SEAT_PODS, "seat-01-0"), "warden": (OWN_PODS, "warden-1")}


class Seat(BaseHTTPRequestHandler):
    def do_POST(self):
        target = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append((self.headers["Authorization"], target["address"], target["port"]))
        self.send_response_only(200)
        self.end_headers()
        self.wfile.write(self.server.says)


class Worker:
    def __init__(self, api, seat, warden, prover):
        self.api, self.seat, self.warden, self.prover = api, seat, warden, prover

    def result(self, which):
        return self.api.get(*PODS[which])["metadata"].get("annotations", {}).get(NETWORK)

    def replace(self, which):
        collection, name = PODS[which]
        new = pod(name, "workstation" if which == "seat" else "warden")
        self.api.put(collection, new | {"metadata": new["metadata"] | {"annotations": {}}})

    def await_tests(self):
        asked = len(self.seat.asked)
        eventually(lambda: len(self.seat.asked) > asked + 2)


@pytest.fixture
def worker(fake_api, monkeypatch):
    """At first its seat is blocked, and its warden's port refuses connections."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Seat) as seat, socket.socket() as warden:
        seat.says, seat.asked = b"blocked", []
        threading.Thread(target=seat.serve_forever, args=[0.02], daemon=True).start()
        warden.bind(("127.0.0.1", 0))
        ports = {"SEAT": seat.server_port, "WARDEN": warden.getsockname()[1], "PROBE": 0}
        for name, port in ports.items():
            monkeypatch.setattr(isolation, f"{name}_PORT", port)
        for name in ("CLOSED_EVERY_SECONDS", "OTHERS_EVERY_SECONDS", "LAG_SECONDS"):
            monkeypatch.setattr(isolation, name, 0)
        fake_api.put("/api/v1/nodes", {"metadata": {"name": "worker-1"}})
        view = SimpleNamespace(state=State(spec(), ()))
        prover = isolation.IsolationProver(view, KEYS, "worker-1", "127.0.0.1")
        worker = Worker(fake_api, seat, warden, prover)
        for which in PODS:
            worker.replace(which)
        prover.start()
        yield worker
        fake_api.closed.set()
        with suppress(OSError):
            prover.listener.shutdown(socket.SHUT_RDWR)
        prover.listener.close()
        seat.shutdown()


def test_each_new_pod_is_shown_closed_by_a_probe_of_the_gates_own_port(worker):
    for _ in range(2):
        eventually(lambda: worker.result("seat") == worker.result("warden") == CLOSED)
        worker.replace("seat")
    own = worker.prover.listener.getsockname()
    assert set(worker.seat.asked) == {(f"token {KEYS.token('home-1')}", *own)}
    assert worker.api.entries == []


def test_a_seat_that_gets_out_is_open_and_the_journal_has_both_changes_once(worker):
    for says, result in ((b"connected", OPEN), (b"blocked", CLOSED)):
        worker.seat.says = says
        eventually(lambda: worker.result("seat") == result)  # noqa: B023
        worker.await_tests()
    assert [(each["kind"], each["seat"], each["worker"]) for each in worker.api.entries] == [
        ("network open", "seat-01", "worker-1"),
        ("network closed", "seat-01", "worker-1"),
    ]


def test_a_seat_that_has_only_just_got_out_is_neither_closed_nor_a_finding(worker, monkeypatch):
    eventually(lambda: worker.result("seat") == CLOSED)
    monkeypatch.setattr(isolation, "LAG_SECONDS", 3600)
    worker.seat.says = b"connected"
    worker.await_tests()
    assert (worker.result("seat"), worker.api.entries) == (None, [])


@pytest.mark.parametrize("fault", ["the seat knows no such test", "the port is not listening"])
def test_a_test_that_could_not_have_failed_shows_nothing(worker, fault):
    if fault == "the port is not listening":
        worker.prover.listener.shutdown(socket.SHUT_RDWR)
    else:
        worker.seat.says = b"404: Not Found"
    worker.await_tests()
    worker.replace("seat")
    worker.await_tests()
    assert worker.result("seat") is None


def test_a_worker_whose_warden_can_be_reached_is_open_until_it_is_evacuated(worker):
    worker.warden.listen(1024)
    eventually(lambda: worker.result("warden") == OPEN)
    taints = [{"key": TAINT, "value": EVACUATED}]
    worker.api.put("/api/v1/nodes", {"metadata": {"name": "worker-1"}, "spec": {"taints": taints}})
    eventually(lambda: worker.result("warden") == UNUSED)
