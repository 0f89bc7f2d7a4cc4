"""Reading a hand-in's files for a juror."""

from olympiad.marshal.errors import Refused
from olympiad.marshal.grading import folders
from olympiad.marshal.hall.model.protocol import HAND_INS
from olympiad.marshal.marking.model.requests import ReadHandedIn
from olympiad.marshal.storage import fresh, homes

_PIECE = 4 * 2**20
"""A file passes through a gate in pieces, since a gate has little memory."""


def sizes(hand_in: str) -> dict[str, int]:
    folder = fresh.path(folders.of_hand_in(hand_in))
    found = (path for path in sorted(folder.rglob("*")) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.stat().st_size for path in found}


def read_piece(request: ReadHandedIn) -> bytes:
    path = f"{request.hand_in}/{request.path}"
    if {"", ".", ".."} & {*path.split("/")} or not path.isprintable():
        raise Refused("that is not a path in a hand-in")
    try:
        with homes.reading(folders.root() / HAND_INS, path) as file:
            file.seek(request.start)
            return file.read(_PIECE)
    except homes.Unreadable:
        raise Refused(f"the share does not have {request.path}") from None
