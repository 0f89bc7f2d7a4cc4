"""The marshal's real server in this process, where the gates and the CLI find it."""

import socket
from contextlib import contextmanager

from anyio.from_thread import start_blocking_portal
from tornado.netutil import bind_sockets

from olympiad.cluster import marshal
from olympiad.marshal.api import steward_client
from olympiad.marshal.api.client import Link
from olympiad.marshal.api.model.request import Server
from olympiad.marshal.api.server import Api, ApiServer
from olympiad.marshal.clock.model.requests import GiveOrder
from olympiad.marshal.clock.ordering import give_order
from olympiad.marshal.routes import ROUTES
from tests.marshal.fake_api import pod


def own_pod(name, app, **how):
    """A pod of a gate or the steward, with the ports that this release declares."""
    (made := pod(name, app, **how))["spec"]["containers"] = [
        {"ports": [{"containerPort": server.value} for server in Server]}
    ]
    return made


@contextmanager
def listening(*servers):
    """Serves with Tornado's servers on the loopback, and gives their ports."""
    sockets = [bind_sockets(0, "127.0.0.1")[0] for _ in servers]
    with start_blocking_portal() as loop:
        for server, listener in zip(servers, sockets, strict=True):
            loop.call(server.add_socket, listener)
        try:
            yield [each.getsockname()[1] for each in sockets]
        finally:
            for server in servers:
                loop.call(server.stop)
                loop.call(server.close_all_connections)


class Served:
    """Heavy requests get a thread here and not a process, so that a test's patches reach them."""

    def __init__(self):
        self.apis = {server: Api(ROUTES) for server in Server}
        self.serve(GiveOrder.handled_by(give_order))

    def serve(self, *routes):
        """Answer these requests with these handlers from now on."""
        for route in routes:
            self.apis[route.kind.server].add([route])


@contextmanager
def served(monkeypatch):
    def forward(_access, _pod, server):
        return Link(socket.create_connection(("127.0.0.1", steward_client.PORTS[server])))

    if running := getattr(marshal.forward, "served", None):  # Two fixtures of one test share it.
        yield running
        return
    forward.served = it = Served()
    with listening(*map(ApiServer, it.apis.values())) as ports:
        for server, port in zip(Server, ports, strict=True):
            monkeypatch.setitem(steward_client.PORTS, server, port)
        monkeypatch.setattr(marshal, "forward", forward)
        yield it
