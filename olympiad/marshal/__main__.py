"""usage: python -m olympiad.marshal gate | steward | warden | ERRAND JSON

An errand takes its arguments as a JSON object, and prints its result as JSON.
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

from olympiad.marshal import api, post, record
from olympiad.marshal.clock import Refused, start_order
from olympiad.marshal.keys import Keys
from olympiad.marshal.roll import Round

PORT = 8080
CGROUPS = Path("/run/cgroups")
KEY = Path("/run/marshal/key")


async def gate() -> None:
    from olympiad.marshal.gate.server import Gate, application
    from olympiad.marshal.gate.terms import Crier
    from olympiad.marshal.gate.view import View

    view, keys = View(os.environ["WORKER"]), Keys(KEY.read_text())
    api.keep_doing(post.send_what_waits, pause=2)
    application(Gate(view, keys)).listen(PORT, max_body_size=2**14)
    await Crier(view, keys).run()


def steward() -> None:
    from olympiad.marshal.steward.daemon import Steward

    Steward().start()
    signal.pause()


def warden() -> None:
    from olympiad.marshal.warden import rescue
    from olympiad.marshal.warden.fence import Fence
    from olympiad.marshal.warden.freezer import Freezer

    (freezer := Freezer(CGROUPS)).prove(os.environ["POD"])
    fence = Fence(os.environ["WORKER"], freezer)
    fence.start()
    api.keep_doing(post.send_what_waits, pause=2)
    rescue.stand_by(os.environ["WORKER"], fence)
    signal.pause()


def order(**given: Any) -> dict[str, Any]:
    """It is timed here, and so not by the organiser's laptop."""

    def complete(state: record.State, now: float) -> dict[str, Any] | None:
        if any(each["id"] == given["id"] for each in state.orders):
            return None
        if seat := given.get("seat"):
            if not (place := state.roll.places.get(seat)):
                raise Refused(f"{seat} is not in the hall; run `olympiad up`")
            if given["kind"] == "extend" and not place.timed:
                raise Refused(f"rounds do not apply to {seat}")
            return given | {"home": place.home}
        return (
            given | start_order(_chosen(state, given), now) if given["kind"] == "start" else given
        )

    state = record.give(complete)
    return {"now": time.time(), "roll": state.roll.dumps(), "orders": state.orders}


def _chosen(state: record.State, given: dict[str, Any]) -> Round:
    clock, name, seconds = state.recorded, given.get("round"), given.get("seconds")
    listed = (
        next((each for each in clock.rounds if each.name == name), None) if name else clock.next
    )
    if listed:
        return Round(listed.name, seconds or listed.seconds, review=listed.review)
    if not seconds:
        lack = f"no round called {name}" if name else "no round left to run"
        raise Refused(f"the hall has {lack}; for a new one, say how long it lasts with --for")
    return Round(name or f"round-{len(clock.runs) + 1}", seconds)


def errand(name: str, arguments: dict[str, Any]) -> object:
    if name == "order":
        return order(**arguments)
    from olympiad.marshal.steward import errands

    return getattr(errands, name)(**arguments)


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
                if (result := errand(name, json.loads(arguments))) is not None:
                    print(json.dumps(result))
    except (Refused, OSError) as error:
        sys.exit(str(error))
