"""What the steward says of each seat: all of it to the desk, and who is there to `status`."""

from dataclasses import dataclass
from typing import TypedDict

from olympiad.marshal.api.model.request import Request


class SeatOnFloor(TypedDict):
    """One seat on the desk's map. `Attendance` explains the fields that it shares with this."""

    down: bool
    worker: str | None
    loggedIn: float | None
    seen: float | None
    saved: float | None
    browsers: list[str]
    exposed: str | None
    present: bool
    working: bool
    usage: dict[str, list[float]]
    """What is used and the limit, for those of `memory`, `disk` and `gpu` that were reported."""
    near: list[str]
    """The names in `usage` that are near their limit."""
    timed: bool
    extra: int
    lost: int
    owed: int


@dataclass(frozen=True)
class Attendance:
    """Who is at a seat. Each time is the latest since the last reset, or None if there is none."""

    logged_in: float | None
    seen: float | None
    saved: float | None
    browsers: list[str]
    """The browsers' addresses, if several are in use at once."""
    exposed: str | None = None
    """What the worker that the seat has moved from could still write to, if anything."""


class GetAttendance(Request[dict[str, Attendance]]):
    """The attendance by seat."""
