"""Reaching a port of one of our pods, as `kubectl port-forward` does.

The bytes go from the API server to the kubelet and then to the pod's own loopback, so no
NetworkPolicy has to let them in, and no firewall of a hosted cluster stands in their way.
Kubernetes' rights decide who may connect.

The connection carries SPDY/3 frames. Kubernetes also offers a WebSocket, but containerd takes five
times as long over each byte that arrives in one.
"""

import struct
import zlib
from contextlib import ExitStack
from typing import Any

import httpcore2

from olympiad.cluster.kube import Access
from olympiad.marshal.api.client import Link
from olympiad.marshal.api.model.request import NoAnswer
from olympiad.marshal.hall.model.kube_objects import OWN_PODS

_UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "SPDY/3.1",
    "X-Stream-Protocol-Version": "portforward.k8s.io",
}
_HEAD = struct.Struct("!II")
"""A frame's stream or kind, and then its length, with flags in the top byte."""
_ERRORS, _DATA = 1, 3
_OPEN, _OPENED, _RESET, _PING = 0x80030001, 0x80030002, 0x80030003, 0x80030006
_LAST, _MOST = 1 << 24, 1 << 21
PING_SECONDS, _MOST_PINGS = 20, 6
"""A request may take many minutes. Pings show that the pod's worker is still there."""


def forward(access: Access, pod: str, port: int) -> Link:
    """Connect to a pod's port. This blocks."""
    with access.explained(), ExitStack() as resources:
        http = resources.enter_context(access.blocking_http())
        asking = http.stream("POST", f"{OWN_PODS}/{pod}/portforward", headers=_UPGRADE, timeout=30)
        try:
            if (answer := resources.enter_context(asking)).status_code != 101:
                raise ConnectionError(answer.read().decode(errors="replace"))
            (tunnel := _Tunnel(answer.extensions["network_stream"])).open(port)
        except OSError as error:
            raise NoAnswer(f"the cluster did not forward a port of {pod}: {error}") from None
        tunnel.resources = resources.pop_all()
        return tunnel


class _Tunnel(Link):
    resources: ExitStack

    def __init__(self, stream: Any) -> None:
        super().__init__(stream.get_extra_info("socket"))
        self._stream, self._unread, self._data, self._has_ended = stream, bytearray(), b"", False

    def open(self, port: int) -> None:
        """Open the two streams that Kubernetes needs to forward a port: errors and data."""
        headers = zlib.compressobj()
        for number, kind in ((_ERRORS, "error"), (_DATA, "data")):
            words = ("streamtype", kind, "port", str(port), "requestid", "0")
            block = b"".join(len(word).to_bytes(4) + word.encode() for word in words)
            block = headers.compress((len(words) // 2).to_bytes(4) + block)
            block += headers.flush(zlib.Z_SYNC_FLUSH)
            self._write(_OPEN, struct.pack("!IIH", number, 0, 0) + block)
            while self._take_frame() != _OPENED:
                if self._has_ended:
                    raise ConnectionResetError("the port was not forwarded")

    def send(self, data: bytes) -> None:
        for start in range(0, len(data), _MOST):
            self._write(_DATA, data[start : start + _MOST])

    def receive(self) -> bytes:
        while not (self._data or self._has_ended):
            self._take_frame()
        data, self._data = self._data, b""
        return data

    def has_answer(self) -> bool:
        while not (self._data or self._has_ended) and (self._unread or super().has_answer()):
            self._take_frame()
        return bool(self._data or self._has_ended)

    def close(self) -> None:
        self.resources.close()

    def _take_frame(self) -> int:
        kind, length = _HEAD.unpack(self._read(_HEAD.size))
        content = self._read(length % _LAST)
        if kind == _DATA:
            self._data += content
        elif kind == _ERRORS and content:
            raise ConnectionError(content.decode(errors="replace"))
        self._has_ended |= kind == _RESET or bool(kind == _DATA and length & _LAST)
        return int(kind)

    def _read(self, size: int) -> bytes:
        pings = 0
        while len(self._unread) < size:
            try:
                if not (data := self._stream.read(_MOST, PING_SECONDS)):
                    raise ConnectionResetError("the cluster closed it")
                self._unread += data
            except httpcore2.ReadError as error:
                raise ConnectionError(error) from None
            except httpcore2.ReadTimeout:
                if (pings := pings + 1) > _MOST_PINGS:
                    raise ConnectionError("the pod's worker has gone silent") from None
                self._write(_PING, (1).to_bytes(4))
        data = bytes(memoryview(self._unread)[:size])
        del self._unread[:size]
        return data

    def _write(self, kind: int, content: bytes) -> None:
        try:
            self._stream.write(_HEAD.pack(kind, len(content)) + content)
        except httpcore2.WriteError as error:
            raise ConnectionError(error) from None
