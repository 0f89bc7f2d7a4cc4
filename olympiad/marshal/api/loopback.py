"""Asking the running steward, from a command in its pod, for what only it has in memory."""

import json
import urllib.request
from typing import Any
from urllib.error import HTTPError

from olympiad.marshal.api.model.request import Server
from olympiad.marshal.api.steward_client import PORTS
from olympiad.marshal.errors import Refused


def ask(request: str, **arguments: object) -> Any:
    """One of service.py's requests."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    address = f"http://127.0.0.1:{PORTS[Server.STEWARD]}/{request}"
    try:
        with direct.open(address, json.dumps(arguments).encode()) as answer:
            return json.load(answer)
    except HTTPError as error:
        raise Refused(error.read().decode()) from None


def floor() -> Any:
    return ask("floor")
