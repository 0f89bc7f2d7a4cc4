"""Whether one request may reach a seat. Pure."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from posixpath import normpath
from urllib.parse import unquote

from olympiad.marshal.clock.model.clock import Clock, phase_of
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.hall.model.hall_spec import Place
from olympiad.marshal.hall.model.keys import Keys, same
from olympiad.marshal.hall.model.protocol import STAFF_HEADER
from olympiad.marshal.hall.model.venue import is_among

LAST_SAVE_SECONDS = 1.8
"""For how long after a deadline the page may still save.

The steward waits longer than this before it cuts the home, so that the last save counts.
"""
PAUSE_SAVE_SECONDS = 10
"""For how long after a pause the page may still save. It learns of a pause only afterwards."""

_A_FILE = re.compile(r"/(api/contents|olympiad/notebook)/[^?]")
_NOT_THE_HOME = re.compile(r"/lab/api/(settings|workspaces)/")


class Answer(Enum):
    YES = 200
    WHO = 403
    ELSEWHERE = 421
    """The seat is bound to another address, or the request is from outside the venue."""
    NOT_NOW = 423


@dataclass(frozen=True)
class Request:
    method: str
    uri: str
    origin: str
    """The address of the seat that the request is for, such as https://seat-07.hall.example."""
    address: str
    cookie: str
    headers: Mapping[str, str]

    @property
    def is_a_page(self) -> bool:
        """Whether the browser is loading a whole page, and not a script, picture or frame."""
        return self.method == "GET" and self.headers.get("Sec-Fetch-Dest") == "document"

    @property
    def is_foreign(self) -> bool:
        """Whether another page made the request.

        All seats are one site, so a browser sends a seat's cookie for another seat's page.
        """
        if self.headers.get("Origin", self.origin) != self.origin:
            return True
        return not self.is_a_page and self.headers.get("Sec-Fetch-Site", "none") not in (
            "none",
            "same-origin",
        )

    @property
    def path(self) -> str:
        return normpath("/" + unquote(self.uri.partition("?")[0]).lstrip("/"))

    @property
    def is_part_of_a_save(self) -> bool:
        """Whether it writes a file, or is the look that JupyterLab takes before and after."""
        to_a_file = all(map(_A_FILE.match, (self.uri, self.path)))
        is_plain = "Sec-WebSocket-Key" not in self.headers and not self.is_a_page
        return to_a_file and is_plain and self.method in ("GET", "PUT")

    @property
    def only_reads(self) -> bool:
        path = self.path
        if "Sec-WebSocket-Key" in self.headers:
            return path == "/api/events/subscribe"
        reads = self.method in ("GET", "HEAD") and not path.startswith("/nbconvert")
        return reads or (self.method == "PUT" and bool(_NOT_THE_HOME.match(path)))


def has_just_closed(place: Place, clock: Clock, now: float) -> bool:
    """Whether what was typed before a pause or a deadline may still be saved."""
    if not (started := clock.current) or now < started.start or place.home in clock.sanctions:
        return False
    if (deadline := started.deadline(place.home)) <= now:
        return started.start < deadline and now < deadline + LAST_SAVE_SECONDS
    return started.paused is not None and started.start < started.paused > now - PAUSE_SAVE_SECONDS


def is_stopping(place: Place, clock: Clock, now: float) -> bool:
    """Whether the seat's server is about to end, and so would leave a new page half loaded."""
    since = now - clock.current.deadline(place.home) if clock.current and place.timed else -1
    return 0 <= since < LAST_SAVE_SECONDS + 1


def password_of(place: Place, clock: Clock, keys: Keys) -> tuple[str, str]:
    """A seat's present password, and the cookie that it earns."""
    issue = clock.issue(place.home, place.timed)
    ended = clock.moves(place.home), len(clock.logouts.get(place.home, ()))
    return keys.password(place.home, issue), keys.cookie(place.home, issue, *ended)


def is_staff(request: Request, place: Place, keys: Keys) -> bool:
    given = request.headers.get(STAFF_HEADER)
    return given is not None and same(given, keys.staff_pass(place.home))


def is_in_the_venue(request: Request, venue: Sequence[str]) -> bool:
    """Whether the request comes from `venue`, the addresses of `network.loginFrom`."""
    return not venue or is_among(request.address, venue)


def is_at_its_location(
    request: Request, place: Place, clock: Clock, keys: Keys, venue: Sequence[str]
) -> bool:
    ip = clock.ip_of(place)
    return is_in_the_venue(request, [ip] if ip else venue) or is_staff(request, place, keys)


def answer(
    request: Request, place: Place, clock: Clock, keys: Keys, now: float, venue: Sequence[str] = ()
) -> Answer:
    if request.is_foreign or not same(request.cookie, password_of(place, clock, keys)[1]):
        return Answer.WHO
    if not is_at_its_location(request, place, clock, keys, venue):
        return Answer.ELSEWHERE
    phase = phase_of(place, clock, now)
    if phase in (Phase.OPEN, Phase.RUNNING) or is_staff(request, place, keys):
        return Answer.YES
    if request.is_part_of_a_save and has_just_closed(place, clock, now):
        return Answer.YES
    return Answer.YES if phase is Phase.REVIEW and request.only_reads else Answer.NOT_NOW
