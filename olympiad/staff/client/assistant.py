"""Asking the assistant as a seat's chat does. With the staff's pass, that uses no message."""

import json

from olympiad.errors import OlympiadError
from olympiad.marshal.assistant.model.settings import CHAT_PATH
from olympiad.marshal.hall.model.protocol import PREFIX
from olympiad.prose import printable
from olympiad.staff.client.visit import Visit

_PATIENCE_SECONDS = 150


def ask_the_assistant(visit: Visit, text: str) -> str:
    """The whole reply to a message, at a seat that has been logged in to."""
    path = f"{PREFIX}/{CHAT_PATH}"
    answer = visit.request("POST", path, json={"text": text}, timeout=_PATIENCE_SECONDS)
    if not answer.is_success:
        raise OlympiadError(f"the assistant's proxy is down: HTTP {answer.status_code}")
    events = [json.loads(each.removeprefix("data: ")) for each in answer.text.split("\n\n")[:-1]]
    if not events or "ending" not in events[-1]:
        raise OlympiadError(printable(events[-1].get("error", "") if events else "") or "no reply")
    if not (reply := "".join(each.get("text", "") for each in events)):
        raise OlympiadError("the model's reply was empty")
    return reply
