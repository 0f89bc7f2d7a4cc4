"""The gate's routes: its answers to Traefik, and what it tells a seat's pages."""

import gc
from pathlib import Path
from typing import Any

from tornado import httputil, routing, web
from tornado.httpserver import HTTPServer

from olympiad.marshal.assistant.model.access import limits_of
from olympiad.marshal.clock.model.clock import phase_of
from olympiad.marshal.clock.model.seat_orders import LogOut
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.hall.model.hall_spec import DESK_HOST, WALL_HOST
from olympiad.marshal.hall.model.protocol import COOKIE, PREFIX
from olympiad.marshal.references.model import catalogue
from olympiad.marshal.web.connections import IDLE_SECONDS, CloseOldConnections, PatientAtFirst
from olympiad.marshal.web.desk.desk import Desk, DeskAction, DeskNow
from olympiad.marshal.web.handler import Gate, Page
from olympiad.marshal.web.jury.handed_in import HandedInFile
from olympiad.marshal.web.references.page import ReferenceList, links
from olympiad.marshal.web.seat.appeal import Frozen, detour
from olympiad.marshal.web.seat.door import Answer, is_stopping
from olympiad.marshal.web.seat.login import Enter, Login
from olympiad.marshal.web.seat.panel import THE_CONTESTANT, HandIns, History, Messages
from olympiad.marshal.web.seat.results import Results
from olympiad.marshal.web.wall.wall import Wall, WallNow, clock_face

__all__ = ["Gate", "http_server", "shorten_pauses"]

_PAGES = str(Path(__file__).parent)
_SCRIPT_OR_STYLE = r"((?:[a-z]+/)+[a-z_]+\.(?:css|js))"
"""The only files that are served. Their folders also hold the gate's Python and its templates."""
_LAB = f"{PREFIX}/seat/lab/lab.js"
_NOT_THE_SEATS = "X-Olympiad-Gate"
"""Marks an answer that the gate gave in a seat's place. seat/lab/requests.js reads it."""


def http_server(gate: Gate) -> HTTPServer:
    return PatientAtFirst(
        application(gate), max_body_size=2**17, idle_connection_timeout=IDLE_SECONDS
    )


def shorten_pauses() -> None:
    """Make Python collect garbage seldom.

    Requests leave almost none, and all of them wait while it is collected.
    """
    gc.freeze()
    gc.set_threshold(50_000)


def application(gate: Gate) -> web.Application:
    handlers = {"/ask": Ask, "/away": Away, "/ready": Ready, "/": Login}
    own = {"login": Enter, "wait": Wait, "now": Now, "messages": Messages, "history": History}
    own |= {"hand-ins": HandIns, "results": Results, "frozen/(.*)": Frozen}
    own |= {"desk": DeskAction, "desk/now": DeskNow, "desk/handed-in": HandedInFile}
    own |= {"wall": WallNow}
    handlers |= {f"{PREFIX}/{name}": handler for name, handler in own.items()}
    return web.Application(
        [
            (f"{PREFIX}/{_SCRIPT_OR_STYLE}", Static, {"path": _PAGES}),
            (_OnHost(catalogue.HOST), ReferenceList, {"gate": gate}),
            (_OnHost(DESK_HOST, "/"), Desk, {"gate": gate}),
            (_OnHost(WALL_HOST, "/"), Wall, {"gate": gate}),
            *((path, handler, {"gate": gate}) for path, handler in handlers.items()),
            # Seats add this address to JupyterLab's page, and are not restarted to change it.
            (rf"{PREFIX}/lab\.js", web.RedirectHandler, {"url": _LAB, "permanent": False}),
        ],
        transforms=[CloseOldConnections],
        template_path=_PAGES,
        log_function=lambda _: None,
    )


class _OnHost(routing.Matcher):
    """Matches one path on one of the hall's hosts or, if none is given, all its paths."""

    def __init__(self, host: str, path: str | None = None) -> None:
        self._host, self._path = f"{host}.", path

    def match(self, request: httputil.HTTPServerRequest) -> dict[str, Any] | None:
        host = request.headers.get("X-Forwarded-Host", "").lower()
        return {} if self._path in (None, request.path) and host.startswith(self._host) else None


class Static(web.StaticFileHandler):
    def set_default_headers(self) -> None:
        # A manual could otherwise open one in a frame, and so escape its own policy.
        self.set_header("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'")

    def set_extra_headers(self, path: str) -> None:
        self.set_header("Cache-Control", "no-cache")  # Or a page might mix two releases' scripts.


class Ready(Page):
    def get(self) -> None:
        self.write(self.state.spec.domain)


class Ask(Page):
    """Answers Traefik, which asks whether each request may reach its seat.

    A 200 lets the request through. Traefik sends any other answer to the browser.
    """

    async def get(self) -> None:
        answer = self.answer()
        if self.asked.path == "/logout" and self.asked.is_a_page and answer is not Answer.WHO:
            if self.request.headers.get("Sec-Fetch-Site") in ("none", "same-origin"):
                # JupyterLab's log-out clears only its own cookie.
                self.clear_cookie(COOKIE, secure=True)
                if answer is not Answer.ELSEWHERE:
                    order = LogOut(seat=self.seat, home=self.place.home, by=THE_CONTESTANT)
                    await self.gate.log_outs.give(order)
            self.redirect(f"{self.asked.origin}{PREFIX}/wait")
        elif answer is Answer.YES and self.asked.is_a_page and self._is_stopping():
            self.show("seat/wait.html", 503, seat=self.seat, phase="away")
        elif answer is Answer.YES:
            self.note_browser()
            if address := detour(self):
                self.redirect(address, status=307)
            else:
                self.set_header("Authorization", f"token {self.gate.keys.token(self.place.home)}")
        elif self.asked.is_a_page:
            self.redirect(f"{self.asked.origin}{PREFIX}/wait")
        else:
            self.refuse(answer.value, "refused" if answer is Answer.NOT_NOW else "log in")

    def _is_stopping(self) -> bool:
        return is_stopping(self.place, self.state.clock(self.now), self.now)

    def refuse(self, status: int, why: str) -> None:
        self.set_status(status)
        self.set_header(_NOT_THE_SEATS, why)
        # JupyterLab shows the `message` to the user.
        self.write({"message": self.words[why]})


class Away(Ask):
    """What Traefik shows for a seat that does not answer. The page retries at its own address."""

    async def get(self) -> None:
        if self.seat not in self.state.spec.places:
            raise web.HTTPError(404)
        if self.asked.is_a_page:
            self.show("seat/wait.html", 503, seat=self.seat, phase="away")
        else:
            self.refuse(503, "away")


class Wait(Page):
    def get(self) -> None:
        self.remember_language()
        phase = phase_of(self.place, self.state.clock(self.now), self.now)
        match self.answer():
            case Answer.WHO:
                self.ask_to_log_in(seat=self.get_argument("seat", self.seat)[:60])
            case Answer.ELSEWHERE:
                self.send_away(self.seat)
            case _ if phase in (Phase.OPEN, Phase.RUNNING, Phase.REVIEW):
                self.redirect("/lab")
            case _:
                self.show("seat/wait.html", seat=self.seat, phase=phase)


class Now(Page):
    """What shared/clock.js asks every second."""

    def get(self) -> None:
        if (answer := self.answer()) in (Answer.WHO, Answer.ELSEWHERE):
            raise web.HTTPError(answer.value)
        place, view = self.place, self.gate.view
        view.seen[self.seat] = self.now
        self.note_browser()
        clock = self.state.clock(self.now)
        home = f"{place.home}/{clock.issue(place.home, place.timed)[0]}"
        if place.timed and (appeal := clock.under_appeal(self.now)):
            home += f"/{appeal}"
        told = clock_face(self.state, self.now, place.home, place.timed)
        # When this or the round changes, an open page holds files that are not the new round's.
        told |= {"home": home, "board": view.messages.board.version(place.home)}
        told |= {"handIns": view.hand_ins.get(self.seat)}
        if view.references:
            told["references"] = links(self)
        if limits_of(place, self.state, self.now):
            told["assistant"] = True
        if sheltered := self.state.sheltered.get(self.seat):
            told["slowedTo"] = round(100 / sheltered[0].stretch)
        self.write(told | self.words_if_lacking())
