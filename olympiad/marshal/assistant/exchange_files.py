"""The exchanges on the share: a file for each round and home, which the steward appends to."""

import os
import re
import threading
from collections import defaultdict
from pathlib import Path
from typing import BinaryIO

from olympiad.marshal.assistant.model import exchange
from olympiad.marshal.assistant.model.account import Account
from olympiad.marshal.assistant.model.exchange import Exchange
from olympiad.marshal.assistant.model.requests import KeepExchanges, ReadAccount, ReadExchanges
from olympiad.marshal.errors import Refused
from olympiad.marshal.storage import fresh, share

FOLDER = "exchanges"
_writing = threading.Lock()


def keep(request: KeepExchanges) -> None:
    lines = defaultdict[Path, bytes](bytes)
    for each in request.exchanges:
        lines[_file(each.round, each.home)] += each.line()
    for path, data in lines.items():
        _append(path, data)


def take_from(copy: Path) -> None:
    """Add the exchanges in a second copy's folder to those that were made since."""
    for path in copy.glob("*/*.jsonl"):
        _append(_file(path.parent.name, path.stem), path.read_bytes())


def account(request: ReadAccount) -> Account:
    return Account().add(_read(request.round, request.home))


def send(request: ReadExchanges, out: BinaryIO) -> None:
    for home in request.homes:
        out.writelines(each.line() for each in _read(request.round, home))


def _append(path: Path, data: bytes) -> None:
    with _writing:
        fresh.path(path.parent).mkdir(parents=True, exist_ok=True)
        with path.open("ab") as file:
            file.write(b"\n" + data)  # The last write may have ended in the middle of a line.
            file.flush()
            os.fsync(file.fileno())


def _read(round: str, home: str) -> list[Exchange]:
    try:
        with fresh.path(_file(round, home)).open("rb") as file:
            return exchange.read(file)
    except FileNotFoundError:
        return []


def _file(round: str, home: str) -> Path:
    if not re.fullmatch(r"[\w-]+/[\w-]+", f"{round}/{home}"):
        raise Refused("that is not the name of a round and of a home")
    return share.OWN / FOLDER / round / f"{home}.jsonl"


ROUTES = [ReadAccount.handled_by(account), ReadExchanges.handled_by(send)]
ROUTES_ON_DUTY = [KeepExchanges.handled_by(keep)]
"""A steward that has retired for a wipe must write nothing more."""
