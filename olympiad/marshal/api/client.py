"""The marshal's one client. The gates and the staff's commands differ only in how they connect.

Each method raises `Refused` if the marshal said no and changed nothing, and `NoAnswer` after any
other failure. An error of the caller's own function passes through unchanged.
"""

import asyncio
import select
import socket
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus
from http.client import HTTPException, HTTPResponse, IncompleteRead
from typing import Any, BinaryIO, TypeVar

from olympiad.marshal.api import codec
from olympiad.marshal.api.model.request import (
    BaseRequest,
    Download,
    HandlerFailed,
    NoAnswer,
    Reply,
    Request,
    Upload,
)
from olympiad.marshal.api.streams import CHUNK, in_thread, reader, write_through

_T = TypeVar("_T")
_ENDING_SECONDS = 5


class Link:
    """A connection to one of the marshal's processes. Its methods block."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        connection.settimeout(None)

    def send(self, data: bytes) -> None:
        self._socket.sendall(data)

    def receive(self) -> bytes:
        return self._socket.recv(CHUNK)

    def has_answer(self) -> bool:
        return bool(select.select([self._socket], [], [], 0)[0])

    def interrupt(self) -> None:
        """Shut the socket, which wakes the thread that is blocked on it. Call from another."""
        with suppress(OSError):  # A TLS socket's own method would also stop encrypting.
            socket.socket.shutdown(self._socket, socket.SHUT_RDWR)

    def close(self) -> None:
        self._socket.close()

    def makefile(self, _mode: str) -> BinaryIO:
        """Return the reply as a file. `HTTPResponse` needs no other method of a socket."""
        return reader(self.receive)


class _Answered(BaseException):
    """The marshal answered before the upload ended.

    It is not an `Exception`, so that the uploading code does not catch it by mistake.
    """


@dataclass(frozen=True)
class Client:
    connect: Callable[[BaseRequest[Any]], Awaitable[Link]]
    """Opens a connection to the process that answers a request."""

    async def ask(self, request: Request[Reply], seconds: float | None = None) -> Reply:
        try:
            async with asyncio.timeout(seconds):
                return await self._exchange(request, lambda it: it.reply(type(request)))
        except TimeoutError:
            raise NoAnswer(f"there was no answer within {seconds} s") from None

    async def upload(self, request: Upload[Reply], write: Callable[[BinaryIO], object]) -> Reply:
        """`write` runs in a thread, and is given the request's body as a file."""
        return await self._exchange(request, lambda it: it.reply(type(request)), write)

    async def download(self, request: Download, read: Callable[[BinaryIO], _T]) -> _T:
        """`read` runs in a thread, and is given the reply as a file. Its result is returned."""
        return await self._exchange(request, lambda it: it.stream(read))

    async def _exchange(
        self,
        request: BaseRequest[Any],
        take: Callable[["_Exchange"], _T],
        write: Callable[[BinaryIO], object] | None = None,
    ) -> _T:
        def converse() -> _T:
            with closing(link):
                (exchange := _Exchange(link)).send(request.wire_name, fields, write)
                return take(exchange)

        # Encode the fields now, before the caller can change them.
        fields = codec.encode_request(request)
        link = await self.connect(request)
        conversation = asyncio.create_task(in_thread(converse))
        try:
            return await asyncio.shield(conversation)
        except asyncio.CancelledError:
            link.interrupt()
            with suppress(Exception):  # The caller may next remove the files that it was writing.
                await asyncio.wait_for(conversation, _ENDING_SECONDS)
            raise


class _Exchange:
    def __init__(self, link: Link) -> None:
        self.link = link
        self.response = HTTPResponse(link)  # type: ignore[arg-type]

    def send(self, name: str, fields: bytes, write: Callable[[BinaryIO], object] | None) -> None:
        """Send the request, and return when the marshal has begun to answer it with success."""

        def send_more(piece: bytes) -> None:
            with _on_the_link():
                if self.link.has_answer():
                    raise _Answered
                self.link.send(_chunk(piece))

        head = f"POST /{name} HTTP/1.1\r\nHost: marshal\r\n"
        start = f"{head}Transfer-Encoding: chunked\r\n\r\n".encode() + _chunk(fields)
        with _on_the_link():
            self.link.send(start if write else start + _chunk(b""))
        if write:
            with suppress(_Answered):
                write_through(write, send_more)
                send_more(b"")
        with _on_the_link():
            self.response.begin()
            if self.response.status == HTTPStatus.OK:
                return
            why = self.response.read().decode(errors="replace")
        raise codec.decode_refusal(self.response.status, why) or HandlerFailed(why)

    def reply(self, kind: type[BaseRequest[Reply]]) -> Reply:
        with _on_the_link():
            data = self.response.read()
        return codec.decode_reply(kind, data)

    def stream(self, read: Callable[[BinaryIO], _T]) -> _T:
        def receive() -> bytes:
            with _on_the_link():
                return self.response.read(CHUNK)

        result = read(reader(receive))
        while receive():  # Only the stream's end shows that the handler succeeded.
            pass
        return result


def _chunk(data: bytes) -> bytes:
    return b"%x\r\n%b\r\n" % (len(data), data)


@contextmanager
def _on_the_link() -> Iterator[None]:
    try:
        yield
    except IncompleteRead:
        raise NoAnswer(
            "the marshal's reply broke off; `olympiad support` gathers its log"
        ) from None
    except (OSError, HTTPException) as error:
        raise NoAnswer(f"the connection to the marshal broke off: {error}") from None
