"""An exchange: one request to the assistant, with its reply. It is stored as a line of JSON."""

import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from enum import StrEnum

FILE = "assistant.jsonl"
"""The name of a contestant's exchanges in a collection."""
NO_ROUND = "_open"
"""The name that stands for the round, at a seat that no round applies to."""


def no_round_after(resets: int) -> str:
    """That name at a contestant's seat. After a reset, someone else may sit there."""
    return f"{NO_ROUND}-{resets}" if resets else NO_ROUND


class Ending(StrEnum):
    WHOLE = "whole"
    TOO_LONG = "too long"
    """The reply reached the limit on its length."""
    STOPPED = "stopped"
    """The contestant stopped the reply, or closed the page."""
    TIME_UP = "time up"
    """The seat's clock stopped."""
    FAILED = "failed"
    """The server broke off. Only such an exchange costs no message."""


@dataclass(frozen=True)
class Message:
    role: str
    content: str


@dataclass(frozen=True)
class Exchange:
    id: str
    home: str
    round: str
    at: float
    messages: tuple[Message, ...]
    """What the contestant sent. In the chat, that is one message."""
    reply: str
    ending: Ending
    is_chat: bool
    """Whether it came from the chat, and not from a program."""
    continues: bool = False
    """Whether the model was also given the chat's earlier exchanges."""

    def line(self) -> bytes:
        return f"{json.dumps(asdict(self))}\n".encode()


def read(lines: Iterable[bytes]) -> list[Exchange]:
    """The exchanges in these lines, each once and in order of time.

    A write that failed may have left half a line, and is then made again. Such a half is skipped.
    """
    found = {}
    for line in lines:
        with suppress(KeyError, TypeError, ValueError):
            raw = json.loads(line)
            messages = tuple(Message(**each) for each in raw["messages"])
            found[raw["id"]] = Exchange(
                **raw | {"messages": messages, "ending": Ending(raw["ending"])}
            )
    return sorted(found.values(), key=lambda each: each.at)
