"""The seat's part in showing that it is closed to the network. This file runs in the seat's image.

The gate names a port of its own, which the seat's NetworkPolicy must keep the seat from reaching.
The seat tries it, and marshal/hall/isolation.py judges the answer.
"""

import asyncio
import json
import socket
from typing import Any

from jupyter_server.base.handlers import APIHandler
from tornado import web


class IsolationHandler(APIHandler):  # type: ignore[misc]
    @web.authenticated
    async def post(self) -> None:
        connected = await asyncio.to_thread(_connects, **json.loads(self.request.body))
        self.finish("connected" if connected else "blocked")


def _connects(address: str, port: int, seconds: float) -> bool:
    """Whether a connection succeeds. Some network plugins refuse a forbidden one, and some never
    answer.
    """
    with socket.socket() as link:
        link.settimeout(seconds)
        return link.connect_ex((address, port)) == 0


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    server.web_app.add_handlers(".*", [("/olympiad/isolation", IsolationHandler)])
