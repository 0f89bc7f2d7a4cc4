"""The entrants' exchanges with the assistant, in a collection."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import BinaryIO

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.marshal.assistant.model import exchange
from olympiad.marshal.assistant.model.exchange import FILE, NO_ROUND, Exchange
from olympiad.marshal.assistant.model.requests import ReadExchanges
from olympiad.staff.collect.manifest import Entrant, File

_TELLING = ("at", "home", "id")
"""The fields that an anonymous collection leaves out, since they could say whose work it is."""


async def add_exchanges(
    access: Access,
    round: str | None,
    called: Mapping[str, str],
    entrants: Mapping[str, Entrant],
    collection: Path,
    *,
    anonymous: bool,
) -> None:
    """Give each entrant who asked the assistant a file. `called` has each home's folder."""

    def receive(stream: BinaryIO) -> None:
        lines = defaultdict[str, list[bytes]](list)
        for line in stream:
            whole = json.loads(line)
            shown = {
                name: it for name, it in whole.items() if not anonymous or name not in _TELLING
            }
            text = json.dumps(shown, ensure_ascii=False)
            lines[called[whole["home"]]].append(f"{text}\n".encode(errors="backslashreplace"))
        for folder, its_lines in lines.items():
            (collection / folder).mkdir(exist_ok=True)
            (collection / folder / FILE).write_bytes(data := b"".join(its_lines))
            sha256 = hashlib.sha256(data).hexdigest()
            entrants[folder].files[FILE] = File(original=FILE, sha256=sha256, size=len(data))

    await marshal.download(access, ReadExchanges(round=round or NO_ROUND, homes=[*called]), receive)


def exchanges_of(folder: Path, entrant: Entrant) -> list[Exchange]:
    """The exchanges in an entrant's folder of a collection that is not anonymous."""
    if FILE not in entrant.files:
        return []
    with (folder / FILE).open("rb") as file:
        return exchange.read(file)
