"""The gate's routes: its answers to Traefik, and what it tells a seat's pages."""

from pathlib import Path

from tornado import web

from olympiad.marshal.gate.door import Answer
from olympiad.marshal.gate.handler import Gate, Page
from olympiad.marshal.gate.login import Enter, Login
from olympiad.marshal.gate.words import WORDS
from olympiad.marshal.model.clock import phase_of
from olympiad.marshal.model.protocol import PREFIX
from olympiad.marshal.model.run import Phase

__all__ = ["Gate", "application"]

_PAGES = str(Path(__file__).with_name("pages"))
_NOT_THE_SEATS = "X-Olympiad-Gate"
"""Marks an answer that the gate gave in a seat's place. pages/requests.js reads it."""


def application(gate: Gate) -> web.Application:
    handlers = {"/ask": Ask, "/away": Away, "/ready": Ready, "/": Login, f"{PREFIX}/login": Enter}
    handlers |= {f"{PREFIX}/wait": Wait, f"{PREFIX}/now": Now}
    return web.Application(
        [
            *((path, handler, {"gate": gate}) for path, handler in handlers.items()),
            (rf"{PREFIX}/(\w+\.(?:css|js))", Static, {"path": _PAGES}),
        ],
        template_path=_PAGES,
        log_function=lambda _: None,
    )


class Static(web.StaticFileHandler):
    def set_extra_headers(self, path: str) -> None:
        self.set_header("Cache-Control", "no-cache")  # Or a page might mix two releases' scripts.


class Ready(Page):
    def get(self) -> None:
        self.write(self.state.spec.domain)


class Ask(Page):
    """Traefik's question. Anything but a 200 goes back to the browser."""

    def get(self) -> None:
        answer = self.answer()
        if answer is Answer.YES:
            self.set_header("Authorization", f"token {self.gate.keys.token(self.place.home)}")
        elif self.asked.is_a_page:
            self.redirect(f"{self.asked.origin}{PREFIX}/wait")
        else:
            self.refuse(answer.value, "refused" if answer is Answer.NOT_NOW else "log in")

    def refuse(self, status: int, why: str) -> None:
        self.set_status(status)
        self.set_header(_NOT_THE_SEATS, why)
        self.write({"message": WORDS[self.language][why]})  # JupyterLab shows it.


class Away(Ask):
    """What Traefik shows for a seat that does not answer. The page retries at its own address."""

    def get(self) -> None:
        if self.seat not in self.state.spec.places:
            raise web.HTTPError(404)
        if self.asked.is_a_page:
            self.show("wait.html", 503, seat=self.seat, phase="away")
        else:
            self.refuse(503, "away")


class Wait(Page):
    def get(self) -> None:
        self.set_cookie("language", self.language, secure=True, samesite="Lax")
        phase = phase_of(self.place, self.state.clock(self.now), self.now)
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
    """What pages/clock.js asks every second."""

    def get(self) -> None:
        if (answer := self.answer()) in (Answer.WHO, Answer.ELSEWHERE):
            raise web.HTTPError(answer.value)
        clock, home = self.state.clock(self.now), self.place.home
        phase, run = phase_of(self.place, clock, self.now), clock.run
        start = run.start if run and self.now < run.start else clock.next_start
        seconds = None
        if run and phase in (Phase.RUNNING, Phase.PAUSED):
            seconds = run.left(self.now, home)
        elif start and phase in (Phase.WAITING, Phase.OVER):
            seconds = start - self.now
        self.write(
            {
                "phase": phase,
                "seconds": seconds,
                "language": self.language,
                "words": WORDS[self.language],
                # When either changes, an open page holds files that are not this round's.
                "home": f"{home}/{clock.issue(home, self.place.timed)[0]}",
                "round": run.name if run and self.place.timed else None,
            }
        )
