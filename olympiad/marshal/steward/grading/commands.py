"""The commands about grading. The gradebook is the running steward's, so they ask that."""

import json
import sys
import tarfile
import urllib.request
from typing import Any

from olympiad.marshal.model.protocol import STEWARD_PORT
from olympiad.marshal.model.run import Refused
from olympiad.marshal.steward import fresh
from olympiad.marshal.steward.grading import folders


def grading(request: str, **arguments: object) -> Any:
    """One of jury.py's requests."""
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    address = f"http://127.0.0.1:{STEWARD_PORT}/{request}"
    with direct.open(address, json.dumps(arguments).encode()) as answer:
        told = json.load(answer)
    if "refused" in told:
        raise Refused(told["refused"])
    return told["result"]


def export_graded(names: list[str]) -> None:
    """Folders such as `runs/<job>`, as a tar on standard output. One that is lost is left out."""
    with tarfile.open(fileobj=sys.stdout.buffer, mode="w|") as tar:
        for name in names:
            if (folder := fresh.path(folders.root() / name)).is_dir():
                tar.add(folder, name)
