"""The wardens asking each other, directly, whether they hear from the API server."""

import socket
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from typing import NamedTuple

from tornado.iostream import IOStream
from tornado.tcpserver import TCPServer

from olympiad.marshal import kube
from olympiad.marshal.api.server import serve_in_thread
from olympiad.marshal.hall.model.protocol import WARDEN_PORT

PORT = WARDEN_PORT
_SECONDS = 0.5
_SLICES = "/apis/discovery.k8s.io/v1/namespaces/olympiad-system/endpointslices"


class Peer(NamedTuple):
    address: str
    ready: bool
    """Whether Kubernetes counts that warden's pod as ready."""


def find() -> dict[str, Peer]:
    """All wardens, including this one, by the names of their workers."""
    listing = kube.call("GET", f"{_SLICES}?labelSelector=kubernetes.io/service-name=warden")
    return {
        each["nodeName"]: Peer(each["addresses"][0], each["conditions"]["ready"])
        for part in listing["items"]
        for each in part["endpoints"] or ()
        if not each["conditions"].get("terminating")
    }


def poll(peers: Mapping[str, Peer]) -> dict[str, bool]:
    """By worker, whether its warden hears from the API server. A silent one is left out."""

    def ask(peer: Peer) -> bytes:
        with (
            suppress(OSError),
            socket.create_connection((peer.address, PORT), timeout=_SECONDS) as link,
        ):
            return link.recv(1)
        return b""

    with ThreadPoolExecutor(len(peers) or 1) as threads:
        answers = zip(peers, threads.map(ask, peers.values()), strict=True)
        return {worker: answer == b"y" for worker, answer in answers if answer}


def answer(in_touch: Callable[[], bool]) -> None:
    class Answerer(TCPServer):
        def handle_stream(self, stream: IOStream, _address: object) -> None:
            with closing(stream), suppress(OSError):
                stream.socket.send(b"y" if in_touch() else b"n")

    serve_in_thread(Answerer(), PORT)
