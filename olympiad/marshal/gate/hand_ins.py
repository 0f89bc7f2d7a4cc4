"""Taking hand-ins from this worker's seats, and what a panel asks about them.

A seat can reach nothing, so its gate keeps a request open to it. seat_hand_in.py is the other end.
The time of a hand-in is when the gate hears of it: saving and copying come afterwards.
"""

import asyncio
import hashlib
import json
import time
from contextlib import suppress
from typing import Any

from tornado.httpclient import AsyncHTTPClient, HTTPClientError

from olympiad.marshal.gate.panel import AtTheSeat
from olympiad.marshal.gate.steward_client import StewardAway, ask_steward
from olympiad.marshal.gate.view import View
from olympiad.marshal.gate.words import WORDS
from olympiad.marshal.model.board import Declined
from olympiad.marshal.model.clock import phase_of
from olympiad.marshal.model.hall_spec import SEAT_PORT, Place
from olympiad.marshal.model.keys import Keys
from olympiad.marshal.model.run import Phase, Refused

_MOST_AT_ONCE, _PATIENCE_SECONDS = 5, 120
_BAD_ANSWER = (OSError, HTTPClientError, KeyError, RecursionError, TypeError, ValueError)
"""Whatever listens in a seat may be a contestant's."""


class HandIns(AtTheSeat):
    async def get(self) -> None:
        self.write({"tasks": await ask_steward(self.gate.view, "attempts", 10, seat=self.seat)})

    async def post(self) -> None:
        if phase_of(self.place, self.state.clock(self.now), self.now) is not Phase.RUNNING:
            raise Declined("refused", "the round is not running")
        if self.gate.throttle.wait(who := ("choice", self.seat), self.now):
            raise Declined("too soon", "wait ten seconds")  # Each is a line of the journal.
        self.gate.throttle.failed(who, self.now)
        which = {name: self.given(name) for name in ("task", "number")}
        await ask_steward(self.gate.view, "choose", 30, seat=self.seat, **which)
        await self.get()


class HandInRelay:
    def __init__(self, view: View, keys: Keys) -> None:
        self._view, self._keys = view, keys
        self._http = AsyncHTTPClient(force_instance=True, max_clients=1024, max_body_size=2**14)
        self._under_way: dict[str, dict[str, asyncio.Task[None]]] = {}

    async def run(self) -> None:
        listening: dict[tuple[str, str, Place], asyncio.Task[None]] = {}
        while True:
            await asyncio.sleep(0.1)
            timed = self._view.state.spec.timed if self._view.state else {}
            seats = {(s, at, timed[s]) for s, at in self._view.addresses.items() if s in timed}
            for gone in listening.keys() - seats:
                listening.pop(gone).cancel()
            for new in seats - listening.keys():
                listening[new] = asyncio.create_task(self._listen(*new))

    async def _listen(self, seat: str, address: str, place: Place) -> None:
        under_way = self._under_way.setdefault(seat, {})
        while True:
            try:
                wish = await self._call(address, place, "GET")
                at, id = time.time(), str(wish.get("id", ""))
            except (*_BAD_ANSWER, AttributeError):
                await asyncio.sleep(0.5)
                continue
            for done in [each for each, task in under_way.items() if task.done()]:
                del under_way[done]
            if id and id not in under_way and len(under_way) < _MOST_AT_ONCE:
                under_way[id] = asyncio.create_task(self._serve(seat, address, place, wish, at))
            await asyncio.sleep(0.1)

    async def _serve(self, seat: str, address: str, place: Place, wish: Any, at: float) -> None:
        words, unsaved = WORDS.get(str(wish.get("language")), WORDS["en"]), ""
        is_open = (state := self._view.state) and phase_of(
            place, state.clock(at), at
        ) is Phase.RUNNING
        with suppress(*_BAD_ANSWER):  # At a deadline it saves, and stops.
            unsaved = ", ".join(
                (await self._call(address, place, "POST", id=wish["id"]))["unsaved"]
            )
        try:
            if not (task := str(wish.get("task") or "")):
                told = {"tasks": await ask_steward(self._view, "attempts", 10, seat=seat)}
            elif not is_open or unsaved:
                told = {
                    "declined": f"hand-in {'unsaved' if is_open else 'closed'}",
                    "what": unsaved,
                }
            else:
                digest = hashlib.sha256(ascii((place.home, wish["id"])).encode()).hexdigest()
                told = await self._hand_in(seat=seat, task=task, id=f"hand-in-{digest[:20]}", at=at)
        except StewardAway:
            told = {"declined": "hand-in in doubt", "what": ""}
        except Refused as refusal:
            told = {"declined": "hand-in failed", "what": str(refusal)}
        if "declined" in told:
            told = {"refusal": words[told["declined"]].format(what=told["what"])}
        with suppress(*_BAD_ANSWER):
            await self._call(address, place, "PUT", id=wish["id"], answer=told)

    async def _hand_in(self, **asked: Any) -> Any:
        """A steward that is moving to another worker costs nobody a hand-in."""
        while True:
            try:
                return await ask_steward(self._view, "hand_in", _PATIENCE_SECONDS, **asked)
            except StewardAway:
                if time.time() > asked["at"] + _PATIENCE_SECONDS:
                    raise
            await asyncio.sleep(1)

    async def _call(self, address: str, place: Place, method: str, **body: object) -> Any:
        answer = await self._http.fetch(
            f"http://{address}:{SEAT_PORT}/olympiad/relay",
            method=method,
            headers={"Authorization": f"token {self._keys.token(place.home)}"},
            body=json.dumps(body) if body else None,
            follow_redirects=False,
            connect_timeout=3,
            request_timeout=30,
        )
        return json.loads(answer.body)
