"""The base classes of everything that can be asked of the marshal.

A request is a frozen dataclass, and names the type of its reply in its base:

    class ReadOwedTime(Request[dict[str, int]]):
        round: str

The base also says which process answers it. `handled_by` pairs it with a function, and mypy checks
that the function takes this request and returns that reply.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, BinaryIO, ClassVar, Generic, NamedTuple, Self, TypeVar, dataclass_transform

Reply = TypeVar("Reply")


class Server(IntEnum):
    """The processes that answer requests, each with its port."""

    STEWARD = 8084
    HEAVY = 8085
    GATE = 8086


class Route(NamedTuple):
    kind: "type[BaseRequest[Any]]"
    handler: Callable[..., object]


class NoAnswer(OSError):
    """The request was not answered, or its handler failed. Unlike after a refusal, some or all of
    what it asked for may have been done."""


class HandlerFailed(NoAnswer):
    """The marshal was reached, and says why it failed: the share may be full, for example."""


@dataclass_transform(frozen_default=True, kw_only_default=True)
@dataclass(frozen=True)
class BaseRequest(Generic[Reply]):
    server: ClassVar[Server]
    staff_only: ClassVar[bool] = False
    """Whether a gate may not ask it. The staff's own requests come through Kubernetes' API."""
    wire_name: ClassVar[str]
    """The name of the class in snake case, which is the path of its URL."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclass(frozen=True, kw_only=True)(cls)
        cls.wire_name = re.sub(r"(?<=.)(?=[A-Z])", "_", cls.__name__).lower()


class Request(BaseRequest[Reply]):
    """A request that a thread of the running steward answers, so it can use the steward's memory.

    Its handler shares Python's lock with the steward's duties, and must compute little.
    """

    server = Server.STEWARD

    @classmethod
    def handled_by(cls, handler: Callable[[Self], Reply]) -> Route:
        return Route(cls, handler)


class HeavyRequest(Request[Reply]):
    """A request that gets a process of its own in the steward's pod.

    That process has the share but not the steward's memory. It is also started while the steward
    waits for a restore or has retired.
    """

    server = Server.HEAVY


class GateRequest(Request[Reply]):
    """A request that any gate answers, so that it works while the share or the steward is away."""

    server = Server.GATE


class Upload(BaseRequest[Reply]):
    """A heavy request with a streamed body, which its handler reads as a file."""

    server, staff_only = Server.HEAVY, True

    @classmethod
    def handled_by(cls, handler: Callable[[Self, BinaryIO], Reply]) -> Route:
        return Route(cls, handler)


class Download(BaseRequest[None]):
    """A heavy request whose reply is a stream, which its handler writes as a file."""

    server, staff_only = Server.HEAVY, True

    @classmethod
    def handled_by(cls, handler: Callable[[Self, BinaryIO], None]) -> Route:
        return Route(cls, handler)
