"""A slip for each seat, to print and cut out, and the door list. The .typ files have layouts."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from importlib.resources import files
from pathlib import Path
from unicodedata import bidirectional

import typst

from olympiad.atomic_write import write_atomically
from olympiad.config.languages.language_files import phrasebook
from olympiad.config.people.alphabet import alphabetical, surname_of
from olympiad.config.people.roster import fold
from olympiad.config.plan.seat_plan import Plan, Seat
from olympiad.config.stack.sections.roles import CONTESTANT
from olympiad.errors import BadInput, file_errors
from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.hall.model.hall_spec import STAFF_ROLES
from olympiad.marshal.hall.model.keys import Keys
from olympiad.marshal.web.model.phrasebook import Language
from olympiad.views.fonts import families, fonts_for

_DETAILS = 3
"""How many of a person's details a slip shows. It shows more if namesakes need them to be told
apart.
"""


_ON_A_SLIP = ("address", "password", "round")
_ON_THE_DOOR_LIST = ("round", "name", "seat", "signature")


def write_slips(
    plan: Plan, passwords: Mapping[Seat, str], file: Path, round: str | None = None
) -> None:
    """Write these seats' slips as a PDF, each in its person's language if the event has that."""
    details, languages = _details([*plan.seats, *passwords]), _languages(plan, passwords)
    slips = [
        {
            "seat": seat.id,
            "role": "" if seat.role == CONTESTANT else f" · {seat.role}",
            "details": details[seat.id],
            "name": seat.name or "",
            "rtl": _reads_from_the_right(seat.name or ""),
            "password": password,
            **_wording(languages[seat.id], _ON_A_SLIP),
        }
        for seat, password in passwords.items()
    ]
    _write(plan, plan.event.login, slips, slip_fonts(plan, passwords), file, round)


def write_door_list(plan: Plan, seats: Sequence[Seat], file: Path, round: str | None) -> None:
    """Write the door list as a PDF. It is sorted by surname, has room to sign, and shows
    no passwords.
    """
    details, fonts = _details(seats), slip_fonts(plan, seats)
    surnames = {seat.id: surname_of(seat.name or "", seat.surname) for seat in seats}
    people = [
        {"seat": s.id, "name": s.name or "", "surname": surnames[s.id], "details": details[s.id]}
        for s in seats
    ]
    people.sort(key=lambda one: (alphabetical(one["surname"]), alphabetical(one["name"])))
    wording = _wording(_events_language(plan), _ON_THE_DOOR_LIST)
    _set("door_list.typ", plan, round, {"people": people, **wording}, fonts, file)


def _events_language(plan: Plan) -> Language:
    return phrasebook(plan.languages).best_for(plan.event.about.language)


def _languages(plan: Plan, seats: Iterable[Seat]) -> dict[str, Language]:
    book = phrasebook(plan.languages)
    return {seat.id: book.best_for(seat.language, plan.event.about.language) for seat in seats}


def _wording(language: Language, names: Iterable[str]) -> dict[str, object]:
    return {"words": {it: language.words[it] for it in names}, "direction": language.direction}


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


def write_staff_slips(plan: Plan, keys: Keys, file: Path, clock: Clock | None = None) -> None:
    event, words = plan.event, (language := _events_language(plan)).words
    common = {"role": f" · {words['desk']}", "rtl": False, "details": ""}
    common |= _wording(language, _ON_A_SLIP)
    slips = [
        {"seat": login, "name": words[f"role {role}"], **common}
        | {"password": keys.desk_password(login, clock.reissues if clock else None)}
        for login, role in event.staff.items()
    ]
    _write(plan, event.desk, slips, slip_fonts(plan, ()), file)


def _write(
    plan: Plan, host: str, slips: object, fonts: typst.Fonts, file: Path, round: str | None = None
) -> None:
    _set(
        "slips.typ",
        plan,
        round,
        {"address": plan.event.about.url(host), "slips": slips},
        fonts,
        file,
    )


def _set(
    layout: str,
    plan: Plan,
    round: str | None,
    own: dict[str, object],
    fonts: typst.Fonts,
    file: Path,
) -> None:
    common = {"event": plan.event.about.name, "round": round}
    inputs = {"data": json.dumps(own | common | {"families": families(fonts)})}
    source = (files(__package__) / layout).read_bytes()
    _save_privately(file, typst.compile(source, sys_inputs=inputs, font_paths=fonts))


def slip_fonts(plan: Plan, seats: Collection[Seat]) -> typst.Fonts:
    texts = (text for seat in seats for text in (seat.name or "", *seat.details.values()))
    labels = {it.words[name] for it in _languages(plan, seats).values() for name in _ON_A_SLIP}
    words, roles = _events_language(plan).words, (f"role {it}" for it in STAFF_ROLES)
    labels |= {words[name] for name in (*_ON_A_SLIP, *_ON_THE_DOOR_LIST, "desk", *roles)}
    return fonts_for([plan.event.about.name, *sorted(labels), *texts])


def _reads_from_the_right(name: str) -> bool:
    strong = (kind for kind in map(bidirectional, name) if kind in ("L", "R", "AL"))
    return next(strong, "L") != "L"


def _save_privately(file: Path, data: bytes) -> None:
    with file_errors(f"cannot write {file}"):
        if file.exists() and not file.read_bytes().startswith(b"%PDF"):
            raise BadInput(f"{file} is not a PDF, and was left alone")
        write_atomically(file, data, private=True)
