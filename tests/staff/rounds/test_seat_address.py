"""`seat restart` believes the seat's address, and not the pod."""

import asyncio
import ssl
from base64 import b64encode
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from olympiad.cluster.kube import Access
from olympiad.config.stack.stackfile import read_plan
from olympiad.errors import OlympiadError
from olympiad.lab.authority import issue
from olympiad.marshal.hall.model.keys import Keys
from olympiad.names import APP_LABEL, WORKSTATION
from olympiad.staff.repair import address


@pytest.fixture
def wait_for(contest, tmp_path_factory, monkeypatch):
    """Wait for a seat that gives these statuses, and then the last. Returns the cookies it got."""
    issue(ours := tmp_path_factory.mktemp("ours"), "hall.localhost")
    for namespace, name, data in (
        ("olympiad-system", "marshal-key", {"key": b"secret"}),
        ("olympiad", "wildcard", {"tls.crt": (ours / "tls.pem").read_bytes()}),
    ):
        encoded = {key: b64encode(value).decode() for key, value in data.items()}
        secret = {"metadata": {"name": name}, "data": encoded}
        contest.api.put(f"/api/v1/namespaces/{namespace}/secrets", secret)
    named = {"name": "seats", "labels": {APP_LABEL: WORKSTATION}}
    route = {"metadata": named, "spec": {"tls": [{"secretName": "wildcard"}]}}
    contest.api.put("/apis/networking.k8s.io/v1/namespaces/olympiad/ingresses", route)

    def wait_for(statuses, certified=ours, patience=0):
        monkeypatch.setattr(address, "PATIENCE_SECONDS", patience)
        cookies = []

        class Seat(BaseHTTPRequestHandler):
            def do_GET(self):
                self.send_response(statuses[min(len(cookies), len(statuses) - 1)])
                cookies.append(self.headers["Cookie"])
                self.end_headers()

        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certified / "tls.pem", certified / "tls.key")
        with ThreadingHTTPServer(("127.0.0.1", 0), Seat) as server:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
            Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
            url = f"https://seat-01.hall.localhost:{server.server_port}"
            seat = replace(read_plan(contest.stack_file).seats[0], url=url)
            access = Access.from_file(contest.folder / "kubeconfig")
            try:
                asyncio.run(address.until_it_answers(access, seat))
            finally:
                server.shutdown()
        return cookies

    return wait_for


def test_it_waits_until_the_seat_answers_steadily(contest, wait_for):
    cookies = wait_for([404, 200, 503, 200], patience=60)
    cookie = Keys("secret").cookie(contest.state.spec.places["seat-01"].home, (0, 0))
    assert cookies == [f"__Host-olympiad={cookie}"] * (3 + address.ANSWERS)


def test_a_seat_that_never_answers_is_not_called_ready(wait_for):
    with pytest.raises(OlympiadError, match=r"does not answer this machine: HTTP 503"):
        wait_for([503])


def test_the_login_goes_to_no_server_with_another_certificate(wait_for, tmp_path_factory):
    issue(other := tmp_path_factory.mktemp("other"), "hall.localhost")
    with pytest.raises(OlympiadError, match=r"certificate"):
        wait_for([200], other)
