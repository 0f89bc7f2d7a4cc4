"""The entrants' exchanges with the assistant, in a collection."""

import hashlib
import json
from collections.abc import Mapping
from itertools import groupby
from pathlib import Path
from typing import Any, BinaryIO

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.marshal.assistant.model import exchange
from olympiad.marshal.assistant.model.exchange import FILE, Exchange
from olympiad.marshal.assistant.model.requests import ReadExchanges
from olympiad.staff.collect.manifest import Entrant, File

_TELLING = ("at", "home", "id")
"""The fields that an anonymous collection leaves out, since they could say whose work it is."""


async def add_exchanges(
    access: Access,
    round: str,
    called: Mapping[str, str],
    entrants: Mapping[str, Entrant],
    collection: Path,
    *,
    anonymous: bool,
) -> None:
    """Give each entrant who asked the assistant a file. `called` has each home's folder."""

    def receive(stream: BinaryIO) -> None:
        for home, its_own in groupby(map(json.loads, stream), key=lambda each: each["home"]):
            data, folder = b"".join(_line(each, anonymous) for each in its_own), called[home]
            (collection / folder).mkdir(exist_ok=True)
            (collection / folder / FILE).write_bytes(data)
            sha256 = hashlib.sha256(data).hexdigest()
            entrants[folder].files[FILE] = File(original=FILE, sha256=sha256, size=len(data))

    await marshal.download(access, ReadExchanges(round=round, homes=[*called]), receive)


def _line(whole: Mapping[str, Any], anonymous: bool) -> bytes:
    shown = {name: it for name, it in whole.items() if not anonymous or name not in _TELLING}
    return f"{json.dumps(shown, ensure_ascii=False)}\n".encode(errors="backslashreplace")


def exchanges_of(folder: Path, entrant: Entrant) -> list[Exchange]:
    """The exchanges in an entrant's folder of a collection that is not anonymous."""
    if FILE not in entrant.files:
        return []
    with (folder / FILE).open("rb") as file:
        return exchange.read(file)
