"""usage: python -m olympiad.marshal gate | steward | warden | COMMAND JSON

A command takes its arguments as a JSON object, and prints its result as JSON.
"""

import asyncio
import json
import logging
import os
import signal
import sys
import time
from pathlib import Path
from typing import Any

from olympiad.marshal import api, journal_queue
from olympiad.marshal.model.keys import Keys
from olympiad.marshal.model.protocol import REFUSED_STATUS
from olympiad.marshal.model.run import Refused
from olympiad.marshal.orders import order

PORT = 8080
CGROUPS = Path("/run/cgroups")
KEY = Path("/run/marshal/key")
_HEARD_SECONDS = 10
"""A gate asks each of its seats every five."""


async def gate() -> None:
    from olympiad.marshal.gate.destroy_guard import GuardKeeper
    from olympiad.marshal.gate.hand_ins import HandInRelay
    from olympiad.marshal.gate.isolation import IsolationProver
    from olympiad.marshal.gate.notifier import SeatNotifier
    from olympiad.marshal.gate.server import Gate, http_server, shorten_pauses
    from olympiad.marshal.gate.steward_client import keep_reporting
    from olympiad.marshal.gate.view import View
    from olympiad.marshal.witness import Witness

    def hears_a_seat() -> bool:
        return any(time.time() - it["at"] < _HEARD_SECONDS for it in [*view.usage.values()])

    view, keys = View(os.environ["WORKER"]), Keys(KEY.read_text())
    api.keep_doing(journal_queue.send_what_waits, pause=2)
    while not view.state:
        await asyncio.sleep(0.1)
    Witness(hears_a_seat).start(patience=5)  # After a blackout, let nobody in by the old clock.
    api.keep_doing(GuardKeeper(view).keep, pause=0.5)
    http_server(Gate(view, keys)).listen(PORT)
    IsolationProver(view, keys, os.environ["WORKER"], os.environ["POD_IP"]).start()
    shorten_pauses()
    to_seats = SeatNotifier(view, keys).run(), HandInRelay(view, keys).run()
    await asyncio.gather(*to_seats, keep_reporting(view))


def steward() -> None:
    from olympiad.marshal.steward import inodes, share
    from olympiad.marshal.steward.daemon import Steward
    from olympiad.marshal.steward.mover import Mover
    from olympiad.marshal.steward.wipe import is_retired

    if not is_retired():
        Mover().start()
        with_the_lock = Steward()
        inodes.renew_own_file(share.JOURNAL)
        with_the_lock.start()
    signal.pause()


def warden() -> None:
    from olympiad.marshal.warden import rescue
    from olympiad.marshal.warden.disconnect import Disconnector
    from olympiad.marshal.warden.fence import Fence
    from olympiad.marshal.warden.freezer import Freezer

    (freezer := Freezer(CGROUPS)).prove(os.environ["POD"])
    fence = Fence(os.environ["WORKER"], freezer)
    fence.start()
    Disconnector(os.environ["WORKER"], freezer).start()
    api.keep_doing(journal_queue.send_what_waits, pause=2)
    rescue.stand_by(os.environ["WORKER"], fence)
    signal.pause()


def run_command(name: str, arguments: dict[str, Any]) -> object:
    if name == "order":
        return order(**arguments)

    from olympiad.marshal.steward import commands

    return getattr(commands, name)(**arguments)


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    try:
        match sys.argv[1:]:
            case ["gate"]:
                asyncio.run(gate())
            case ["steward"]:
                steward()
            case ["warden"]:
                warden()
            case [name, arguments]:
                if (result := run_command(name, json.loads(arguments))) is not None:
                    print(json.dumps(result))
    except Refused as refusal:
        print(refusal, file=sys.stderr)
        sys.exit(REFUSED_STATUS)
    except OSError as error:
        sys.exit(str(error))
