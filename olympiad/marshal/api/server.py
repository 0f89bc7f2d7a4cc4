"""The marshal's one server: a request is a POST to `/<its name>`, with its fields as JSON.

The status is 200 with the reply, 409 with the reason for a refusal, and anything else with the
reason for a failure. Each handler runs in a thread of its own, so one that hangs on the share holds
up no other.
"""

import asyncio
import logging
from collections.abc import Callable, Coroutine, Iterable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from ipaddress import ip_address
from typing import Any, BinaryIO, TypeVar

from tornado import web
from tornado.httpserver import HTTPServer
from tornado.iostream import StreamClosedError
from tornado.netutil import bind_sockets
from tornado.tcpserver import TCPServer

from olympiad.marshal.api import codec
from olympiad.marshal.api.model.request import Download, Route, Upload
from olympiad.marshal.api.streams import CHUNK, in_thread, reader, start_thread, write_through
from olympiad.marshal.errors import Refused

_T = TypeVar("_T")
ANOTHER_RELEASE = "the hall was deployed by another release; run `olympiad up`"


class Api(web.Application):
    """The requests that one process answers. More can be added while it serves."""

    def __init__(self, routes: Iterable[Route] = ()) -> None:
        super().__init__([(r"/(\w+)", _Exchange, {"api": self})], log_function=lambda _: None)
        self.routes: dict[str, Route] = {}
        self.before: Callable[[], None] = lambda: None
        """Called before each handler, in its thread."""
        self.why_not = ANOTHER_RELEASE
        """What the sender of a request that has no route is told."""
        self.start: Callable[[Callable[[], None]], None] = start_thread
        """Sets a handler going. It then runs to its end, even if its sender goes away."""
        self.add(routes)

    def add(self, routes: Iterable[Route]) -> None:
        self.routes = self.routes | {route.kind.wire_name: route for route in routes}


class ApiServer(HTTPServer):
    def initialize(self, api: Api) -> None:  # type: ignore[override]
        super().initialize(api, chunk_size=CHUNK, max_body_size=2**62)


def serve_in_thread(server: TCPServer, port: int, address: str = "") -> None:
    """Serve from now on, in a process that has no event loop. The port is open on return."""
    sockets = bind_sockets(int(port), address, backlog=1024)

    async def serve() -> None:
        server.add_sockets(sockets)
        await asyncio.Event().wait()

    start_thread(lambda: asyncio.run(serve()))


@web.stream_request_body
class _Exchange(web.RequestHandler):
    """One request. The event loop moves its bytes, and its own thread runs its handler."""

    SUPPORTED_METHODS = ("POST",)

    def initialize(self, api: Api) -> None:
        self._api, self._loop = api, asyncio.get_running_loop()
        self._pieces = asyncio.Queue[bytes](4)
        """While it is full nothing more is read, and so the sender waits for the handler."""
        self._is_whole = self._is_cut_off = self._is_answered = self._is_streaming = False

    def prepare(self) -> None:
        self._answering = asyncio.create_task(self._answer())

    async def data_received(self, chunk: bytes) -> None:
        if not self._is_answered:
            await self._pieces.put(chunk)

    async def post(self, _name: str) -> None:
        self._is_whole = True
        await self.data_received(b"")
        await self._answering

    def on_connection_close(self) -> None:
        super().on_connection_close()
        self._is_cut_off = True
        with suppress(asyncio.QueueFull):
            self._pieces.put_nowait(b"")

    async def _answer(self) -> None:
        status, answer = await in_thread(self._outcome, self._api.start)
        self._is_answered = True
        while not self._pieces.empty():
            self._pieces.get_nowait()
        if not self._is_streaming:
            # The rest of an upload is still read. Closing now could destroy the answer on its way.
            self.set_status(status)
            self.set_header("Content-Length", len(answer))
            with suppress(ConnectionError):
                await self._send(answer)
        elif status != HTTPStatus.OK:
            logging.warning("%s: %s", self.path_args[0], answer.decode())
            # Close without the last chunk, so the client can tell that the stream is incomplete.
            self.detach().close()

    def _outcome(self) -> tuple[int, bytes]:
        try:
            return self._handle(self.path_args[0], reader(lambda: self._await(self._receive())))
        except Refused as refusal:
            return codec.encode_refusal(refusal)
        except (Exception, SystemExit) as error:
            if not isinstance(error, OSError):
                logging.exception(self.path_args[0])
            why = str(error) if isinstance(error, OSError) else repr(error)
            return HTTPStatus.INTERNAL_SERVER_ERROR, why.encode(errors="backslashreplace")

    def _handle(self, name: str, body: BinaryIO) -> tuple[int, bytes]:
        self._api.before()
        if not (route := self._api.routes.get(name)):
            return HTTPStatus.NOT_FOUND, self._api.why_not.encode()
        (kind, handler), line = route, body.readline()
        if kind.staff_only and not ip_address(str(self.request.remote_ip)).is_loopback:
            raise Refused("only the staff's own commands may ask for that")
        try:
            request = codec.decode_request(kind, line)
        except Exception as error:
            raise Refused(f"{name} cannot be read ({error!r}): {ANOTHER_RELEASE}") from None
        if isinstance(request, Download):
            write_through(partial(handler, request), self._stream)
            return HTTPStatus.OK, b""
        reply = handler(request, body) if isinstance(request, Upload) else handler(request)
        return HTTPStatus.OK, codec.encode_reply(kind, reply)

    def _await(self, work: Coroutine[Any, Any, _T]) -> _T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def _stream(self, piece: bytes) -> None:
        self._is_streaming = True
        self._await(self._send(piece))

    async def _receive(self) -> bytes:
        has_ended = (self._is_whole or self._is_cut_off) and self._pieces.empty()
        piece = b"" if has_ended else await self._pieces.get()
        if not piece and not self._is_whole:
            raise ConnectionResetError("the sender went away before all had arrived")
        return piece

    async def _send(self, piece: bytes) -> None:
        self.write(piece)
        try:
            await self.flush()
        except StreamClosedError:
            raise BrokenPipeError("the receiver went away") from None
