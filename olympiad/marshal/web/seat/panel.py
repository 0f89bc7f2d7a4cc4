"""What a contestant's panel asks of the gate: messages, and the home's history."""

from tornado import web

from olympiad.marshal.api.steward_client import ask_steward
from olympiad.marshal.clock.model.clock import phase_of
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.messages.model.board import Declined, last_reset
from olympiad.marshal.web.json_page import JsonPage
from olympiad.marshal.web.seat.door import Answer

THE_CONTESTANT = "the contestant"


class AtTheSeat(JsonPage):
    def prepare(self) -> None:
        if (answer := self.answer()) in (Answer.WHO, Answer.ELSEWHERE):
            raise web.HTTPError(answer.value)


class Messages(AtTheSeat):
    """These work in every phase: a fault while the hall waits is one to call about."""

    def get(self) -> None:
        self.write(self.gate.view.board.seen_by(self.place.home))

    async def post(self) -> None:
        board = self.gate.view.board
        await self.publish(
            board.call(self.seat, why, self.now)
            if (why := self.given("call"))
            else board.ask(self.seat, self.given("text"), self.given("task"), self.now)
        )
        self.get()


class History(AtTheSeat):
    """Only while the seat's clock runs, and only since the last reset."""

    def prepare(self) -> None:
        super().prepare()
        phase = phase_of(self.place, self.state.clock(self.now), self.now)
        if phase not in (Phase.OPEN, Phase.RUNNING):
            raise Declined("refused", "the round is not running")
        if self.gate.throttle.wait(who := ("history", self.seat), self.now):
            raise Declined("too soon", "wait ten seconds")  # Each look holds up its snapshots.
        self.gate.throttle.failed(who, self.now)
        self._whose = {"seat": self.seat, "since": last_reset(self.state) * self.place.timed}

    async def get(self) -> None:
        self.write({"files": await ask_steward(self.gate.view, "history", 60, **self._whose)})

    async def post(self) -> None:
        which = {name: self.given(name) for name in ("path", "version")} | self._whose
        copy = await ask_steward(self.gate.view, "restore", 60, **which, by=THE_CONTESTANT)
        self.write({"copy": copy})
