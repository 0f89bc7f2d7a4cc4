"""The gate's HTTP side."""

import asyncio
import re
import time
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from tornado import web

from olympiad.marshal.clock import Phase
from olympiad.marshal.gate import door
from olympiad.marshal.gate.door import PREFIX, Answer
from olympiad.marshal.gate.throttle import Throttle
from olympiad.marshal.gate.view import View
from olympiad.marshal.gate.words import WORDS
from olympiad.marshal.keys import Keys, same
from olympiad.marshal.post import post
from olympiad.marshal.record import State
from olympiad.marshal.roll import LOGIN_HOST, Place

_PAGES = str(Path(__file__).with_name("pages"))
_LOGINS_APART_SECONDS = 10


@dataclass
class Gate:
    view: View
    keys: Keys
    throttle: Throttle = field(default_factory=Throttle)
    last_login: dict[tuple[str, str], float] = field(default_factory=dict)


def application(gate: Gate) -> web.Application:
    handlers = {"/ask": Ask, "/ready": Ready, "/": Login, f"{PREFIX}/login": Enter}
    handlers |= {f"{PREFIX}/wait": Wait, f"{PREFIX}/now": Now}
    return web.Application(
        [
            *((path, handler, {"gate": gate}) for path, handler in handlers.items()),
            (rf"{PREFIX}/(\w+\.(?:css|js))", web.StaticFileHandler, {"path": _PAGES}),
        ],
        template_path=_PAGES,
        log_function=lambda _: None,
    )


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
        if not (place := self.state.roll.places.get(self.seat)):
            raise web.HTTPError(404)
        return place

    @cached_property
    def asked(self) -> door.Request:
        """Traefik sets these headers, whatever the client sent."""
        headers = self.request.headers
        return door.Request(
            method=headers.get("X-Forwarded-Method", str(self.request.method)),
            uri=headers.get("X-Forwarded-Uri", ""),
            origin=self.state.roll.url(self.seat),
            address=headers.get("X-Forwarded-For", "").rpartition(",")[2].strip(),
            cookie=self.get_cookie(door.COOKIE) or "",
            headers=headers,
        )

    @cached_property
    def language(self) -> str:
        accepted = re.findall(r"(?:^|,)\s*(\w+)", self.request.headers.get("Accept-Language", ""))
        wishes = (self.get_argument("language", ""), self.get_cookie("language"), *accepted)
        return next((wish for wish in wishes if wish in WORDS), "en")

    def answer(self) -> Answer:
        return door.answer(
            self.asked, self.place, self.state.clock(self.now), self.gate.keys, self.now
        )

    def show(self, template: str, status: int = 200, **values: Any) -> None:
        self.set_status(status)
        event = state.roll.name if (state := self.gate.view.state) else ""
        self.render(
            template,
            event=event,
            language=self.language,
            languages=WORDS,
            words=WORDS[self.language],
            **values,
        )

    def ask_to_log_in(self, status: int = 200, trouble: str = "", seat: str = "") -> None:
        action = self.state.roll.url(LOGIN_HOST)
        self.show("login.html", status, trouble=trouble, seat=seat, action=action)

    def write_error(self, status_code: int, **_: Any) -> None:
        self.show("closed.html", status_code)


class Ready(Page):
    def get(self) -> None:
        self.write(self.state.roll.domain)


class Ask(Page):
    """Traefik's question. Anything but a 200 goes back to the browser."""

    def get(self) -> None:
        answer = self.answer()
        if answer is Answer.YES:
            self.set_header("Authorization", f"token {self.gate.keys.token(self.place.home)}")
        elif self.asked.is_a_page:
            self.redirect(f"{self.asked.origin}{PREFIX}/wait")
        else:
            self.set_status(answer.value)
            why = "refused" if answer is Answer.NOT_NOW else "log in"
            self.write({"message": WORDS[self.language][why]})  # JupyterLab shows it.


class Login(Page):
    """The hall's one address. It keeps no login: the browser repeats the form to the seat's own."""

    def get(self) -> None:
        self.ask_to_log_in()

    async def post(self) -> None:
        typed = self.get_body_argument("seat", "")[:60]
        parts = re.fullmatch(r"([a-z][a-z0-9-]*?)??[\s-]*([0-9]+)", typed.lower())
        self.seat = f"{parts[1] or 'seat'}-{int(parts[2]):02}" if parts else ""
        if await self.admits(typed):
            self.redirect(f"{self.asked.origin}{PREFIX}/login", status=307)

    async def admits(self, typed: str) -> bool:
        """If not, it has answered."""
        gate, who = self.gate, (self.asked.address, self.seat)
        given = re.sub(r"[\W_]", "", self.get_body_argument("password", "").lower())
        if self.seat not in self.state.roll.places:
            self.ask_to_log_in(403, "wrong", typed)
        elif gate.throttle.wait(who, self.now):
            self.ask_to_log_in(429, "slow", typed)
        elif not same(given, self.login[0].replace("-", "")):
            gate.throttle.failed(who, self.now)
            await self.note("wrong password")
            self.ask_to_log_in(403, "wrong", typed)
        elif not door.is_at_the_desk(self.asked, self.place, gate.keys):
            gate.throttle.failed(who, self.now)
            await self.note("wrong desk")
            self.ask_to_log_in(403, "elsewhere", typed)
        else:
            return True
        return False

    @property
    def login(self) -> tuple[str, str]:
        return door.password_of(self.place, self.state.clock(self.now), self.gate.keys)

    async def note(self, kind: str) -> None:
        about = {"seat": self.seat, "home": self.place.home, "address": self.asked.address}
        await asyncio.to_thread(post, kind, **about)


class Enter(Login):
    async def post(self) -> None:
        if not await self.admits(self.seat):
            return
        who, last_login = (self.asked.address, self.seat), self.gate.last_login
        if self.now - last_login.get(who, 0) > _LOGINS_APART_SECONDS:
            staff = door.is_staff(self.asked, self.place, self.gate.keys)
            last_login[who] = 0 if staff else self.now
            await self.note("check" if staff else "login")
        self.set_cookie(door.COOKIE, self.login[1], httponly=True, secure=True, samesite="Lax")
        self.set_cookie("language", self.language, secure=True, samesite="Lax")
        self.redirect("/lab", status=303)


class Wait(Page):
    def get(self) -> None:
        self.set_cookie("language", self.language, secure=True, samesite="Lax")
        phase = door.phase_of(self.place, self.state.clock(self.now), self.now)
        match self.answer():
            case Answer.WHO:
                self.ask_to_log_in(seat=self.seat)
            case Answer.ELSEWHERE:
                self.ask_to_log_in(403, "elsewhere", self.seat)
            case _ if phase in (Phase.OPEN, Phase.RUNNING, Phase.REVIEW):
                self.redirect("/lab")
            case _:
                self.show("wait.html", seat=self.seat, phase=phase)


class Now(Page):
    """What clock.js shows."""

    def get(self) -> None:
        if (answer := self.answer()) in (Answer.WHO, Answer.ELSEWHERE):
            raise web.HTTPError(answer.value)
        clock, home = self.state.clock(self.now), self.place.home
        phase, run = door.phase_of(self.place, clock, self.now), clock.run
        start = run.start if run and self.now < run.start else clock.next_start
        seconds = None
        if run and phase in (Phase.RUNNING, Phase.PAUSED):
            seconds = run.left(self.now, home)
        elif start and phase in (Phase.WAITING, Phase.OVER):
            seconds = start - self.now
        self.write({"phase": phase, "seconds": seconds, "words": WORDS[self.language]})
