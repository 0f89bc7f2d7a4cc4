"""Getting one streamed chat completion from an OpenAI-compatible server."""

import asyncio
import json
import ssl
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from tornado import httputil
from tornado.http1connection import HTTP1Connection
from tornado.tcpclient import TCPClient

CONNECT_SECONDS, SILENT_SECONDS = 3, 60
_LONGEST_LINE = 2**20


class ServerFailed(Exception):
    """The server gave no whole reply. `said` has its own words, which may quote its key."""

    def __init__(self, why: str, status: int = 0, said: bytes = b"") -> None:
        super().__init__(why)
        self.status, self.said = status, said[:300].decode(errors="replace")


@dataclass
class Completion:
    """A reply, as far as it has come."""

    pieces: list[str] = field(default_factory=list)
    finish_reason: str | None = None
    usage: dict[str, int] = field(default_factory=dict)


async def complete(
    url: str, key: str, body: Mapping[str, Any], into: Completion, heard: Callable[[str], bool]
) -> None:
    """Fill `into` with the server's reply, or raise `ServerFailed`.

    `heard` is called with each piece of text. If it returns False, or this is cancelled, the
    connection is closed, which makes the server stop. Tornado's own client cannot do that.
    """
    address, data = urlsplit(f"{url}/chat/completions"), json.dumps(body).encode()
    is_secure = address.scheme == "https"
    headers = {"Host": address.netloc, "Content-Type": "application/json", "Connection": "close"}
    headers |= {"Content-Length": str(len(data))}
    headers |= {"Authorization": f"Bearer {key}"} if key else {}
    try:
        async with asyncio.timeout(CONNECT_SECONDS):
            port, trust = address.port or (443 if is_secure else 80), is_secure and _trust()
            stream = await TCPClient().connect(
                str(address.hostname), port, ssl_options=trust or None
            )
    except OSError as error:
        raise ServerFailed(f"cannot connect: {getattr(error, 'real_error', error)!r}") from None
    events = _Events(into, heard, stream.close, silence := asyncio.timeout(SILENT_SECONDS))
    try:
        stream.set_nodelay(True)
        start = httputil.RequestStartLine("POST", address.path, "HTTP/1.1")
        (connection := HTTP1Connection(stream, is_client=True)).write_headers(
            start, httputil.HTTPHeaders(headers), data
        )
        connection.finish()
        async with silence:
            await connection.read_response(events)
    except TimeoutError:
        raise ServerFailed(f"it sent nothing for {SILENT_SECONDS} s", 504) from None
    except OSError:
        pass  # Whether the reply is whole is seen below.
    finally:
        stream.close()
    events.require_an_end()


@cache
def _trust() -> ssl.SSLContext:
    return ssl.create_default_context()


class _Events(httputil.HTTPMessageDelegate):
    """Reads a reply's server-sent events as they arrive."""

    def __init__(
        self,
        into: Completion,
        heard: Callable[[str], bool],
        hang_up: Callable[[], None],
        silence: asyncio.Timeout,
    ) -> None:
        self._into, self._heard, self._hang_up, self._silence = into, heard, hang_up, silence
        self._status, self._rest, self._is_over = 0, b"", False
        self._failure: ServerFailed | None = None

    def headers_received(self, start_line: Any, headers: httputil.HTTPHeaders) -> None:
        self._status = start_line.code

    def data_received(self, chunk: bytes) -> None:
        self._rest += chunk
        if len(self._rest) > _LONGEST_LINE:
            self._end(ServerFailed("it sent an endless line"))
        if self._status != 200:
            return
        *lines, self._rest = self._rest.split(b"\n")
        for line in lines:
            if line.startswith(b"data:") and not self._is_over:
                try:
                    self._take(line[5:].strip())
                except (AttributeError, LookupError, TypeError, ValueError):
                    self._end(ServerFailed("it sent an error, or no completion", said=line))

    def require_an_end(self) -> None:
        if self._status not in (0, 200):
            raise ServerFailed(f"HTTP {self._status}", self._status, self._rest)
        if self._failure or not (self._is_over or self._into.finish_reason):
            raise self._failure or ServerFailed("it broke off")

    def _take(self, data: bytes) -> None:
        if data == b"[DONE]":
            is_whole = self._into.finish_reason
            return self._end(None if is_whole else ServerFailed("it ended with no reason"))
        if (event := json.loads(data)).get("error"):
            raise ValueError
        self._silence.reschedule(asyncio.get_running_loop().time() + SILENT_SECONDS)
        # The details of the usage would say how much of the prompt the server had in its cache.
        usage = event.get("usage") or {}
        self._into.usage |= {name: n for name, n in usage.items() if isinstance(n, int)}
        for choice in (event.get("choices") or [])[:1]:
            self._into.finish_reason = choice.get("finish_reason") or self._into.finish_reason
            if (text := (choice.get("delta") or {}).get("content")) and not self._heard("" + text):
                self._end()
        return None

    def _end(self, failure: ServerFailed | None = None) -> None:
        self._is_over, self._failure = True, failure
        self._hang_up()
