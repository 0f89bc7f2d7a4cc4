"""What all the gate's request handlers share: who is asking, in which language, and pages."""

import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from tornado import web

from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.model.hall_spec import LOGIN_HOST, Place
from olympiad.marshal.hall.model.keys import Keys
from olympiad.marshal.hall.model.protocol import BROWSER_COOKIE, COOKIE
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.outbox import Outbox
from olympiad.marshal.web.desk.roster import Roster
from olympiad.marshal.web.model.language_codes import as_code
from olympiad.marshal.web.model.phrasebook import OWN_NAME, Language
from olympiad.marshal.web.seat import door
from olympiad.marshal.web.seat.door import Answer
from olympiad.marshal.web.seat.log_out import LogOuts
from olympiad.marshal.web.throttle import Throttle


@dataclass
class Gate:
    view: View
    keys: Keys
    throttle: Throttle = field(default_factory=Throttle)
    last_login: dict[tuple[str, str], float] = field(default_factory=dict)
    outbox: Outbox = field(default_factory=Outbox)
    roster: Roster | None = None
    """What the desks were last shown, kept until the clock or the seats change."""

    def __post_init__(self) -> None:
        self.log_outs = LogOuts(self.view)


class Page(web.RequestHandler):
    HEADERS: ClassVar = {
        "Cache-Control": "no-store",
        "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    }

    def initialize(self, gate: Gate) -> None:
        self.gate, self.now = gate, time.time()

    def set_default_headers(self) -> None:
        for name, value in self.HEADERS.items():
            self.set_header(name, value)

    @cached_property
    def state(self) -> State:
        if not (state := self.gate.view.state):
            raise web.HTTPError(503)
        return state

    @cached_property
    def seat(self) -> str:
        return self.request.headers.get("X-Forwarded-Host", "").partition(".")[0].lower()

    @property
    def place(self) -> Place:
        if not (place := self.state.spec.places.get(self.seat)):
            raise web.HTTPError(404)
        return place

    @cached_property
    def asked(self) -> door.Request:
        """The browser's request, from headers that Traefik sets whatever the client sent."""
        headers = self.request.headers
        return door.Request(
            method=headers.get("X-Forwarded-Method", str(self.request.method)),
            uri=headers.get("X-Forwarded-Uri", ""),
            origin=self.state.spec.url(self.seat),
            address=headers.get("X-Forwarded-For", "").rpartition(",")[2].strip(),
            cookie=self.get_cookie(COOKIE) or "",
            headers=headers,
        )

    @cached_property
    def chosen_language(self) -> str:
        """The language that the reader has picked at the foot of a page, if they have."""
        return as_code(self.get_argument("language", "") or self.get_cookie("language") or "") or ""

    @cached_property
    def own_language(self) -> str:
        """The reader's language on the roster. Nobody learns it without their seat's login."""
        state = self.gate.view.state
        place = state and state.spec.places.get(self.seat)
        code = state.spec.spoken.get(place.home) if state and place else None
        return code if code and self.answer() not in (Answer.WHO, Answer.ELSEWHERE) else ""

    @cached_property
    def _browsers_languages(self) -> list[str]:
        header = self.request.headers.get("Accept-Language", "")[:200]
        return [*filter(None, map(as_code, re.findall(r"(?:^|,)\s*([\w-]+)", header)))]

    @cached_property
    def language(self) -> Language:
        """The language of the page itself."""
        wishes = self.chosen_language, self.own_language, *self._browsers_languages
        return self.gate.view.languages.book.best_for(*wishes)

    @property
    def reads(self) -> list[str]:
        """The languages in which the reader wants statements and announcements, the best first.

        The pages need not exist in them.
        """
        known = [*filter(None, (self.own_language, self.chosen_language))]
        return [*dict.fromkeys(known or [*self._browsers_languages[:1], self.language.code])]

    @property
    def words(self) -> Mapping[str, str]:
        """The texts in the reader's language."""
        return self.language.words

    def remember_language(self) -> None:
        if self.chosen_language:
            self.set_cookie("language", self.chosen_language, secure=True, samesite="Lax")

    def words_if_lacking(self) -> dict[str, Any]:
        """The reader's languages, with the page's texts unless it says that it has them."""
        language = self.language
        told = {"language": language.code, "edition": language.edition, "reads": self.reads}
        has_them = self.get_argument("words", "") == language.edition
        return (
            told | {"direction": language.direction} | ({} if has_them else {"words": self.words})
        )

    def answer(self) -> Answer:
        clock, venue = self.state.clock(self.now), self.state.spec.login_from
        return door.answer(self.asked, self.place, clock, self.gate.keys, self.now, venue)

    def note_browser(self) -> None:
        """Note which browser is using the seat, so that a shared slip is noticed.

        A program that keeps no cookie is known by its address.
        """
        if not door.is_staff(self.asked, self.place, self.gate.keys):
            browser = (self.get_cookie(BROWSER_COOKIE) or self.asked.address)[:40]
            self.gate.view.browsers.note(self.seat, browser, self.asked.address, self.now)

    def require_the_venue(self) -> None:
        if not door.is_in_the_venue(self.asked, self.state.spec.login_from):
            self.show("shared/outside.html", 403, address=self.asked.address)
            raise web.Finish

    def show(self, template: str, status: int = 200, **values: Any) -> None:
        self.set_status(status)
        event = state.spec.name if (state := self.gate.view.state) else ""
        self.render(
            template,
            event=event,
            language=self.language,
            chosen_language=self.chosen_language,
            languages=self.gate.view.languages.book.every(OWN_NAME),
            words=self.words,
            **values,
        )

    def ask_to_log_in(self, status: int = 200, trouble: str = "", seat: str = "") -> None:
        action = self.state.spec.url(LOGIN_HOST)
        address = self.asked.address
        self.show(
            "seat/login.html", status, trouble=trouble, seat=seat, action=action, address=address
        )

    def send_away(self, seat: str) -> None:
        """Refuse a login that comes from the wrong location, or from outside the venue."""
        is_bound = self.state.clock(self.now).ip_of(self.place)
        self.ask_to_log_in(403, "elsewhere" if is_bound else "outside", seat)

    def write_error(self, status_code: int, **_: Any) -> None:
        self.show("shared/closed.html", status_code)
