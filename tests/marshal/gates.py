"""A real gate on loopback, for a hall that the fake API holds."""

import asyncio
from contextlib import contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from tornado.netutil import bind_sockets

from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.clock.notifier import SeatNotifier
from olympiad.marshal.grading.hand_ins.relay import HandInRelay
from olympiad.marshal.hall import record
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.model.hall_spec import Round
from olympiad.marshal.hall.model.keys import Keys
from olympiad.marshal.hall.reporting import keep_reporting
from olympiad.marshal.references.following import follow_references
from olympiad.marshal.web.server import Gate, http_server
from tests.waiting import eventually

KEYS = Keys("secret")
NO_REUSE = httpx2.Limits(max_keepalive_connections=0)
"""A gate may close an idle connection under a request. Traefik then tries again; httpx does not."""


class RunningGate:
    def __init__(self, view, port):
        self.view, self.url = view, f"http://127.0.0.1:{port}"

    def give(self, kind, **details):
        """The clock after that order, once the gate has heard of it."""
        return self._give(lambda *_: {"kind": kind, "by": "a test", **details})

    def start(self, name="final", seconds=3600, review=0):
        round = Round(name, seconds, review=review)
        return self._give(lambda _, now: start_order(round, now, lead=0) | {"by": "a test"})

    def _give(self, make):
        eventually(lambda: self.view.state, 10, 0.01)
        state = record.give(make)
        eventually(lambda: self.view.state.orders == state.orders, 10, 0.01)
        return state.recorded


@contextmanager
def running_gate():
    view, (socket,) = View("worker-1"), bind_sockets(0, "127.0.0.1")

    async def serve(task_status):
        (server := http_server(Gate(view, KEYS))).add_socket(socket)
        task_status.started()
        try:
            to_seats = SeatNotifier(view, KEYS).run(), HandInRelay(view, KEYS).run()
            await asyncio.gather(*to_seats, keep_reporting(view), follow_references(view))
        finally:
            server.stop()
            await asyncio.shield(server.close_all_connections())

    with start_blocking_portal() as loop:
        serving, _ = loop.start_task(serve)
        try:
            yield RunningGate(view, socket.getsockname()[1])
        finally:
            serving.cancel()
