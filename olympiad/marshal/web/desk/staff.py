"""One request of a member of staff at the desk, and what its fields mean."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import NamedTuple, TypedDict

from olympiad.marshal.api.model.request import Reply, Request
from olympiad.marshal.api.steward_client import ask
from olympiad.marshal.errors import Declined
from olympiad.marshal.journal.model.typed_entry import whole_reason
from olympiad.marshal.web.json_page import JsonPage

_LONG_SECONDS = 15 * 60


class _Signature(TypedDict):
    by: str
    reason: str


class _Work(TypedDict):
    seat: str
    task: str
    round: str


@dataclass(frozen=True)
class Staff:
    """One request of a member of staff."""

    login: str
    role: str
    page: JsonPage

    @property
    def signed(self) -> _Signature:
        return {"by": self.login, "reason": whole_reason(self.page.given("reason"))}

    @property
    def seat(self) -> str:
        if (seat := self.page.given("seat")) not in self.page.state.spec.places:
            raise Declined("no such seat", f"{seat or 'that seat'} is not in the hall")
        return seat

    @property
    def id(self) -> str:
        """The id that the page gave the request, and keeps when it sends it again."""
        if not re.fullmatch(r"[\w-]{16,64}", id := self.page.given("id"), re.ASCII):
            raise Declined("reload", "the request has no id")
        return f"desk-{id}"

    @property
    def seen(self) -> int | None:
        """How many orders, announcements or answers the page had shown its user."""
        if not re.fullmatch("[0-9]{0,9}", seen := self.page.given("seen")):
            raise Declined("reload", "`seen` is not a number")
        return int(seen) if seen else None

    async def ask(self, request: Request[Reply]) -> Reply:
        return await ask(self.page.gate.view, request, _LONG_SECONDS)

    @property
    def work(self) -> _Work:
        """The seat, task and round that a ruling is about.

        The steward checks the seat, since it also knows people who have left.
        """
        if not (seat := self.page.given("seat")):
            raise Declined("no such seat", "say which seat")
        return {"seat": seat, "task": self.page.given("task"), "round": self.page.given("round")}


class Action(NamedTuple):
    role: str
    """The least role that may do it."""
    do: Callable[[Staff], Awaitable[object]]
