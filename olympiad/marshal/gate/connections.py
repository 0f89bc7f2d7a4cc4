"""Keeping Traefik's connections to a gate short.

While its own node's gate restarts, Traefik is sent to another's, and would keep that connection for
good. If that other worker then died, a request on it would hang for a quarter of an hour.
"""

import time
from weakref import WeakKeyDictionary

from tornado import httputil, web

IDLE_SECONDS, OLDEST_SECONDS = 2, 1
_first_used: WeakKeyDictionary[object, float] = WeakKeyDictionary()


class CloseOldConnections(web.OutputTransform):
    def __init__(self, request: httputil.HTTPServerRequest) -> None:
        stream = request.connection.stream  # type: ignore[union-attr]
        self._since = _first_used.setdefault(stream, time.monotonic())

    def transform_first_chunk(
        self, status_code: int, headers: httputil.HTTPHeaders, chunk: bytes, finishing: bool
    ) -> tuple[int, httputil.HTTPHeaders, bytes]:
        if time.monotonic() > self._since + OLDEST_SECONDS:
            headers["Connection"] = "close"
        return status_code, headers, chunk
