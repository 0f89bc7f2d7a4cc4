"""Using a seat as its contestant's browser would: over HTTPS, through the ingress."""

import asyncio
import json
import socket
import ssl
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import httpx2
from anyio.from_thread import BlockingPortal, start_blocking_portal
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import WebSocketException
from websockets.typing import Origin

from olympiad.errors import OlympiadError
from olympiad.marshal.hall.model.protocol import PREFIX, STAFF_HEADER
from olympiad.prose import printable

FAILURES = (OSError, OlympiadError, httpx2.HTTPError, WebSocketException, ValueError)
"""All the ways in which a visit goes wrong."""


def in_words(failure: Exception) -> str:
    if isinstance(failure, httpx2.HTTPStatusError):
        return f"HTTP {failure.response.status_code} {failure.response.reason_phrase}"
    said = getattr(failure, "verify_message", None) or str(failure) or type(failure).__name__
    return printable(said)


def login_trouble(answer: httpx2.Response) -> str:
    """Why a login form was not accepted. Only a 403 says anything about the password."""
    known = {
        403: "refuses the password on its slip",
        429: "makes this address wait, after wrong passwords from it",
    }
    return known.get(answer.status_code, f"answers a login with HTTP {answer.status_code}")


class CellFailed(OlympiadError):
    """The code raised an exception."""


@dataclass(frozen=True)
class WebSocket:
    """A blocking WebSocket client for one thread. The library's own shares a TLS socket among
    threads, and can lose a write.
    """

    loop: BlockingPortal
    connection: ClientConnection

    def send(self, text: str) -> None:
        self.loop.call(self.connection.send, text)

    def recv(self, timeout: float) -> str | bytes:
        return self.loop.call(lambda: asyncio.wait_for(self.connection.recv(), timeout))


@dataclass(frozen=True)
class Kernel:
    connection: WebSocket
    timeout: float

    def run(self, code: str) -> str:
        """Run code in the kernel, and return what it printed."""
        request = uuid.uuid4().hex
        header = {"msg_id": request, "msg_type": "execute_request", "session": "", "version": "5.3"}
        content = {"code": code, "silent": False, "store_history": False, "stop_on_error": False}
        empty: dict[str, Any] = {"parent_header": {}, "metadata": {}}
        self.connection.send(
            json.dumps({"channel": "shell", "header": header, "content": content, **empty})
        )
        printed = []
        while True:
            message = json.loads(self.connection.recv(self.timeout))
            if message["content"].get("execution_state") in ("restarting", "dead"):
                raise CellFailed("the kernel died")
            if message["parent_header"].get("msg_id") != request:
                continue
            match message["msg_type"], message["content"]:
                case "stream", {"name": "stdout", "text": text}:
                    printed.append(text)
                case "error", {"ename": name, "evalue": value}:
                    raise CellFailed(f"{name}: {value}")
                case "status", {"execution_state": "idle"}:
                    return "".join(printed).rstrip("\n")


class Visit:
    def __init__(
        self, url: str, trust: ssl.SSLContext, timeout: float = 300, staff_pass: str = ""
    ) -> None:
        self._url, self._trust, self._timeout = httpx2.URL(url), trust, timeout
        # Browsers take these names to be this machine. Python's resolver may not.
        self._address = "127.0.0.1" if self._url.host.endswith(".localhost") else self._url.host
        self._pass = {STAFF_HEADER: staff_pass} if staff_pass else {}
        self._headers = {"Host": self._url.netloc.decode(), "Origin": url}
        self.http = httpx2.Client(
            base_url=self._url.copy_with(host=self._address),
            headers=self._headers | self._pass,
            timeout=self._timeout,
            trust_env=False,
            verify=trust,
        )

    def connect(self) -> socket.socket:
        return socket.create_connection((self._address, self._url.port or 443), timeout=15)

    def certificate_end(self) -> float:
        with self._trust.wrap_socket(self.connect(), server_hostname=self._url.host) as link:
            return ssl.cert_time_to_seconds(str((link.getpeercert() or {})["notAfter"]))

    def request(self, method: str, path: str, **options: Any) -> httpx2.Response:
        return self.http.request(
            method, path, extensions={"sni_hostname": self._url.host}, **options
        )

    def answers(self) -> bool:
        """Whether Traefik has a route to the seat, and a gate answers for it."""
        try:
            return self.request("GET", "/api", timeout=10).status_code in (200, 403, 423)
        except httpx2.TransportError:
            return False

    def log_in(self, password: str) -> bool:
        return self._send_login(password).is_redirect

    def require_login(self, password: str) -> None:
        if not (answer := self._send_login(password)).is_redirect:
            raise OlympiadError(f"it {login_trouble(answer)}")

    def _send_login(self, password: str) -> httpx2.Response:
        return self.request("POST", f"{PREFIX}/login", data={"password": password})

    @contextmanager
    def kernel(self, name: str = "python3") -> Iterator[Kernel]:
        started = self.request("POST", "/api/kernels", json={"name": name}).raise_for_status()
        path = f"/api/kernels/{started.json()['id']}"
        try:
            with self.websocket(f"{path}/channels") as connection:
                yield Kernel(connection, self._timeout)
        finally:
            with suppress(httpx2.TransportError):  # The seat may have stopped.
                self.request("DELETE", path, timeout=15)

    @contextmanager
    def websocket(self, path: str) -> Iterator[WebSocket]:
        cookies = "; ".join(f"{name}={value}" for name, value in self.http.cookies.items())
        opening = connect(
            str(self._url.copy_with(scheme="wss", path=path)),
            sock=self.connect(),
            ssl=self._trust,
            origin=Origin(self._headers["Origin"]),
            additional_headers={"Cookie": cookies} | self._pass,
            open_timeout=self._timeout,
            ping_interval=None,  # Browsers send no pings.
        )
        with start_blocking_portal() as loop, loop.wrap_async_context_manager(opening) as opened:
            yield WebSocket(loop, opened)

    def close(self) -> None:
        self.http.close()
