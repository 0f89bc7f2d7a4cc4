"""A contestant's own results, and their appeals. Both are open only in review."""

import re

from tornado import web

from olympiad.marshal.api.steward_client import ask
from olympiad.marshal.clock.model.clock import phase_of
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.errors import Declined
from olympiad.marshal.marking.model.requests import GetOwnResults, MakeAppeal
from olympiad.marshal.web.seat.panel import AtTheSeat


class Results(AtTheSeat):
    def prepare(self) -> None:
        super().prepare()
        clock = self.state.clock(self.now)
        if phase_of(self.place, clock, self.now) is not Phase.REVIEW:
            raise Declined("review closed", "the seats are not open for review")
        self._round = clock.under_appeal(self.now) or clock.latest().name

    async def get(self) -> None:
        request = GetOwnResults(seat=self.seat, round=self._round)
        self.write({**await ask(self.gate.view, request, 30)})

    async def post(self) -> None:
        if not re.fullmatch("[0-9]{1,4}", seen := self.given("seen")):
            raise web.HTTPError(400)
        if self.given("round") != self._round:
            raise Declined("review closed", "that round is not open for review")
        task, text = self.given("task"), self.given("text")
        appeal = MakeAppeal(seat=self.seat, round=self._round, task=task, text=text, seen=int(seen))
        await ask(self.gate.view, appeal, 30)
        await self.get()
