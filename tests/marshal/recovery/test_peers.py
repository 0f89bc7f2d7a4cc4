"""A warden's real answers to another, on the loopback."""

import socket
from functools import partial

from olympiad.marshal.recovery import peers


def test_a_warden_says_whether_it_is_in_touch_and_a_silent_one_is_left_out(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as free:
        monkeypatch.setattr(peers, "PORT", free.getsockname()[1])
    on_loopback = partial(peers.serve_in_thread, address="127.0.0.1")
    monkeypatch.setattr(peers, "serve_in_thread", on_loopback)
    monkeypatch.setattr(peers, "_SECONDS", 30)
    peers.answer(iter([True, False]).__next__)
    asked = {"up": peers.Peer("127.0.0.1", True), "dead": peers.Peer("127.0.0.2", True)}
    assert [peers.poll(asked), peers.poll(asked)] == [{"up": True}, {"up": False}]
