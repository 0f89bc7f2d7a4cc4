"""What the marshal is told of the assistant. It is stored as a part of the hall's spec."""

from collections.abc import Mapping
from dataclasses import dataclass, field

PROXY, MODEL_SERVER = "assistant", "model-server"
"""The names of the two kinds of pod. `PROXY` is also the name that a task gives in `scorer.allow`.
"""
API_PORT, CHAT_PORT, SERVER_PORT = 8000, 8080, 8000
CHAT_PATH = "assistant"
"""The address of the chat's requests, below `PREFIX` on a seat's hostname."""
SCORERS = "grading/scorers"
"""The name that scorers have in place of a home. No home's name has a slash."""


@dataclass(frozen=True)
class Limits:
    """One role's share of the assistant."""

    messages: int
    seconds: float
    """A seat may send so many `messages` in any period of this length."""
    prompt: int
    """The most characters in one message."""
    reply: int
    """The most tokens in one reply."""
    api: bool = False
    """Whether the seat's own programs may ask too."""


@dataclass(frozen=True)
class AssistantSpec:
    model: str
    limits: Mapping[str, Limits]
    """The limits of each role."""
    at_once: int
    """How many replies one server writes at a time."""
    url: str = ""
    """The organiser's own endpoint. If it is empty, the hall has servers of its own."""
    may_cache: bool = True
    """Whether a server may keep the beginnings of prompts. Only the hall's vLLM is known not to."""
    instructions: str = ""
    without: tuple[str, ...] = ()
    """The rounds that have no assistant."""
    on_extra: Mapping[str, int] = field(default_factory=dict)
    """By pool, how many extra places the servers take."""
