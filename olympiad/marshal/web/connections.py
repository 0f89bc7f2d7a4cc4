"""Keeping Traefik's connections to a gate short.

While its own node's gate restarts, Traefik is sent to another's, and would keep that connection for
good. If that other worker then died, a request on it would hang for a quarter of an hour.
"""

import time
from copy import copy
from typing import cast
from weakref import WeakKeyDictionary

from tornado import httputil, web
from tornado.http1connection import HTTP1Connection
from tornado.httpserver import HTTPServer

IDLE_SECONDS, OLDEST_SECONDS = 2, 1
UNUSED_SECONDS = 10
"""How long to wait for a connection's first request, which is late if either end lacks CPU.

If a connection closes under a request, Traefik sends it again, unless it was the first: that gets
a 500.
"""
_first_used: WeakKeyDictionary[object, float] = WeakKeyDictionary()


class PatientAtFirst(HTTPServer):
    def start_request(
        self, server_conn: object, request_conn: httputil.HTTPConnection
    ) -> httputil.HTTPMessageDelegate:
        if (connection := cast(HTTP1Connection, request_conn)).stream not in _first_used:
            connection.params = copy(connection.params)
            connection.params.header_timeout = UNUSED_SECONDS
        return super().start_request(server_conn, request_conn)


class CloseOldConnections(web.OutputTransform):
    """Closes each connection after its reply, except a recent one that carries `/ask`.

    Traefik uses separate connections for `/ask`, and repeats such a request if one closes under it.
    On any other connection the next request may be a POST, which Traefik would not repeat.
    """

    def __init__(self, request: httputil.HTTPServerRequest) -> None:
        stream = cast(HTTP1Connection, request.connection).stream
        since = _first_used.setdefault(stream, time.monotonic())
        self._kept_until = since + OLDEST_SECONDS if request.path == "/ask" else 0

    def transform_first_chunk(
        self, status_code: int, headers: httputil.HTTPHeaders, chunk: bytes, finishing: bool
    ) -> tuple[int, httputil.HTTPHeaders, bytes]:
        if time.monotonic() > self._kept_until:
            headers["Connection"] = "close"
        return status_code, headers, chunk
