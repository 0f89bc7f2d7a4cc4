"""What a contestant's panel asks of the gate: messages, and the home's history."""

import asyncio

from tornado import web

from olympiad.marshal.api.steward_client import ask
from olympiad.marshal.clock.model.clock import phase_of
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.history.model.requests import ListRecentFiles, RestoreFile
from olympiad.marshal.messages.model.board import Declined, last_reset
from olympiad.marshal.web.json_page import JsonPage
from olympiad.marshal.web.seat.door import Answer

THE_CONTESTANT = "the contestant"


class AtTheSeat(JsonPage):
    def prepare(self) -> None:
        if (answer := self.answer()) in (Answer.WHO, Answer.ELSEWHERE):
            raise web.HTTPError(answer.value)


class Messages(AtTheSeat):
    """A seat's announcements, questions and calls.

    They work in every phase, since a contestant may need to call about a fault before the start.
    """

    def get(self) -> None:
        self.write(self.gate.view.messages.board.seen_by(self.place.home))

    async def post(self) -> None:
        keeper = self.gate.view.messages
        if why := self.given("call"):
            message = keeper.board.call(self.seat, why, self.now)
        else:
            message = keeper.board.ask(self.seat, self.given("text"), self.given("task"), self.now)
        await asyncio.to_thread(keeper.post, message)
        self.get()


class History(AtTheSeat):
    """The versions of a home's files since the last reset, while the seat's clock runs."""

    def prepare(self) -> None:
        super().prepare()
        phase = phase_of(self.place, self.state.clock(self.now), self.now)
        if phase not in (Phase.OPEN, Phase.RUNNING):
            raise Declined("refused", "the round is not running")
        if self.gate.throttle.wait(who := ("history", self.seat), self.now):
            raise Declined("too soon", "wait ten seconds")  # Each look holds up its snapshots.
        self.gate.throttle.failed(who, self.now)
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
