"""A seat's side of handing in. This file runs in the seat's image, as part of its server.

The panel and `submit` leave a wish here, which is a request to hand in or try one task. The gate
fetches it, waits until every open tab has saved, has the files put aside, and brings back the
answer. The marshal trusts nothing that happens here: the gate keeps the time, and the steward takes
the files.
"""

import json
import shutil
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import Any

from jupyter_server.base.handlers import APIHandler
from seat_environment import HOME
from seat_staging import stage
from tornado import locks, web
from tornado.ioloop import IOLoop

_POLL_SECONDS, _SAVE_SECONDS, _FETCH_SECONDS, _ANSWER_SECONDS = 20, 15, 15, 270
_WORDS = {"en": json.loads(Path(__file__).with_name("words.json").read_bytes())}
"""The texts of `submit`, by language. A page sends those of its own."""
_KEEP_SECONDS = 600
_STAGING = HOME / ".cache/hand-ins"

_wishes: dict[str, "Wish"] = {}
_tabs: dict[str, float] = {}
"""The open tabs by their ids, each with the time by which it will have asked again."""
_news = locks.Condition()
_language = "en"
"""The language of the page that was last heard from, which `submit` speaks too."""


class Wish:
    def __init__(self, id: str, given: dict[str, Any]) -> None:
        """Make a wish from the request's fields.

        With no `task` it asks for the list of hand-ins, and with `log` for that task's logs.
        """
        self.told = {
            it: str(given.get(it) or "")[:200] for it in ("task", "language", "trial", "log")
        }
        self.told["language"] = self.told["language"] or _language
        self.told["id"], task = id, self.told["task"]
        self.tab = given.get("tab")
        """The tab whose button was pressed. `submit` has none."""
        self.is_fetched = self.is_given_up = False
        self.to_save = {tab for tab, until in _tabs.items() if task and time.time() < until}
        """The tabs that have yet to say that they have saved."""
        self.unsaved: list[str] = []
        self.in_conflict: list[str] = []
        """Copies that hold what the contestant is looking at, since the file itself is newer."""
        self.copies: list[str] = []
        """The same in other tabs. Such a tab is stale, and does not hold the hand-in up."""
        self.copy: Path | None = None
        self.answer: Any = None
        self.notice: Any = None
        """The gate's word that the answer is delayed."""
        self.askers = 0

    def note_saved(self, done: dict[str, Any]) -> None:
        tab, folder = done["tab"], f"{self.told['task']}/"
        if tab in self.to_save:
            self.to_save.remove(tab)
            self.unsaved += [path for path in done["unsaved"] if path.startswith(folder)]
            is_in_use = tab == self.tab if self.tab else done["isInUse"]
            copies = (copy for path, copy in done["copies"].items() if path.startswith(folder))
            (self.in_conflict if is_in_use else self.copies).extend(copies)


def _words() -> dict[str, str]:
    return dict(_WORDS.get(_language, _WORDS["en"]))


def answer_all() -> None:
    """The server is about to end. Whoever still waits is told to look for the receipt."""
    for wish in _wishes.values():
        wish.is_given_up = True
    _news.notify_all()


async def _until(condition: Callable[[], Any], seconds: float) -> Any:
    end = IOLoop.current().time() + seconds
    while not (found := condition()) and await _news.wait(end):
        pass
    return found


class SubmitHandler(APIHandler):  # type: ignore[misc]
    """This handler answers with a receipt or a `refusal`, or says that it is still `waiting`.

    With `hurry`, it says `waiting` as soon as the gate reports a delay. A second request with the
    same `id` waits for the same wish, and hands in nothing new.
    """

    @web.authenticated
    def get(self) -> None:
        """What `submit` says, in the seat's language."""
        self.finish(_words())

    @web.authenticated
    async def post(self) -> None:
        given = json.loads(self.request.body)
        id = str(given.get("id") or uuid.uuid4().hex)[:200]
        wish = _wishes.setdefault(id, Wish(id, given))
        _news.notify_all()

        def is_time_to_answer() -> bool:
            return bool(wish.answer or wish.is_given_up or (given.get("hurry") and wish.notice))

        wish.askers += 1
        if await _until(lambda: wish.is_fetched or wish.is_given_up, _FETCH_SECONDS):
            await _until(is_time_to_answer, _ANSWER_SECONDS)
        else:
            _wishes.pop(id, None)  # No gate may take it later, with later files.
        wish.askers -= 1
        in_doubt = {"waiting": _words()["submit no receipt"], "inDoubt": True}
        self.finish((wish.answer or wish.notice or in_doubt) | {"copies": wish.copies[:10]})


class SavesHandler(APIHandler):  # type: ignore[misc]
    """A tab says what it saved for the last wish, and waits here for the next."""

    tab = ""

    @web.authenticated
    async def post(self) -> None:
        def wanted() -> str | None:
            return next((id for id, each in _wishes.items() if self.tab in each.to_save), None)

        global _language
        done = json.loads(self.request.body)
        self.tab, _language = done["tab"], done.get("language", _language)
        if words := done.get("words"):
            _WORDS[_language] = {name: words.get(name, it) for name, it in _WORDS["en"].items()}
        _tabs[self.tab] = time.time() + _POLL_SECONDS + 5
        if wish := _wishes.get(done.get("saved")):
            wish.note_saved(done)
            _news.notify_all()
        self.finish({"wanted": await _until(wanted, _POLL_SECONDS)})

    def on_connection_close(self) -> None:
        _tabs.pop(self.tab, None)
        for wish in _wishes.values():
            wish.to_save.discard(self.tab)
        _news.notify_all()


class RelayHandler(APIHandler):  # type: ignore[misc]
    """The handler that the gate's relay talks to (marshal/grading/hand_ins/relay.py).

    A wish is offered again until a gate asks about it, because the gate that fetched it may have
    died.
    """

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
        wish.to_save.clear()
        troubles = {"unsaved": wish.unsaved[:10], "conflict": wish.in_conflict[:10]}
        self.finish(troubles | {"silent": [] if all_have else [wish.told["task"]]})

    @web.authenticated
    async def patch(self) -> None:
        wish, given = self._wish(), json.loads(self.request.body)
        wish.copy = _STAGING / given["name"]
        what = HOME / wish.told["task"], wish.copy, given["submit"], given["size"]
        self.finish({"staged": await IOLoop.current().run_in_executor(None, stage, *what)})

    @web.authenticated
    def put(self) -> None:
        wish, answer = self._wish(), json.loads(self.request.body)["answer"]
        if "waiting" in answer:
            wish.notice = answer
        else:
            wish.answer, wish.is_fetched, loop = answer, True, IOLoop.current()
            wish.to_save.clear()
            kept = _KEEP_SECONDS if wish.told["task"] else 1  # A list may have long logs.
            loop.call_later(kept, _wishes.pop, wish.told["id"], None)
            if wish.copy:
                loop.run_in_executor(None, shutil.rmtree, wish.copy, True)
        _news.notify_all()
        self.finish({"heard": wish.askers > 0})

    def _wish(self) -> Wish:
        if not (wish := _wishes.get(json.loads(self.request.body)["id"])):
            raise web.HTTPError(410)
        return wish


HANDLERS = [
    ("/olympiad/submit", SubmitHandler),
    ("/olympiad/saves", SavesHandler),
    ("/olympiad/relay", RelayHandler),
]
