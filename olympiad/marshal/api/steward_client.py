"""Asking the steward, from a gate, for what needs the share. steward/service.py answers."""

import asyncio
import json
from typing import Any

from tornado.httpclient import AsyncHTTPClient, HTTPClientError

from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.model.protocol import STEWARD_PORT

_REPORT_SECONDS = 2


class StewardAway(OSError):
    pass


async def ask_steward(view: View, name: str, seconds: float = 60, **arguments: object) -> Any:
    if not view.steward:
        raise StewardAway("the steward is not running")
    try:
        answer = await AsyncHTTPClient().fetch(
            f"http://{view.steward}:{STEWARD_PORT}/{name}",
            method="POST",
            body=json.dumps(arguments),
            connect_timeout=2,
            request_timeout=seconds,
        )
    except (OSError, HTTPClientError) as error:
        raise StewardAway(f"the steward does not answer: {error}") from None
    if "refused" in (told := json.loads(answer.body)):
        raise Refused(told["refused"])
    return told["result"]


async def keep_reporting(view: View) -> None:
    """Each gate knows only of the browsers and seats near it. The steward puts those together."""
    while True:
        await asyncio.sleep(_REPORT_SECONDS)
        try:
            told = {"seen": view.seen, "usage": view.usage, "browsers": view.browsers.stays}
            news = await ask_steward(view, "report", 3, **told)
            view.hand_ins = news or {}
        except (StewardAway, Refused):
            continue
