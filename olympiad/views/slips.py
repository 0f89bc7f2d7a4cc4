"""A slip for each seat, to print and cut out. slips.typ has the layout."""

import json
import os
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from unicodedata import bidirectional

import typst

from olympiad.config.event import Event
from olympiad.config.plan import Seat
from olympiad.config.roles import CONTESTANT
from olympiad.errors import BadInput
from olympiad.marshal.model.keys import Keys
from olympiad.views.fonts import families, fonts_for


def write_slips(event: Event, passwords: Mapping[Seat, str], file: Path) -> None:
    slips = [
        {
            "seat": seat.id,
            "role": "" if seat.role == CONTESTANT else f" · {seat.role}",
            "name": seat.name or "",
            "rtl": _reads_from_the_right(seat.name or ""),
            "password": password,
        }
        for seat, password in passwords.items()
    ]
    _write(event, event.login, slips, slip_fonts(event, passwords), file)


def write_staff_slips(event: Event, keys: Keys, file: Path) -> None:
    slips = [
        {"seat": login, "role": " · staff", "name": role, "rtl": False}
        | {"password": keys.desk_password(login)}
        for login, role in event.staff.items()
    ]
    _write(event, event.desk, slips, slip_fonts(event, ()), file)


def _write(event: Event, host: str, slips: object, fonts: typst.Fonts, file: Path) -> None:
    data = {"event": event.about.name, "address": event.about.url(host), "slips": slips}
    layout = (files(__package__) / "slips.typ").read_bytes()
    inputs = {"data": json.dumps(data | {"families": families(fonts)})}
    _save_privately(file, typst.compile(layout, sys_inputs=inputs, font_paths=fonts))


def slip_fonts(event: Event, seats: Iterable[Seat]) -> typst.Fonts:
    return fonts_for([event.about.name, *(seat.name or "" for seat in seats)])


def _reads_from_the_right(name: str) -> bool:
    strong = (kind for kind in map(bidirectional, name) if kind in ("L", "R", "AL"))
    return next(strong, "L") != "L"


def _save_privately(file: Path, data: bytes) -> None:
    try:
        if file.exists() and not file.read_bytes().startswith(b"%PDF"):
            raise BadInput(f"{file} is not a PDF, and was left alone")
        with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as stream:
            stream.write(data)
    except OSError as error:
        raise BadInput(f"cannot write {file}: {error.strerror}") from None
