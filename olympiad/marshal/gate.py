"""The gate: the program on every node that lets contestants in. This file only wires it up."""

import asyncio
import os
import time
from pathlib import Path

from olympiad.marshal import kube
from olympiad.marshal.api.steward_client import keep_reporting
from olympiad.marshal.clock.notifier import SeatNotifier
from olympiad.marshal.clock.witness import Witness
from olympiad.marshal.grading.hand_ins.relay import HandInRelay
from olympiad.marshal.hall.destroy_guard import GuardKeeper
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.isolation import IsolationProver
from olympiad.marshal.hall.model.keys import Keys
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.web.server import Gate, http_server, shorten_pauses

PORT = 8080
KEY = Path("/run/marshal/key")
_HEARD_SECONDS = 10
"""A gate asks each of its seats every five."""


async def main() -> None:
    def hears_a_seat() -> bool:
        return any(time.time() - it["at"] < _HEARD_SECONDS for it in [*view.usage.values()])

    view, keys = View(os.environ["WORKER"]), Keys(KEY.read_text())
    kube.keep_doing(journal_queue.send_what_waits, pause=2)
    while not view.state:
        await asyncio.sleep(0.1)
    Witness(hears_a_seat).start(patience=5)  # After a blackout, let nobody in by the old clock.
    kube.keep_doing(GuardKeeper(view).keep, pause=0.5)
    http_server(Gate(view, keys)).listen(PORT)
    IsolationProver(view, keys, os.environ["WORKER"], os.environ["POD_IP"]).start()
    shorten_pauses()
    to_seats = SeatNotifier(view, keys).run(), HandInRelay(view, keys).run()
    await asyncio.gather(*to_seats, keep_reporting(view))
