"""What a contestant's panel asks of the gate: messages, the home's history and hand-ins."""

import asyncio
import re

from tornado import web

from olympiad.marshal.api.steward_client import ask
from olympiad.marshal.clock.model.clock import phase_of
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.errors import Declined
from olympiad.marshal.grading.hand_ins.relay import id_of_press, listing, worded
from olympiad.marshal.grading.model.requests import ChooseHandIn, GetOutcome, ReadPublicLog
from olympiad.marshal.history.model.requests import ListRecentFiles, RestoreFile
from olympiad.marshal.messages.model.carry_over import last_reset
from olympiad.marshal.web.json_page import JsonPage
from olympiad.marshal.web.model.language_codes import is_private
from olympiad.marshal.web.seat.door import Answer

THE_CONTESTANT = "the contestant"


class AtTheSeat(JsonPage):
    def prepare(self) -> None:
        if (answer := self.answer()) in (Answer.WHO, Answer.ELSEWHERE):
            raise web.HTTPError(answer.value)

    def require_a_turn(self, what: str, *phases: Phase) -> None:
        """Refuse outside these phases, or if the seat has asked for `what` too often."""
        if phase_of(self.place, self.state.clock(self.now), self.now) not in phases:
            raise Declined("refused", "the round is not running")
        if self.gate.throttle.wait(who := (what, self.seat), self.now):
            raise Declined("too soon", "wait ten seconds")
        self.gate.throttle.failed(who, self.now)


class Messages(AtTheSeat):
    """A seat's announcements, questions and calls.

    They work in every phase, since a contestant may need to call about a fault before the start.
    """

    def get(self) -> None:
        self.write(self.gate.view.messages.board.seen_by(self.place.home, self.reads))

    async def post(self) -> None:
        keeper, language = self.gate.view.messages, self._language_for_the_staff()
        if why := self.given("call"):
            message = keeper.board.call(self.seat, why, self.now, language)
        else:
            text, task = self.given("text"), self.given("task")
            message = keeper.board.ask(self.seat, text, task, self.now, language)
        await asyncio.to_thread(keeper.post, message)
        self.get()

    def _language_for_the_staff(self) -> str | None:
        """The asker's language: the roster's or, if the event has added languages, the page's."""
        if self.own_language and not is_private(self.own_language):
            return self.own_language
        return self.language.code if self.gate.view.languages.book.has_additions else None


class History(AtTheSeat):
    """The versions of a home's files since the last reset, while the seat's clock runs."""

    def prepare(self) -> None:
        super().prepare()
        # This is throttled, since reading the history holds up snapshots.
        self.require_a_turn("history", Phase.OPEN, Phase.RUNNING)
        self._since = last_reset(self.state) * self.place.timed

    async def get(self) -> None:
        request = ListRecentFiles(seat=self.seat, since=self._since)
        self.write({"files": await ask(self.gate.view, request)})

    async def post(self) -> None:
        path, version = self.given("path"), self.given("version")
        request = RestoreFile(
            seat=self.seat, path=path, version=version, since=self._since, by=THE_CONTESTANT
        )
        self.write({"copy": await ask(self.gate.view, request)})


class HandIns(AtTheSeat):
    """A seat's hand-ins. They are made by way of the seat: see grading/hand_ins/relay.py."""

    async def get(self) -> None:
        """List them, or with `press` say how that press of the button ended.

        The seat may have stopped at its deadline before it could tell the page. With `log`, a
        task's name, give what one of its hand-ins or trials printed on the public data.
        """
        view, words = self.gate.view, self.words
        if press := self.get_argument("press", ""):
            told = await ask(view, GetOutcome(id=id_of_press(self.place.home, press)), 10)
            self.write(worded(told, words) if told else {})
        elif task := self.get_argument("log", ""):
            self.require_a_turn("log", Phase.RUNNING)  # A log is read from the share each time.
            number, is_trial = self.get_argument("number"), bool(self.get_argument("trial", ""))
            if not re.fullmatch(r"[0-9]{1,9}", number):
                raise web.HTTPError(400)
            request = ReadPublicLog(
                seat=self.seat, task=task, number=int(number), is_trial=is_trial
            )
            self.write({"log": await ask(view, request, 20)})
        else:
            self.write(await listing(view, self.seat, words))

    async def post(self) -> None:
        self.require_a_turn("choice", Phase.RUNNING)  # Each choice is a line of the journal.
        choice = ChooseHandIn(seat=self.seat, task=self.given("task"), number=self.given("number"))
        await ask(self.gate.view, choice, 30)
        await self.get()
