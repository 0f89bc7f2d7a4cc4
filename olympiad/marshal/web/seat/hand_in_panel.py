"""What a panel asks about hand-ins. hand_ins.py takes them from the seats."""

import hashlib
from collections.abc import Mapping
from typing import Any

from olympiad.marshal.api.steward_client import ask_steward
from olympiad.marshal.clock.model.clock import phase_of
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.messages.model.board import Declined
from olympiad.marshal.web.seat.panel import AtTheSeat
from olympiad.marshal.web.words import WORDS


def id_of_press(home: str, press: str) -> str:
    """The id of the hand-in that a press makes.

    A contestant's browser chooses the id of the press, so it is hashed with their home. Nobody can
    then name another's hand-in.
    """
    return f"hand-in-{hashlib.sha256(ascii((home, press)).encode()).hexdigest()[:20]}"


def worded(told: Any, words: Mapping[str, str]) -> Any:
    """The steward's answer, with a `refusal` in the reader's words if it was declined."""
    if not told or "declined" not in told:
        return told
    return {"refusal": words[told["declined"]].format(what=told["what"]), "at": told.get("at")}


async def listing(view: View, seat: str, words: Mapping[str, str]) -> dict[str, Any]:
    tasks = await ask_steward(view, "attempts", 10, seat=seat)
    for task in tasks:
        task["declined"] = [worded(each, words) for each in task.get("declined", ())]
    return {"tasks": tasks}


class HandIns(AtTheSeat):
    async def get(self) -> None:
        """List the seat's hand-ins, or with `press` say how that press of the button ended.

        The seat may have stopped at its deadline before it could tell the page.
        """
        view, words = self.gate.view, WORDS[self.language]
        if press := self.get_argument("press", ""):
            told = await ask_steward(view, "outcome", 10, id=id_of_press(self.place.home, press))
            self.write(worded(told, words) or {})
        else:
            self.write(await listing(view, self.seat, words))

    async def post(self) -> None:
        if phase_of(self.place, self.state.clock(self.now), self.now) is not Phase.RUNNING:
            raise Declined("refused", "the round is not running")
        if self.gate.throttle.wait(who := ("choice", self.seat), self.now):
            raise Declined("too soon", "wait ten seconds")  # Each is a line of the journal.
        self.gate.throttle.failed(who, self.now)
        which = {name: self.given(name) for name in ("task", "number")}
        await ask_steward(self.gate.view, "choose", 30, seat=self.seat, **which)
        await self.get()
