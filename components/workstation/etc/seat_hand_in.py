"""A seat's side of handing in, in its server. This file runs in the seat's image.

The panel and `submit` leave a wish here. The gate fetches it, waits until every open tab has saved,
and brings back the answer. Nothing here is trusted: the gate keeps the time, the steward the files.
"""

import json
import time
import uuid
from collections.abc import Callable
from typing import Any

from jupyter_server.base.handlers import APIHandler
from tornado import locks, web
from tornado.ioloop import IOLoop

_POLL_SECONDS, _SAVE_SECONDS, _FETCH_SECONDS, _ANSWER_SECONDS = 20, 15, 15, 270
_NO_ANSWER = "No receipt came. Look for it in the panel; if it is not there, raise your hand."

_wishes: dict[str, "Wish"] = {}
_tabs: dict[str, float] = {}
"""By the id of each open tab, by when it will have asked again."""
_news = locks.Condition()


class Wish:
    def __init__(self, task: str, language: str) -> None:
        self.told = {"id": uuid.uuid4().hex, "task": task, "language": language}
        self.is_fetched = False
        self.to_save = {tab for tab, until in _tabs.items() if task and time.time() < until}
        """The tabs that have yet to say that they have saved."""
        self.unsaved: list[str] = []
        self.answer: Any = None


async def _until(condition: Callable[[], Any], seconds: float) -> Any:
    end = IOLoop.current().time() + seconds
    while not (found := condition()) and await _news.wait(end):
        pass
    return found


class SubmitHandler(APIHandler):  # type: ignore[misc]
    @web.authenticated
    async def post(self) -> None:
        given = json.loads(self.request.body)
        wish = Wish(str(given.get("task", ""))[:200], str(given.get("language", ""))[:10])
        _wishes[id := wish.told["id"]] = wish
        _news.notify_all()
        if await _until(lambda: wish.is_fetched, _FETCH_SECONDS):
            await _until(lambda: wish.answer, _ANSWER_SECONDS)
        del _wishes[id]
        self.finish(wish.answer or {"refusal": _NO_ANSWER})


class SavesHandler(APIHandler):  # type: ignore[misc]
    """A tab says what it saved for the last wish, and waits here for the next."""

    tab = ""

    @web.authenticated
    async def post(self) -> None:
        def wanted() -> str | None:
            return next((id for id, each in _wishes.items() if self.tab in each.to_save), None)

        done = json.loads(self.request.body)
        self.tab = done["tab"]
        _tabs[self.tab] = time.time() + _POLL_SECONDS + 5
        if wish := _wishes.get(done.get("saved")):
            wish.to_save.discard(self.tab)
            wish.unsaved += [p for p in done["unsaved"] if p.startswith(f"{wish.told['task']}/")]
            _news.notify_all()
        self.finish({"wanted": await _until(wanted, _POLL_SECONDS)})

    def on_connection_close(self) -> None:
        _tabs.pop(self.tab, None)
        for wish in _wishes.values():
            wish.to_save.discard(self.tab)
        _news.notify_all()


class RelayHandler(APIHandler):  # type: ignore[misc]
    """For gate/hand_ins.py. A wish is offered until a gate asks about it: one may have died."""

    @web.authenticated
    async def get(self) -> None:
        def unfetched() -> Any:
            return next((each.told for each in _wishes.values() if not each.is_fetched), {})

        self.finish(await _until(unfetched, _POLL_SECONDS))

    @web.authenticated
    async def post(self) -> None:
        (wish := self._wish()).is_fetched = True
        _news.notify_all()
        all_have = await _until(lambda: not wish.to_save, _SAVE_SECONDS)
        self.finish({"unsaved": wish.unsaved[:10] if all_have else [f"{wish.told['task']}/"]})

    @web.authenticated
    def put(self) -> None:
        self._wish().answer = json.loads(self.request.body)["answer"]
        _news.notify_all()
        self.finish({})

    def _wish(self) -> Wish:
        if not (wish := _wishes.get(json.loads(self.request.body)["id"])):
            raise web.HTTPError(410)
        return wish


HANDLERS = [
    ("/olympiad/submit", SubmitHandler),
    ("/olympiad/saves", SavesHandler),
    ("/olympiad/relay", RelayHandler),
]
