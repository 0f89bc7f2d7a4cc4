"""Asking the steward, from a gate, for what needs the share or the steward's memory."""

import asyncio
import socket
from contextlib import AsyncExitStack
from functools import cache
from typing import Any

from olympiad.marshal.api.client import Client, Link
from olympiad.marshal.api.model.request import (
    BaseRequest,
    NoAnswer,
    Reply,
    Request,
    Server,
)
from olympiad.marshal.api.streams import in_thread
from olympiad.marshal.hall.gate_view import View

PORTS = {server: server.value for server in Server}
_CONNECT_SECONDS = 2


async def ask(view: View, request: Request[Reply], seconds: float = 60) -> Reply:
    """The steward's reply. Raises `Refused` if it said no, or else `NoAnswer`."""

    async def connect(_: BaseRequest[Any]) -> Link:
        await turn.enter_async_context(_turns(view, request.wire_name, vars(request).get("seat")))
        if not view.steward:
            raise NoAnswer("the steward is not running")
        address = view.steward, PORTS[request.server]
        try:
            return Link(
                await in_thread(lambda: socket.create_connection(address, _CONNECT_SECONDS))
            )
        except OSError as error:
            raise NoAnswer(f"the steward does not answer: {error}") from None

    async with AsyncExitStack() as turn:
        return await Client(connect).ask(request, seconds)


@cache
def _turns(_view: View, _name: str, seat: str | None) -> asyncio.Semaphore:
    """The semaphore that limits how many requests of one kind a gate sends at once.

    Each seat has its own, so a seat whose home is slow holds up no other.
    """
    return asyncio.Semaphore(3 if seat else 10)
