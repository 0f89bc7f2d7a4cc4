"""The part of OpenAI's API that seats' programs and scorers get: chat completions, and models."""

import time
import uuid
from functools import lru_cache
from hashlib import sha256
from typing import Any

from tornado import web

from olympiad.marshal.assistant.model.access import limits_of
from olympiad.marshal.assistant.model.exchange import Ending
from olympiad.marshal.assistant.model.question import body_of, from_request
from olympiad.marshal.assistant.model.settings import PROXY, SCORERS
from olympiad.marshal.assistant.proxy import Proxy, Reply
from olympiad.marshal.assistant.streaming import Streaming
from olympiad.marshal.errors import Declined, Refused
from olympiad.marshal.hall.model.keys import Keys

_STATUSES = {
    "assistant away": 503,
    "assistant closed": 403,
    "assistant full": 503,
    "assistant off": 403,
    "assistant one at a time": 429,
    "assistant used up": 429,
}
_REASONS = {404: "the hall's assistant has only /v1/chat/completions and /v1/models"}
_REASONS[401] = "that is not this seat's key; leave OPENAI_API_KEY as it was"


def routes(proxy: Proxy) -> list[Any]:
    handlers = {"/v1/chat/completions": Completions, "/v1/models": Models, ".*": Unknown}
    return [(path, handler, {"proxy": proxy}) for path, handler in handlers.items()]


@lru_cache(maxsize=1)
def _homes_by_key(keys: Keys, homes: tuple[str, ...]) -> dict[bytes, str]:
    """Each key is hashed, so that the time of a lookup says nothing about the keys."""
    return {sha256(keys.assistant_key(home).encode()).digest(): home for home in (*homes, SCORERS)}


class _Handler(Streaming):
    def initialize(self, proxy: Proxy) -> None:
        self.proxy = proxy

    def prepare(self) -> None:
        places = {place.home: place for place in self.proxy.state.spec.places.values()}
        given = self.request.headers.get("Authorization", "").removeprefix("Bearer ")
        homes = _homes_by_key(self.proxy.keys, tuple(places))
        if not (home := homes.get(sha256(given.encode()).digest())):
            raise web.HTTPError(401)
        self.place = places.get(home)
        """It is None for a scorer."""
        self.model = self.proxy.spec.model or PROXY

    def write_error(self, status_code: int, **more: Any) -> None:
        error, why = more.get("exc_info", (None, None))[1], _REASONS.get(status_code, self._reason)
        if isinstance(error, Refused):
            word = error.word if isinstance(error, Declined) else ""
            self.set_status(_STATUSES.get(word, 400))
            if word == "assistant used up":  # Or the client would try twice more, in vain.
                self.set_header("X-Should-Retry", "false")
            why = str(error)
        self.finish(_error(why))

    def log_exception(self, kind: Any, error: Any, trace: Any) -> None:
        if not isinstance(error, Refused | web.HTTPError):
            super().log_exception(kind, error, trace)


class Unknown(_Handler):
    def prepare(self) -> None:
        raise web.HTTPError(404)


class Models(_Handler):
    def get(self) -> None:
        model = {"id": self.model, "object": "model", "created": 0, "owned_by": "olympiad"}
        self.write({"object": "list", "data": [model]})


class Completions(_Handler):
    async def post(self) -> None:
        body, place = body_of(self.request.body), self.place
        question = from_request(body, is_trusted=place is None)
        self._about = {"id": f"chatcmpl-{uuid.uuid4().hex}", "created": int(time.time())}
        self._about["model"] = self.model
        heard = self._send_text if body.get("stream") else lambda _: None
        try:
            reply = await self.unless_left(
                self.proxy.answer(place, question, heard)
                if place
                else self.proxy.answer_the_staff(SCORERS, question, heard)
            )
            if reply.ending is Ending.TIME_UP:
                raise Declined("assistant closed", "your clock has stopped")
        except Declined as refusal:
            if not self.is_streaming:
                raise
            return self.send_event(_error(str(refusal)))
        return self._end_the_stream(reply, body) if body.get("stream") else await self._send(reply)

    async def _send(self, reply: Reply) -> None:
        if self.place and (limits := limits_of(self.place, self.proxy.state, now := time.time())):
            left = (await self.proxy.account(self.place)).left(limits, now)
            self.set_header("X-RateLimit-Remaining-Requests", left)
        message = {"role": "assistant", "content": "".join(reply.pieces)}
        choice = {"index": 0, "message": message, "finish_reason": _reason(reply)}
        whole = {"object": "chat.completion", "choices": [choice], "usage": reply.usage or None}
        self.write(self._about | whole)

    def _send_text(self, text: str) -> None:
        first = {} if self.is_streaming else {"role": "assistant"}
        self._send_chunk([{"index": 0, "delta": first | {"content": text}, "finish_reason": None}])

    def _end_the_stream(self, reply: Reply, body: dict[str, Any]) -> None:
        self._send_chunk([{"index": 0, "delta": {}, "finish_reason": _reason(reply)}])
        if isinstance(how := body.get("stream_options"), dict) and how.get("include_usage"):
            self._send_chunk([], usage=reply.usage or None)
        self.write("data: [DONE]\n\n")

    def _send_chunk(self, choices: list[object], **more: object) -> None:
        self.send_event(
            self._about | {"object": "chat.completion.chunk", "choices": choices} | more
        )


def _reason(reply: Reply) -> str:
    return "length" if reply.ending is Ending.TOO_LONG else "stop"


def _error(why: str) -> dict[str, object]:
    return {"error": {"message": why, "type": "invalid_request_error", "code": None}}
