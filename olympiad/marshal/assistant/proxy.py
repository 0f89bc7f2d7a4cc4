"""Answering a question within the rules: whose turn it is, what it costs, and what is kept."""

import asyncio
import logging
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Callable, Collection, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from math import ceil
from typing import Any
from urllib.parse import urlsplit

from olympiad.marshal.assistant.accounts import MOST_UNSENT, Accounts
from olympiad.marshal.assistant.completion import Completion, ServerFailed, complete
from olympiad.marshal.assistant.model.access import is_answering, limits_of, round_of
from olympiad.marshal.assistant.model.account import Account
from olympiad.marshal.assistant.model.exchange import Ending, Exchange, Message
from olympiad.marshal.assistant.model.question import Question
from olympiad.marshal.assistant.model.settings import SCORERS, AssistantSpec, Limits
from olympiad.marshal.assistant.servers import Servers
from olympiad.marshal.errors import Declined
from olympiad.marshal.hall.gate_view import View
from olympiad.marshal.hall.model.hall_spec import Place
from olympiad.marshal.hall.model.keys import Keys
from olympiad.marshal.hall.model.state import State

_WAITING_OF_A_SEAT, _SCORERS_AT_ONCE = 16, 4
_SCORERS_REPLY = 4096
_ENDED_BY_THE_MODEL = (Ending.WHOLE, Ending.TOO_LONG)
_TOO_LONG_FOR_THE_MODEL = (400, 413, 422)
"""The statuses with which a server refuses a request, mostly because of its length."""


@dataclass
class Reply(Completion):
    ending: Ending = Ending.STOPPED
    """It stays so if the asker goes away, which cancels the work."""
    asked_at: float = field(default_factory=time.monotonic)


class Proxy:
    def __init__(
        self, view: View, keys: Keys, own_servers: Callable[[], Collection[str]], key: str = ""
    ) -> None:
        """`own_servers` gives the hall's servers that are ready. `key` opens the organiser's."""
        self.view, self.keys, self._key = view, keys, key.strip()
        self.accounts = Accounts(view)
        self.servers = Servers(
            lambda: [self.spec.url] if self.spec.url else own_servers(), lambda: self.spec.at_once
        )
        self.counts = Counter[str]()
        """The replies `begun`, the milliseconds `waited` for them, and each kind of failure."""
        self._is_stopping = False
        self._turns = defaultdict[str, asyncio.Semaphore](asyncio.Semaphore)
        self._turns[SCORERS] = asyncio.Semaphore(_SCORERS_AT_ONCE)
        self._waiting = Counter[str]()

    @property
    def state(self) -> State:
        if not (state := self.view.state):
            raise Declined("assistant away", "the hall's state is not known yet")
        return state

    @property
    def spec(self) -> AssistantSpec:
        if not (spec := self.state.spec.assistant):
            raise Declined("assistant off", "the event has no assistant")
        return spec

    async def account(self, place: Place) -> Account:
        return await self.accounts.of(round_of(place, self.state, time.time()), place.home)

    async def answer(self, place: Place, question: Question, heard: Callable[[str], None]) -> Reply:
        """Answer a seat, and keep the exchange. Raises `Declined`, which costs no message.

        A seat gets one reply at a time, so however much it sends, it has one place in the queue.
        """
        self._admit(place, question, await self.account(place))
        async with self._turn(place.home):
            round, account = round_of(place, self.state, time.time()), await self.account(place)
            limits, reply, at = self._admit(place, question, account), Reply(), time.time()
            earlier = account.conversation() if question.continues else []

            def may_go_on() -> bool:
                return is_answering(place, self.state, time.time())

            try:
                await self._ask(
                    place.home, earlier, question, limits.reply, reply, heard, may_go_on
                )
            finally:
                # An empty reply counts too, or a seat could get one bit at a time for nothing.
                if (text := "".join(reply.pieces)) or reply.ending in _ENDED_BY_THE_MODEL:
                    said = question.messages, text, reply.ending, question.is_chat, bool(earlier)
                    made = Exchange(uuid.uuid4().hex, place.home, round, at, *said)
                    self.accounts.add(account, made)
        return reply

    async def answer_the_staff(
        self, who: str, question: Question, heard: Callable[[str], None], tokens: int | None = None
    ) -> Reply:
        """Answer a scorer, a check or a rehearsal: at any time, at no cost, and with no record."""
        async with self._turn(who):
            reply = Reply()
            await self._ask(who, [], question, tokens or _SCORERS_REPLY, reply, heard, lambda: True)
        return reply

    async def stop(self) -> None:
        """End the replies that are being written, at no cost, and send what is not yet kept."""
        self._is_stopping = True
        with suppress(TimeoutError):
            async with asyncio.timeout(2):
                while self._waiting.total():
                    await asyncio.sleep(0.02)
        await self.accounts.send()

    def _admit(self, place: Place, question: Question, account: Account) -> Limits:
        state, now = self.state, time.time()
        if not (limits := limits_of(place, state, now)) or not (question.is_chat or limits.api):
            raise Declined("assistant off", "this seat has no assistant in this round")
        if not is_answering(place, state, now):
            raise Declined("assistant closed", "the assistant answers only while your clock runs")
        if (length := question.length) > limits.prompt:
            why = f"the messages have {length:,} characters, and the limit is {limits.prompt:,}"
            raise Declined("over the limit", why, length=length, most=limits.prompt)
        if not account.left(limits, now):
            why = f"no message is left; the next comes in {(wait := account.wait(limits, now))} s"
            raise Declined("assistant used up", why, minutes=ceil(wait / 60))
        if len(self.accounts.unsent) >= MOST_UNSENT:
            raise Declined("assistant away", "the share is away, so no exchange can be kept")
        return limits

    @asynccontextmanager
    async def _turn(self, who: str) -> AsyncIterator[None]:
        if who != SCORERS and self._waiting[who] >= _WAITING_OF_A_SEAT:
            raise Declined("assistant one at a time", "too many of this seat's requests wait")
        self._waiting[who] += 1
        try:
            async with self._turns[who]:
                yield
        finally:
            self._waiting[who] -= 1

    async def _ask(
        self,
        who: str,
        earlier: Sequence[Message],
        question: Question,
        most: int,
        reply: Reply,
        heard: Callable[[str], None],
        may_go_on: Callable[[], bool],
    ) -> None:
        tokens = min(most, question.tokens or most)

        def hear(piece: str) -> bool:
            if self._is_stopping:
                reply.ending = Ending.FAILED
            elif not may_go_on():
                reply.ending = Ending.TIME_UP
            elif len(reply.pieces) >= tokens:  # A piece is a token or more, whatever the server.
                reply.ending = Ending.TOO_LONG
            else:
                if not reply.pieces:
                    self.counts["waited"] += round((time.monotonic() - reply.asked_at) * 1000)
                    self.counts["begun"] += 1
                reply.pieces.append(piece)
                heard(piece)
            return reply.ending is Ending.STOPPED

        try:
            await self._try_the_servers(who, earlier, question, tokens, reply, hear)
            if reply.ending is Ending.FAILED:
                raise Declined("assistant away", "the proxy is restarting")
        except Declined as refusal:
            reply.ending = Ending.FAILED
            self.counts[refusal.word] += 1
            raise
        if reply.ending is Ending.STOPPED:
            reply.ending = Ending.TOO_LONG if reply.finish_reason == "length" else Ending.WHOLE

    async def _try_the_servers(
        self,
        who: str,
        earlier: Sequence[Message],
        question: Question,
        tokens: int,
        reply: Reply,
        hear: Callable[[str], bool],
    ) -> None:
        """Get a reply. Until its first piece, a failure may be mended by asking again."""
        if not (self._key.isascii() and self._key.isprintable()):
            raise Declined("assistant away", "assistantSecret must be one line of ASCII characters")
        tries_left = len(self.servers.urls())
        while True:
            async with self.servers.place() as url:
                try:
                    body = self._body(who, [*earlier, *question.messages], question, tokens)
                    return await complete(url, self._key, body, reply, hear)
                except ServerFailed as failure:
                    why, status, said = str(failure), failure.status, failure.said
            if status in _TOO_LONG_FOR_THE_MODEL and earlier:
                earlier = earlier[len(earlier) // 4 * 2 or 2 :]
                continue
            # The organiser's endpoint may quote its key, or a part of it, in its reason.
            logging.warning("%s: %s%s", url, why, f": {said!r}" if said and not self._key else "")
            if status in _TOO_LONG_FOR_THE_MODEL:
                raise Declined("assistant refused", f"the model's server answered HTTP {status}")
            self.servers.shun(url)
            tries_left -= 1
            if reply.pieces or status == 504 or tries_left < 1 or not self.servers.sound():
                told = f"answered HTTP {status}" if status else "broke off, or cannot be reached"
                word = "assistant full" if status == 429 else "assistant away"
                raise Declined(word, f"the model's server {told}")

    def _body(
        self, who: str, messages: Sequence[Message], question: Question, tokens: int
    ) -> dict[str, Any]:
        """The request that the server gets.

        If the server may have a cache, each seat's prompts begin with a secret of their own. How
        soon a reply starts then says nothing of what another seat has asked.
        """
        spec, own = self.spec, [each.content for each in messages if each.role == "system"]
        salt = self.keys.prompt_salt(who) * (spec.may_cache and who != SCORERS)
        first = [salt and f"Session {salt}.", spec.instructions * (who != SCORERS), *own]
        system = [Message("system", text)] if (text := "\n\n".join(filter(None, first))) else []
        # OpenAI's newer models refuse the old name, and several other servers ignore the new one.
        is_openai = (urlsplit(spec.url).hostname or "").endswith(".openai.com")
        return {
            **question.options,
            **({"model": spec.model} if spec.model else {}),
            "messages": [
                vars(it) for it in (*system, *(m for m in messages if m.role != "system"))
            ],
            "max_completion_tokens" if is_openai else "max_tokens": tokens,
            "stream": True,
            "stream_options": {"include_usage": True},
        }
