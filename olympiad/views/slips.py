"""A slip for each seat, to print and cut out, and the door list. The .typ files have layouts."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from unicodedata import bidirectional

import typst

from olympiad.atomic_write import write_atomically
from olympiad.config.people.alphabet import alphabetical, surname_of
from olympiad.config.people.roster import fold
from olympiad.config.plan.seat_plan import Seat
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.roles import CONTESTANT
from olympiad.config.stack.values.language import words_in
from olympiad.errors import BadInput, file_errors
from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.hall.model.keys import Keys
from olympiad.views.fonts import families, fonts_for

_DETAILS = 3
"""How many of a person's details a slip shows. It shows more if namesakes need them to be told
apart.
"""


def write_slips(
    event: Event,
    passwords: Mapping[Seat, str],
    file: Path,
    round: str | None = None,
    hall: Iterable[Seat] = (),
) -> None:
    """Write the slips as a PDF. If only some seats are printed, pass all of them as `hall`, so that
    namesakes are still told apart.
    """
    details = _details([*hall] or [*passwords])
    slips = [
        {
            "seat": seat.id,
            "role": "" if seat.role == CONTESTANT else f" · {seat.role}",
            "details": details[seat.id],
            "name": seat.name or "",
            "rtl": _reads_from_the_right(seat.name or ""),
            "password": password,
        }
        for seat, password in passwords.items()
    ]
    _write(event, event.login, slips, slip_fonts(event, passwords), file, round)


def write_door_list(event: Event, seats: Sequence[Seat], file: Path, round: str | None) -> None:
    """Write the door list as a PDF. It is sorted by surname, has room to sign, and shows
    no passwords.
    """
    details, fonts = _details(seats), slip_fonts(event, seats)
    surnames = {seat.id: surname_of(seat.name or "", seat.surname) for seat in seats}
    people = [
        {"seat": s.id, "name": s.name or "", "surname": surnames[s.id], "details": details[s.id]}
        for s in seats
    ]
    people.sort(key=lambda one: (alphabetical(one["surname"]), alphabetical(one["name"])))
    _set("door_list.typ", event, round, {"people": people}, fonts, file)


def _details(seats: Sequence[Seat]) -> dict[str, str]:
    values = defaultdict[tuple[str, str], set[str]](set)
    for seat in seats:
        for heading, value in seat.details.items():
            values[fold(seat.name or ""), heading].add(value)
    return {
        seat.id: " · ".join(
            value
            for place, (heading, value) in enumerate(seat.details.items())
            if place < _DETAILS or len(values[fold(seat.name or ""), heading]) > 1
        )
        for seat in seats
    }


def write_staff_slips(event: Event, keys: Keys, file: Path, clock: Clock | None = None) -> None:
    words = words_in(event.about.language)
    common = {"role": f" · {words['desk']}", "rtl": False, "details": ""}
    slips = [
        {"seat": login, "name": words[f"role {role}"], **common}
        | {"password": keys.desk_password(login, clock.reissues if clock else None)}
        for login, role in event.staff.items()
    ]
    _write(event, event.desk, slips, slip_fonts(event, ()), file)


def _write(
    event: Event, host: str, slips: object, fonts: typst.Fonts, file: Path, round: str | None = None
) -> None:
    _set("slips.typ", event, round, {"address": event.about.url(host), "slips": slips}, fonts, file)


def _set(
    layout: str,
    event: Event,
    round: str | None,
    own: dict[str, object],
    fonts: typst.Fonts,
    file: Path,
) -> None:
    common = {"event": event.about.name, "round": round, "words": words_in(event.about.language)}
    inputs = {"data": json.dumps(own | common | {"families": families(fonts)})}
    source = (files(__package__) / layout).read_bytes()
    _save_privately(file, typst.compile(source, sys_inputs=inputs, font_paths=fonts))


def slip_fonts(event: Event, seats: Iterable[Seat]) -> typst.Fonts:
    texts = (text for seat in seats for text in (seat.name or "", *seat.details.values()))
    return fonts_for([event.about.name, words_in(event.about.language)["password"], *texts])


def _reads_from_the_right(name: str) -> bool:
    strong = (kind for kind in map(bidirectional, name) if kind in ("L", "R", "AL"))
    return next(strong, "L") != "L"


def _save_privately(file: Path, data: bytes) -> None:
    with file_errors(f"cannot write {file}"):
        if file.exists() and not file.read_bytes().startswith(b"%PDF"):
            raise BadInput(f"{file} is not a PDF, and was left alone")
        write_atomically(file, data, private=True)
