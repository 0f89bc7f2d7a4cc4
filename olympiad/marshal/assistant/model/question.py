"""A question for the model, and reading one from a request in OpenAI's format.

Only the fields that are listed here reach the model's server. A server has many others, and with
some of them a seat could take more than its share.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from olympiad.marshal.assistant.model.exchange import Message
from olympiad.marshal.errors import Refused

_ROLES = {"assistant": "assistant", "developer": "system", "system": "system", "user": "user"}
_RANGES = {
    "frequency_penalty": (-2, 2),
    "presence_penalty": (-2, 2),
    "seed": (-(2**63), 2**63 - 1),
    "temperature": (0, 2),
    "top_p": (0, 1),
}
_LENGTHS = ("max_completion_tokens", "max_tokens")
_HARMLESS = {"messages", "metadata", "model", "store", "stream", "stream_options", "user"}
_AS_IF_UNSET = {"logprobs": False, "n": 1, "tools": []}
_MOST_MESSAGES, _MOST_STOPS, _LONGEST_STOP = 100, 4, 100


@dataclass(frozen=True)
class Question:
    messages: tuple[Message, ...]
    options: Mapping[str, Any] = field(default_factory=dict)
    """How to sample, such as the temperature."""
    tokens: int | None = None
    """The longest reply that is wanted."""
    is_chat: bool = False
    continues: bool = False

    @property
    def length(self) -> int:
        return sum(len(each.content) for each in self.messages)


def from_request(body: Mapping[str, Any], *, is_trusted: bool) -> Question:
    """Read a request for a chat completion, or raise `Refused` with the reason.

    Only the jury's code `is_trusted` with `response_format`. A schema is a second prompt, and one
    can keep a server busy for minutes.
    """
    given = {k: v for k, v in body.items() if v is not None and v != _AS_IF_UNSET.get(k)}
    own = {name: given[name] for name in ("response_format",) if is_trusted and name in given}
    if strange := given.keys() - {*_HARMLESS, *_LENGTHS, *_RANGES, "stop", *own}:
        raise Refused(f"the hall's assistant does not take `{min(strange)[:40]}`")
    own |= {name: _number(given, name, *span) for name, span in _RANGES.items() if name in given}
    own |= {"stop": _stops(given["stop"])} if "stop" in given else {}
    lengths = [int(_number(given, name, 1, 2**31)) for name in _LENGTHS if name in given]
    messages = given.get("messages")
    if not isinstance(messages, list) or not 0 < len(messages) <= _MOST_MESSAGES:
        raise Refused(f"`messages` must be a list of 1 to {_MOST_MESSAGES} messages")
    return Question(tuple(map(_message, messages)), own, min(lengths, default=None))


def body_of(text: bytes) -> dict[str, Any]:
    try:
        return dict(json.loads(text).items())
    except (AttributeError, RecursionError, ValueError):
        raise Refused("the request must be a JSON object") from None


def _message(given: Any) -> Message:
    try:
        content = given["content"]
        parts = [content] if isinstance(content, str) else [part["text"] for part in content]
        return Message(_ROLES[given["role"]], "".join(parts))
    except (KeyError, TypeError):
        raise Refused("a message needs the role system, user or assistant, and only text") from None


def _number(given: Mapping[str, Any], name: str, least: int, most: int) -> float:
    value: float = given[name]
    if type(value) not in (int, float) or not least <= value <= most:
        raise Refused(f"`{name}` must be a number from {least} to {most}")
    return value


def _stops(given: Any) -> list[str]:
    stops = given if isinstance(given, list) else [given]
    are_short = all(isinstance(each, str) and len(each) <= _LONGEST_STOP for each in stops)
    if len(stops) > _MOST_STOPS or not are_short:
        raise Refused(f"`stop` takes up to {_MOST_STOPS} texts of {_LONGEST_STOP} characters")
    return stops
