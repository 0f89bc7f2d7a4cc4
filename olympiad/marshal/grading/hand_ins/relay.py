"""Taking hand-ins and trials from this worker's seats.

A seat can reach nothing, so its gate keeps a request open to it. seat_hand_in.py is the other end.
The time of a hand-in is when the gate hears of it. The seat's tabs then save, and the seat puts the
files aside, so what is edited later is no part of it. If the steward does not answer, the hand-in
goes to it by way of the journal as well, and is taken however long that lasts. A trial never
waits for the steward: it is refused, and can be asked for again.
"""

import asyncio
import hashlib
import json
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from operator import itemgetter
from typing import Any

from tornado.httpclient import AsyncHTTPClient, HTTPClientError

from olympiad.marshal.api.model.request import HandlerFailed, NoAnswer
from olympiad.marshal.api.steward_client import ask
from olympiad.marshal.clock.model.clock import phase_of
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.errors import Refused
from olympiad.marshal.grading.model.delayed_entries import HandInDeclined, HandInDelayed, Staged
from olympiad.marshal.grading.model.replies import Attempt, HandInRules, NotTaken
from olympiad.marshal.grading.model.requests import (
    GetHandInRules,
    ListAttempts,
    ReadPublicLog,
    TakeHandIn,
)
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.model.hall_spec import SEAT_PORT, Place
from olympiad.marshal.hall.model.keys import Keys
from olympiad.marshal.journal.outbox import Outbox
from olympiad.marshal.web.throttle import Throttle

MOST_AT_ONCE, PATIENCE_SECONDS = 20, 10
_RULES_SECONDS = 1
_BAD_ANSWER = (OSError, HTTPClientError, KeyError, RecursionError, TypeError, ValueError)
"""A contestant can put a program of their own on the seat's port, so any answer is possible."""


@dataclass(frozen=True)
class Press:
    """One press of the button, or one `submit`. With no `task`, it asks for the list."""

    seat: str
    address: str
    place: Place
    wish: str
    """The id that the seat gave this press."""
    task: str
    words: Mapping[str, str]
    """The texts in the language of the seat's page."""
    at: float
    is_trial: bool = False
    log: str = ""
    """The task whose latest run on the public data is wanted, with its log, as `latest` in the
    list. With `is_trial`, that run is the task's trial.
    """

    @property
    def id(self) -> str:
        return id_of_press(self.place.home, self.wish)

    @property
    def about(self) -> dict[str, str]:
        return {"seat": self.seat, "home": self.place.home, "task": self.task}


class HandInRelay:
    def __init__(self, view: View, keys: Keys) -> None:
        self._view, self._keys, self._outbox, self._throttle = view, keys, Outbox(), Throttle()
        self._http = AsyncHTTPClient(force_instance=True, max_clients=1024, max_body_size=2**14)
        self._under_way: dict[str, dict[str, asyncio.Task[None]]] = {}
        self._rules: dict[str, HandInRules] = {}

    async def run(self) -> None:
        await asyncio.gather(self._follow_the_seats(), self._follow_the_rules())

    async def _follow_the_rules(self) -> None:
        while True:
            with suppress(NoAnswer, Refused):
                self._rules = await ask(self._view, GetHandInRules(), 3)
            await asyncio.sleep(_RULES_SECONDS)

    async def _follow_the_seats(self) -> None:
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
                id, task, language, trial, log = (
                    str(wish.get(it) or "")[:200]
                    for it in ("id", "task", "language", "trial", "log")
                )
            except (*_BAD_ANSWER, AttributeError):
                await asyncio.sleep(0.5)
                continue
            words = self._view.languages.book.best_for(language).words
            press = Press(seat, address, place, id, task, words, time.time(), bool(trial), log)
            for done in [each for each, task in under_way.items() if task.done()]:
                del under_way[done]
            if id and id not in under_way:
                if len(under_way) < MOST_AT_ONCE:
                    under_way[id] = asyncio.create_task(self._serve(press, {*under_way.values()}))
                else:
                    await self._answer(press, _declined("busy", f"{MOST_AT_ONCE}"))
            await asyncio.sleep(0.1)

    async def _serve(self, press: Press, earlier: set[asyncio.Task[None]]) -> None:
        saves = await self._ask_seat(press, "POST")
        try:
            if not press.task:
                await self._ask_seat(press, "PUT", answer=await self._list(press))
                return
            told = await self._take(press, saves, earlier)
        except (HandlerFailed, Refused) as refusal:
            told = _declined("failed", str(refusal))
        except NoAnswer:
            await self._ask_seat(press, "PUT", answer={"refusal": press.words["not through"]})
            return
        await self._answer(press, told)

    async def _list(self, press: Press) -> Mapping[str, object]:
        told = await listing(self._view, press.seat, press.words)
        for task in (each for each in told["tasks"] if each["name"] == press.log):
            if self._throttle.wait(who := ("log", press.seat), press.at):
                return {"refusal": press.words["too soon"]}
            self._throttle.failed(who, press.at)
            explained = () if press.is_trial else (each["public"] for each in task["attempts"])
            runs = filter(None, [task["trial"], *explained])
            if run := max(runs, key=itemgetter("at"), default=None):
                which = {"number": run["number"], "is_trial": run is task["trial"]}
                request = ReadPublicLog(seat=press.seat, task=press.log, **which)
                task["latest"] = run | which | {"log": await ask(self._view, request, 10)}
        return told

    async def _take(
        self, press: Press, saves: dict[str, Any], earlier: set[asyncio.Task[None]]
    ) -> Attempt | NotTaken:
        clock = state.clock(press.at) if (state := self._view.state) else None
        if not (
            clock and clock.current and phase_of(press.place, clock, press.at) is Phase.RUNNING
        ):
            return _declined("closed")
        saved, staged = time.time(), None
        for why in ("unsaved", "conflict", "silent"):
            if isinstance(paths := saves.get(why), list) and paths:
                return _declined(why, ", ".join(map(str, paths))[:500])
        if saves and (rules := self._rules.get(f"{clock.current.name}/{press.task}")):
            said = await self._ask_seat(press, "PATCH", name=press.id, **asdict(rules))
            staged = Staged(at=time.time(), submit=rules.submit) if said.get("staged") else None
            saved = time.time() if not said and self._has_stopped(press) else saved
        elif not saves and not self._has_stopped(press):
            return _declined("unsaved", f"{press.task}/")
        return await self._hand_in(press, earlier, saved, staged)

    def _has_stopped(self, press: Press) -> bool:
        """Whether the seat's deadline has come. It then saves and ends, and that save is taken."""
        started = state.clock(time.time()).current if (state := self._view.state) else None
        return bool(started and started.deadline(press.place.home) <= time.time())

    async def _hand_in(
        self, press: Press, earlier: set[asyncio.Task[None]], saved: float, staged: Staged | None
    ) -> Attempt | NotTaken:
        """Ask the steward after the seat's `earlier` hand-ins, so that they keep their order."""
        seat, home, task = press.seat, press.place.home, press.task
        request = TakeHandIn(
            seat=seat, home=home, task=task, id=press.id, at=press.at, saved=saved, staged=staged
        )
        if press.is_trial:
            return await ask(self._view, replace(request, is_trial=True), PATIENCE_SECONDS)

        async def send(*, delayed: bool) -> Attempt | NotTaken:
            if earlier and self._view.steward:
                await asyncio.wait(earlier)
            return await ask(self._view, replace(request, delayed=delayed))

        with suppress(NoAnswer, TimeoutError):
            return await asyncio.wait_for(send(delayed=False), PATIENCE_SECONDS)
        delayed = HandInDelayed(**press.about, hand_in=press.id, saved=saved, staged=staged)
        self._outbox.add(**delayed.entry(press.at))
        word = "hand-in delayed" if staged else "hand-in delayed in place"
        await self._ask_seat(press, "PUT", answer={"waiting": press.words[word]})
        while True:
            # The hand-in is in the journal now, so keep asking until the steward gives its outcome.
            with suppress(NoAnswer, Refused):
                return await send(delayed=True)
            await asyncio.sleep(1)

    async def _answer(self, press: Press, told: Attempt | NotTaken) -> None:
        """Tell the seat. A refusal that nobody heard is journalled, and so reaches the panel."""
        said = await self._ask_seat(press, "PUT", answer=worded(told, press.words))
        if not (isinstance(told, NotTaken) and press.task) or press.is_trial or said.get("heard"):
            return
        if not self._throttle.wait(press.seat, now := time.time()):
            self._throttle.failed(press.seat, now)
            why = {"why": told.declined, "what": told.what}
            self._outbox.add(
                **HandInDeclined(**press.about, hand_in=press.id, **why).entry(press.at)
            )

    async def _ask_seat(self, press: Press, method: str, **body: object) -> dict[str, Any]:
        """The seat's answer about that press, or an empty one if it gives none."""
        with suppress(*_BAD_ANSWER):
            return {**await self._call(press.address, press.place, method, id=press.wish, **body)}
        return {}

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


def id_of_press(home: str, press: str) -> str:
    """A hand-in's id. A contestant chooses the id of the press, so it is hashed with their home."""
    return f"hand-in-{hashlib.sha256(ascii((home, press)).encode()).hexdigest()[:20]}"


def worded(told: Attempt | NotTaken, words: Mapping[str, str]) -> dict[str, object]:
    """The steward's answer as a seat or a panel gets it, with a refusal in the reader's words."""
    if isinstance(told, Attempt):
        return asdict(told)
    return {"refusal": words[told.declined].format(what=told.what), "at": told.at}


async def listing(view: View, seat: str, words: Mapping[str, str]) -> dict[str, Any]:
    """A seat's tasks and hand-ins, as its panel and `submit` get them."""
    tasks = await ask(view, ListAttempts(seat=seat), 10)
    return {
        "tasks": [
            asdict(task) | {"declined": [worded(each, words) for each in task.declined]}
            for task in tasks
        ]
    }


def _declined(why: str, what: str = "") -> NotTaken:
    return NotTaken(f"hand-in {why}", what)
