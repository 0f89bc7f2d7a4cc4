"""A port on the loopback address stands for the API server, and closing it for the policy."""

import socket
import threading

import pytest

from olympiad.runner import run_network
from tests.marshal.grading.test_scorer import run_program
from tests.staff.push.conftest import write


@pytest.fixture
def api():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(30)
        yield server


def told_to_a_pod(api):
    host, port = api.getsockname()
    return {"KUBERNETES_SERVICE_HOST": host, "KUBERNETES_SERVICE_PORT": str(port)}


def test_a_script_begins_only_when_its_pod_is_closed(api, tmp_path):
    def close_after_some_tries():
        with api:
            for _ in range(5):
                api.accept()[0].close()

    prying = f"import socket; assert socket.socket().connect_ex({api.getsockname()})"
    write(tmp_path, {"tasks/day/one/statement.md": "", "run/hand-in/a.py": prying})
    threading.Thread(target=close_after_some_tries, daemon=True).start()
    variables = told_to_a_pod(api) | {"SEAT": "grading"}
    report = run_program(tmp_path, "run_hand_in.py", variables=variables, run="a.py", seconds=60)
    assert report["verdict"] == "ran"


def test_a_local_check_in_some_other_pod_leaves_its_cluster_alone(api, tmp_path):
    write(tmp_path, {"tasks/day/one/statement.md": "", "run/hand-in/a.py": ""})
    run_program(tmp_path, "run_hand_in.py", variables=told_to_a_pod(api), run="a.py", seconds=60)
    api.setblocking(False)
    with pytest.raises(BlockingIOError):
        api.accept()


def test_a_worker_that_enforces_nothing_does_not_hold_a_run_up_for_good(api, monkeypatch):
    for name, value in told_to_a_pod(api).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(run_network, "PATIENCE_SECONDS", 0.3)
    run_network.await_closed_network()
    with api.accept()[0] as tried:
        assert tried.recv(1) == b""
