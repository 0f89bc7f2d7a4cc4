import asyncio
import socket
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from olympiad.cluster import connect
from olympiad.cluster.kube import Access, ClusterAway
from olympiad.deploy.hosts.ssh import Dialer, NoLogin
from tests.events import event, own_cluster


@pytest.fixture
def server(tmp_path, monkeypatch):
    """An access to a new server, which gives that status, or is "off" or "silent"."""
    monkeypatch.setattr(connect, "HEAD_START_SECONDS", 0.3)
    own_cluster(tmp_path)
    access = Access.from_file(tmp_path / "kubeconfig")

    def start(status):
        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(status)
                self.end_headers()

        if isinstance(status, int):
            http = servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
            Thread(target=http.serve_forever, args=[0.02], daemon=True).start()
            servers.callback(http.shutdown)
            listener = http.socket
        else:
            (listener := servers.enter_context(socket.socket())).bind(("127.0.0.1", 0))
            if status == "silent":
                listener.listen()
        return access.at(f"http://127.0.0.1:{listener.getsockname()[1]}")

    with ExitStack() as servers:
        yield start


@pytest.mark.parametrize(
    ("statuses", "chosen"),
    [(["off", 200, "off"], 1), (["silent", 500, 200], 2), ([500, "off", "off"], 0)],
)
def test_a_server_that_is_ready_is_chosen(server, statuses, chosen):
    choices = [server(status) for status in statuses]
    assert asyncio.run(connect.first_ready(choices)) is choices[chosen]


def test_every_server_of_the_stack_file_is_a_choice(server, monkeypatch):
    async def choices(each):
        return [access.config.cluster.server for access in each]

    monkeypatch.setattr(connect, "first_ready", choices)
    rke2, first = event({"cluster.rke2.servers": ["a", "b", "c"]}).cluster.rke2, server("off")
    assert asyncio.run(connect.any_server(first, rke2)) == [
        first.config.cluster.server,
        "https://b:6443",
        "https://c:6443",
    ]


@pytest.mark.parametrize(
    ("servers", "outcome"),
    [
        (["off", "made", "off"], "found"),
        (["bare", "bare", "bare"], None),
        (["off", "bare", "bare"], "unknown"),
    ],
)
def test_with_no_state_any_server_gives_the_way_in(tmp_path, monkeypatch, servers, outcome):
    """Only servers that all answer can vouch that there is no cluster, and so no round."""
    own_cluster(tmp_path)
    answers = {
        "made": SimpleNamespace(returncode=0, stdout=(tmp_path / "kubeconfig").read_text()),
        "bare": SimpleNamespace(returncode=1, stderr="cat: rke2.yaml: No such file or directory"),
    }

    async def dial(_self, _ssh, host):
        if not (answer := answers.get(servers["abc".index(host)])):
            raise NoLogin("does not answer", "")
        return SimpleNamespace(run=AsyncMock(return_value=answer))

    monkeypatch.setattr(Dialer, "dial", dial)
    monkeypatch.setattr("olympiad.deploy.hosts.keys.obstacles", lambda _: [])
    monkeypatch.setattr(connect, "first_ready", AsyncMock(return_value="found"))
    try:
        found = asyncio.run(connect.find_cluster(event({"cluster.rke2.servers": ["a", "b", "c"]})))
    except ClusterAway:
        found = "unknown"
    assert found == outcome
