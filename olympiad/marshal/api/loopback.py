"""Asking the running steward, from a command in its pod, for what only it has in memory."""

import json
import urllib.request
from typing import Any

from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.protocol import STEWARD_PORT


def ask(request: str, **arguments: object) -> Any:
    """One of service.py's requests."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    address = f"http://127.0.0.1:{STEWARD_PORT}/{request}"
    with direct.open(address, json.dumps(arguments).encode()) as answer:
        told = json.load(answer)
    if "refused" in told:
        raise Refused(told["refused"])
    return told["result"]


def floor() -> Any:
    return ask("floor")
