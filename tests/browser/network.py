"""The venue's network and its ingress: HTTPS in front of a gate, with faults for each device."""

import asyncio
import json
import ssl
import threading
from collections import defaultdict
from contextlib import closing, suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from tornado import web
from tornado.httpclient import AsyncHTTPClient
from tornado.httpserver import HTTPServer
from tornado.iostream import StreamClosedError
from tornado.tcpclient import TCPClient

from olympiad.marshal.hall.model.hall_spec import DESK_HOST, LOGIN_HOST, WALL_HOST
from olympiad.marshal.hall.model.protocol import PREFIX
from olympiad.marshal.references.model import catalogue

ADDRESS = "X-Forwarded-For"
"""Each device of a test sends this header itself, since all of them are on the loopback."""


@dataclass
class Connection:
    """What the network does to one device."""

    is_cut: bool = False
    """While it is set, no request arrives."""
    loses_first_replies: bool = False
    """While it is set, each POST gets a reply only if the same has been sent before."""
    lost: int = 0
    """How many replies have been lost."""
    posted: list[dict] = field(default_factory=list)
    """The JSON of each POST that has reached the gate."""
    _is_deaf: bool = False
    _faults: list[tuple[str, dict]] = field(default_factory=list)
    _released: threading.Event = field(default_factory=threading.Event)

    def lose_reply(self, times=1, then_cut=False, **fields):
        """The next POST with these fields is carried out, and its reply is lost."""
        self._faults += [("cut" if then_cut else "reply", fields)] * times

    def lose_request(self, times=1, **fields):
        """The next POST with these fields never arrives."""
        self._faults += [("request", fields)] * times

    def delay_request(self, **fields):
        """The next POST with these fields arrives only after `mend`."""
        self._released.clear()
        self._faults.append(("delay", fields))

    def lose_polls(self):
        """Until `mend`, a page can send, but hears nothing of what others do."""
        self._is_deaf = True

    def mend(self):
        self.is_cut, self._is_deaf, self._faults = False, False, []
        self._released.set()

    async def carry(self, body, deliver):
        """The gate's reply, or None if the device does not get it."""
        due = next((it for it in self._faults if body and it[1].items() <= body.items()), None)
        if due:
            self._faults.remove(due)
        fault = due and due[0]
        while fault == "delay" and not self._released.is_set():
            await asyncio.sleep(0.02)
        if self.is_cut or fault == "request" or (self._is_deaf and not body):
            return None
        is_first = self.loses_first_replies and body and body not in self.posted
        self.is_cut = fault == "cut"
        self.posted += [body] if body else []
        reply = await deliver()
        if is_first or fault in ("reply", "cut"):
            self.lost += 1
            return None
        return reply


class Network:
    def __init__(self, certificates):
        self.gate_url = self.references_url = self.assistant_url = None
        self.hosts_asked_from = defaultdict(set)
        """By the first label of a page's host, those of the hosts that its requests reached."""
        self.connections = defaultdict(Connection)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(certificates / "tls.pem", certificates / "tls.key")
        routes = [(".*", _Ingress, {"network": self})]
        self.server = HTTPServer(
            web.Application(routes, log_function=lambda _: None), ssl_options=tls
        )


class _Ingress(web.RequestHandler):
    """Routes as Traefik does for a hall in which no seat's JupyterLab answers."""

    def initialize(self, network):
        self.network = network

    async def get(self):
        request = self.request
        if request.path == f"{PREFIX}/assistant" and self.network.assistant_url:
            return await self._pass_on_as_it_comes(self.network.assistant_url)
        is_json = request.body.startswith(b"{")
        connection = self.network.connections[request.headers.get(ADDRESS)]
        reply = await connection.carry(json.loads(request.body) if is_json else None, self._deliver)
        if reply is None:
            # Half a reply, since Chromium sends a request again by itself if it gets none.
            stream = self.detach()
            stream.write(b"HTTP/1.1 200 OK\r\nContent-Length: 99\r\n\r\n{")
            return stream.close()
        self.set_status(reply.code)
        self.clear_header("Content-Type")
        for name, value in reply.headers.get_all():
            if name not in ("Connection", "Content-Length", "Date", "Server", "Transfer-Encoding"):
                self.add_header(name, value)
        return await self.finish(reply.body or None)

    post = get

    async def _pass_on_as_it_comes(self, url):
        request, browser = self.request, self.detach()
        proxy = await TCPClient().connect("127.0.0.1", urlsplit(url).port)
        headers = dict(request.headers) | {"X-Forwarded-Host": request.host, "Connection": "close"}
        lines = [f"{request.method} {request.uri} HTTP/1.1", *map(": ".join, headers.items())]
        browser.set_close_callback(proxy.close)
        with closing(browser), closing(proxy), suppress(StreamClosedError):
            await proxy.write("\r\n".join([*lines, "", ""]).encode() + request.body)
            while True:
                await browser.write(await proxy.read_bytes(2**16, partial=True))

    def _deliver(self):
        request, host = self.request, self.request.host.partition(".")[0]
        is_the_gates = request.path.startswith(PREFIX) or host in (DESK_HOST, LOGIN_HOST, WALL_HOST)
        url = self.network.gate_url + (request.uri if is_the_gates else "/away")
        if host == catalogue.HOST and self.network.references_url and not is_the_gates:
            url = self.network.references_url + request.uri
        asker = request.headers.get("Referer", "").removeprefix("https://").partition(".")[0]
        self.network.hosts_asked_from[asker].add(host)
        forwarded = {"X-Forwarded-Host": request.host, "X-Forwarded-Uri": request.uri}
        return AsyncHTTPClient(max_clients=100).fetch(
            url,
            method=request.method if is_the_gates else "GET",
            headers=dict(request.headers) | forwarded,
            body=request.body if is_the_gates and request.method == "POST" else None,
            follow_redirects=False,
            raise_error=False,
            request_timeout=120,
        )
