"""Whether one request may reach a seat. Pure."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from posixpath import normpath
from urllib.parse import unquote

from olympiad.marshal.clock import Clock, Phase
from olympiad.marshal.keys import Keys, same
from olympiad.marshal.roll import Place

COOKIE = "__Host-olympiad"
"""The prefix makes browsers refuse it from any page but that seat's own."""
PREFIX = "/_olympiad"
"""On a seat's own hostname, this path leads to the gate."""
STAFF_HEADER = "X-Olympiad-Staff"

_NOT_THE_HOME = re.compile(r"/lab/api/(settings|workspaces)/")


class Answer(Enum):
    YES = 200
    WHO = 403
    ELSEWHERE = 421
    """The seat is bound to another desk."""
    NOT_NOW = 423


@dataclass(frozen=True)
class Request:
    method: str
    uri: str
    origin: str
    """The seat's own."""
    address: str
    cookie: str
    headers: Mapping[str, str]

    @property
    def is_a_page(self) -> bool:
        """The browser is to show it, in a window of its own."""
        return self.method == "GET" and self.headers.get("Sec-Fetch-Dest") == "document"

    @property
    def is_foreign(self) -> bool:
        """All seats are one site, so a browser sends a seat's cookie for another seat's page."""
        if self.headers.get("Origin", self.origin) != self.origin:
            return True
        return not self.is_a_page and self.headers.get("Sec-Fetch-Site", "none") not in (
            "none",
            "same-origin",
        )

    @property
    def only_reads(self) -> bool:
        path = normpath("/" + unquote(self.uri.partition("?")[0]).lstrip("/"))
        if "Sec-WebSocket-Key" in self.headers:
            return path == "/api/events/subscribe"
        reads = self.method in ("GET", "HEAD") and not path.startswith("/nbconvert")
        return reads or (self.method == "PUT" and bool(_NOT_THE_HOME.match(path)))


def phase_of(place: Place, clock: Clock, now: float) -> Phase:
    return clock.phase(now, place.home) if place.timed else Phase.OPEN


def password_of(place: Place, clock: Clock, keys: Keys) -> tuple[str, str]:
    """And the cookie that it earns."""
    issue = clock.issue(place.home, place.timed)
    return keys.password(place.home, issue), keys.cookie(place.home, issue)


def is_staff(request: Request, place: Place, keys: Keys) -> bool:
    given = request.headers.get(STAFF_HEADER)
    return given is not None and same(given, keys.staff_pass(place.home))


def is_at_the_desk(request: Request, place: Place, keys: Keys) -> bool:
    return place.ip in ("", request.address) or is_staff(request, place, keys)


def answer(request: Request, place: Place, clock: Clock, keys: Keys, now: float) -> Answer:
    if request.is_foreign or not same(request.cookie, password_of(place, clock, keys)[1]):
        return Answer.WHO
    if not is_at_the_desk(request, place, keys):
        return Answer.ELSEWHERE
    phase = phase_of(place, clock, now)
    if phase in (Phase.OPEN, Phase.RUNNING) or is_staff(request, place, keys):
        return Answer.YES
    return Answer.YES if phase is Phase.REVIEW and request.only_reads else Answer.NOT_NOW
