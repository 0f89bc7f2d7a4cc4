"""Telling each seat on this worker when to close its connections and when to stop.

Traefik asks a gate only when a connection opens, so a gate cannot end one that is already open. The
seat's side is olympiad/seat/seat_link.py.
"""

import asyncio
import json
import time
from contextlib import suppress
from math import inf
from typing import Any

from tornado.httpclient import AsyncHTTPClient, HTTPClientError

from olympiad.marshal.clock.model.orders import LAG_SECONDS, read_order
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.model.hall_spec import SEAT_PORT, Place
from olympiad.marshal.hall.model.keys import Keys
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.model.entries import MemoryKill
from olympiad.marshal.journal.outbox import Outbox
from olympiad.marshal.web.seat.door import LAST_SAVE_SECONDS

_AGAIN_SECONDS = 5


def notice_for(state: State, place: Place, now: float) -> dict[str, Any]:
    clock = state.clock(now)
    deadline = clock.current.deadline(place.home) if clock.current and place.timed else inf
    if sanction := clock.sanctions.get(place.home):
        deadline = sanction.since
    # Each cut is made twice: another gate may hear the order later than this one.
    cuts = sum(
        1 + (now > order["at"] + LAG_SECONDS)
        for order in state.orders
        if read_order(order).cuts_connections(place.home, place.timed)
    )
    return {
        "revision": len(state.orders),
        "cuts": cuts,
        "until": deadline if deadline < inf else None,
        "grace": LAST_SAVE_SECONDS,
        "handOut": None
        if sanction or clock.awaits_cut(place.home)
        else _hand_out(state, place, now),
    }


def _hand_out(state: State, place: Place, now: float) -> dict[str, Any] | None:
    """Say which rounds' starters the seat is to copy into its home, and in what period."""
    if place.is_the_jurys:
        rounds = [each.name for each in state.spec.rounds]
        return {"rounds": rounds, "from": 0, "until": None, "byRound": True}
    started = state.clock(now).current
    if not started or (place.timed and started.deadline(place.home) == inf):
        return None
    until = started.deadline(place.home) if place.timed else None
    return {"rounds": [started.name], "from": started.start, "until": until, "byRound": False}


class SeatNotifier:
    def __init__(self, view: View, keys: Keys) -> None:
        self._view, self._keys, self._outbox = view, keys, Outbox()
        self._http = AsyncHTTPClient(max_clients=256)
        self._telling: dict[str, asyncio.Task[None]] = {}
        self._told: dict[str, tuple[object, float]] = {}
        self._kills: dict[str, int] = {}

    async def run(self) -> None:
        while True:
            await asyncio.sleep(0.1)
            if not (state := self._view.state):
                continue
            now = time.time()
            settled = sum(now > order["at"] + LAG_SECONDS for order in state.orders)
            news = (
                len(state.orders),
                settled,
                len(state.clock(now).started_rounds),
                state.schedule.uncut,
            )
            for seat, address in self._view.addresses.items():
                told, when = self._told.get(seat, (None, 0))
                stale = told != (news, address) or now - when > _AGAIN_SECONDS
                if stale and seat not in self._telling and (place := state.spec.places.get(seat)):
                    self._told[seat] = (news, address), now
                    telling = self._tell(seat, place, address, notice_for(state, place, now))
                    self._telling[seat] = asyncio.create_task(telling)

    async def _tell(self, seat: str, place: Place, address: str, notice: dict[str, Any]) -> None:
        try:
            answer = await self._http.fetch(
                f"http://{address}:{SEAT_PORT}/olympiad/terms",
                method="PUT",
                headers={"Authorization": f"token {self._keys.token(place.home)}"},
                body=json.dumps(notice),
                follow_redirects=False,
                request_timeout=3,
            )
            # A contestant's own program may have written the answer.
            with suppress(ValueError, KeyError, TypeError, OverflowError):
                self._note_kills(seat, place, said := json.loads(answer.body))
                self._view.usage[seat] = _numbers(said)
        except (OSError, HTTPClientError):
            self._told[seat] = self._told[seat][0], time.time() - _AGAIN_SECONDS + 1
        finally:
            del self._telling[seat]

    def _note_kills(self, seat: str, place: Place, said: dict[str, Any]) -> None:
        """Journal the seat's kills for lack of memory. Each has a fixed id, so a gate that restarts
        does not repeat it.
        """
        server, kills = f"{place.home}-{int(said['booted'])}", int(said["memoryKills"])
        if kills > self._kills.get(server, 0):
            self._kills[server] = kills
            name = f"memory-{server}-{kills}"
            self._outbox.add(id=name, **MemoryKill(seat=seat, home=place.home).stored())


def _numbers(said: dict[str, Any]) -> dict[str, Any]:
    """The numbers in a seat's report of its usage. Anything else is dropped, since a contestant may
    have written it.
    """
    pairs = {name: said[name] for name in ("memory", "disk", "gpu") if said.get(name)}
    told = {name: [int(used), int(limit)] for name, (used, limit) in pairs.items()}
    saved = min(int(said.get("saved", 0)), now := time.time())
    return {**told, "idle": int(said["idle"]), "saved": saved, "at": now}
