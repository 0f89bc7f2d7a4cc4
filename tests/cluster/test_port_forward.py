"""What a forwarded port makes of each thing that the cluster can send."""

import json
from contextlib import ExitStack, closing
from http.server import ThreadingHTTPServer

import pytest

from olympiad.cluster import port_forward
from olympiad.cluster.kube import Access
from olympiad.marshal.api.model.request import NoAnswer
from tests.cluster.kubelet import DATA, ERRORS, PING, Kubelet
from tests.cluster.test_kubeconfig import serving
from tests.waiting import eventually


@pytest.fixture
def link_to(monkeypatch):
    def link_to(**methods):
        server = ThreadingHTTPServer(("127.0.0.1", 0), type("Far", (Kubelet,), methods))
        url = f"http://127.0.0.1:{stack.enter_context(serving(server)).server_port}"
        kubeconfig = {
            "current-context": "c",
            "contexts": [{"name": "c", "context": {"cluster": "c", "user": "u"}}],
            "clusters": [{"name": "c", "cluster": {"server": url}}],
            "users": [{"name": "u", "user": {"token": "t"}}],
        }
        access = Access.from_text(json.dumps(kubeconfig))
        return stack.enter_context(closing(port_forward.forward(access, "steward-1", 8085)))

    monkeypatch.setattr(port_forward, "PING_SECONDS", 0.01)
    monkeypatch.setattr(port_forward, "_MOST_PINGS", 3000)
    with ExitStack() as stack:
        yield link_to


def test_more_than_a_frame_can_hold_goes_there_and_comes_back(link_to):
    def echo(far):
        data = b"".join(far.streams)
        while not data.endswith(b"!"):
            kind, content = far.frame()
            data += content * (kind == DATA)
        far.send(DATA, data[:200])
        far.send(DATA, b"%d" % data.count(b"x"), last=True)

    (link := link_to(converse=echo)).send(b"x" * 2**24 + b"!")
    back = link.makefile("rb").read()
    assert (back.count(b"port\0\0\0\x048085"), back.endswith(b"%d" % 2**24)) == (2, True)


def test_the_runtimes_reason_for_not_connecting_is_passed_on(link_to):
    link = link_to(converse=lambda far: far.send(ERRORS, b"connection refused"))
    with pytest.raises(ConnectionError, match="connection refused"):
        link.receive()


def test_a_right_that_is_lacking_is_named(link_to):
    with pytest.raises(NoAnswer, match=r"(?s)steward-1.*cannot create pods/portforward"):
        link_to(do_POST=lambda far: far.send_error(403, "cannot create pods/portforward"))


def test_a_ping_is_not_taken_for_the_answer_that_ends_an_upload(link_to):
    def ping_then_answer(far):
        far.send(PING, bytes(4))
        while far.frame()[0] != DATA:
            pass
        far.send(DATA, b"no")
        far.frame()

    link = link_to(converse=ping_then_answer)
    assert not any(link.has_answer() for _ in range(2000))
    link.send(b"more")
    assert (eventually(link.has_answer, 10, 0.01), link.receive()) == (True, b"no")


def test_a_long_request_is_waited_for_until_pings_go_unanswered(link_to, monkeypatch):
    def answer_late_then_die(far):
        for _ in range(30):
            far.send(*far.frame())
        far.send(DATA, b"done")
        far.rfile.read()

    link = link_to(converse=answer_late_then_die)
    assert link.receive() == b"done"
    monkeypatch.setattr(port_forward, "_MOST_PINGS", 3)
    with pytest.raises(ConnectionError, match="gone silent"):
        link.receive()
