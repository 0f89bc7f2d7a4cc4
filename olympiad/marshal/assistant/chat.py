"""What the chat beside JupyterLab asks. Traefik sends it straight here, with the seat's cookie."""

import time
from typing import Any

from tornado import web

from olympiad.marshal.assistant.model.access import is_answering, limits_of
from olympiad.marshal.assistant.model.exchange import Ending, Message
from olympiad.marshal.assistant.model.question import Question
from olympiad.marshal.assistant.proxy import Proxy
from olympiad.marshal.assistant.streaming import Streaming
from olympiad.marshal.errors import Declined
from olympiad.marshal.web.handler import Gate
from olympiad.marshal.web.seat.door import is_staff
from olympiad.marshal.web.seat.panel import AtTheSeat


class Chat(Streaming, AtTheSeat):
    def initialize(self, gate: Gate, proxy: Proxy) -> None:  # type: ignore[override]
        super().initialize(gate)
        self._proxy = proxy

    async def get(self) -> None:
        """Tell the seat its limits, what it has left, and the end of its chat."""
        if not (limits := limits_of(self.place, self.state, self.now)):
            raise Declined("assistant off", "this seat has no assistant in this round")
        account = await self._proxy.account(self.place)
        chat = [
            {"text": it.messages[0].content, "reply": it.reply, "ending": it.ending}
            | {"continues": it.continues}
            for it in account.chat * is_answering(self.place, self.state, self.now)
        ]
        left, wait = account.left(limits, now := time.time()), account.wait(limits, now)
        self.write({"limits": vars(limits), "left": left, "wait": wait, "chat": chat})

    async def post(self) -> None:
        """Send the reply in events that have its `text`. The last has an `ending` or an `error`."""
        if not (text := self.given("text")).strip():
            raise web.HTTPError(400)
        continues = bool(self.given("continues"))
        question = Question((Message("user", text),), is_chat=True, continues=continues)
        by_the_staff = is_staff(self.asked, self.place, self.gate.keys)
        try:
            if by_the_staff:
                limits = self._proxy.spec.limits.get(self.place.role)
                who, most = f"staff/{self.place.home}", limits.reply if limits else None
                answering = self._proxy.answer_the_staff(who, question, self._send_text, most)
            else:
                answering = self._proxy.answer(self.place, question, self._send_text)
            ending = (await self.unless_left(answering)).ending
            last: dict[str, Any] = {"ending": ending}
            if ending is Ending.TIME_UP:
                last["error"] = self.words["assistant closed"]
        except Declined as refusal:
            last = {"error": str(refusal) if by_the_staff else self.worded(refusal)}
        self.send_event(last)

    def _send_text(self, text: str) -> None:
        self.send_event({"text": text})
