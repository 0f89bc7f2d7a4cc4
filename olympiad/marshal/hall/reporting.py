"""What a gate has heard from the seats and browsers near it, and telling the steward that."""

import asyncio
import time
from contextlib import suppress

from olympiad.marshal.api.model.request import NoAnswer
from olympiad.marshal.api.steward_client import ask
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.model.requests import ReportSeats

_REPORT_SECONDS = 2
_HEARD_SECONDS = 10
"""A gate asks each of its seats every five seconds."""


def hears_a_seat(view: View) -> bool:
    return any(time.time() - it["at"] < _HEARD_SECONDS for it in [*view.usage.values()])


async def keep_reporting(view: View) -> None:
    """Keep sending this gate's report to the steward, which merges those of all gates."""
    while True:
        await asyncio.sleep(_REPORT_SECONDS)
        with suppress(NoAnswer, Refused):
            report = ReportSeats(seen=view.seen, usage=view.usage, browsers=view.browsers.stays)
            view.hand_ins = await ask(view, report, 3)
