"""The gate: the program on every node that lets contestants in. This file only wires it up."""

import asyncio
import os
from pathlib import Path

from olympiad.marshal import kube
from olympiad.marshal.api.model.request import Server
from olympiad.marshal.api.server import Api, ApiServer
from olympiad.marshal.clock.model.requests import GiveOrder
from olympiad.marshal.clock.notifier import SeatNotifier
from olympiad.marshal.clock.ordering import give_order
from olympiad.marshal.clock.witness import Witness
from olympiad.marshal.grading.hand_ins.relay import HandInRelay
from olympiad.marshal.hall.destroy_guard import GuardKeeper
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.isolation import IsolationProver
from olympiad.marshal.hall.model.keys import Keys
from olympiad.marshal.hall.reporting import hears_a_seat, keep_reporting
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.references.following import follow_references
from olympiad.marshal.web.server import Gate, http_server, shorten_pauses

PORT = 8080
KEY = Path("/run/marshal/key")


async def main() -> None:
    view, keys = View(os.environ["WORKER"]), Keys(KEY.read_text())
    kube.keep_doing(journal_queue.send_what_waits, pause=2)
    while not view.state:
        await asyncio.sleep(0.1)
    # After a blackout, nobody may be let in by the old clock.
    Witness(lambda: hears_a_seat(view)).start(patience=5)
    kube.keep_doing(GuardKeeper(view).keep, pause=0.5)
    # Only Kubernetes' port-forward reaches the loopback, so only the staff can give orders here.
    routes = [GiveOrder.handled_by(give_order), *view.messages.routes]
    ApiServer(Api(routes)).listen(Server.GATE.value, "127.0.0.1")
    http_server(Gate(view, keys)).listen(PORT)
    IsolationProver(view, keys, os.environ["WORKER"], os.environ["POD_IP"]).start()
    shorten_pauses()
    to_seats = SeatNotifier(view, keys).run(), HandInRelay(view, keys).run()
    await asyncio.gather(*to_seats, keep_reporting(view), follow_references(view))
