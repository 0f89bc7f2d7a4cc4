"""What the staff can do at the desk, and the least role that may. To add one, add it to `ACTIONS`.

Orders go through `marshal.orders.order`, as the CLI's do, and so meet the same guards.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any, NamedTuple

from olympiad.marshal.api.steward_client import StewardAway, ask_steward
from olympiad.marshal.clock import ordering
from olympiad.marshal.clock.model.clock import Clock
from olympiad.marshal.clock.model.order_checks import round_to_start
from olympiad.marshal.clock.model.orders import (
    End,
    Extend,
    Pause,
    Resume,
    Review,
    Shorten,
    Start,
    TypedOrder,
)
from olympiad.marshal.clock.model.seat_orders import (
    Disqualify,
    Move,
    Reinstate,
    Reissue,
    ResumeSeat,
    SeatOrder,
    Suspend,
)
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.hall_spec import CHIEF, INVIGILATOR, JURY
from olympiad.marshal.journal.model.entries import Call
from olympiad.marshal.messages.model.board import Declined
from olympiad.marshal.web.json_page import JsonPage

MOST_MINUTES = 24 * 60
_LONG_SECONDS = 15 * 60


@dataclass(frozen=True)
class Staff:
    """One request of a member of staff."""

    login: str
    role: str
    page: JsonPage

    @property
    def signed(self) -> dict[str, str]:
        return {"by": self.login, "reason": self.page.given("reason")[:500]}

    @property
    def seat(self) -> str:
        if (seat := self.page.given("seat")) not in self.page.state.spec.places:
            raise Refused(f"{seat or 'that seat'} is not in the hall")
        return seat

    async def ask_steward(self, name: str, **arguments: object) -> Any:
        return await ask_steward(self.page.gate.view, name, _LONG_SECONDS, **arguments)


async def _claim(staff: Staff) -> None:
    page = staff.page
    ticket, instead_of = _ticket(staff), page.given("insteadOf")
    await page.publish(page.gate.view.board.claim(ticket, staff.login, page.now, instead_of))


async def _answer(staff: Staff) -> None:
    page, ticket = staff.page, _ticket(staff)
    text, to_all = page.given("text"), page.given("to") == "all"
    await page.publish(
        page.gate.view.board.answer(ticket, text, staff.login, page.now, to_all=to_all)
    )


def _ticket(staff: Staff) -> str:
    """An invigilator takes calls, and leaves questions to the jury."""
    asked = staff.page.gate.view.board.ticket(staff.page.given("ticket")).asked
    if staff.role == INVIGILATOR and not Call.matches(asked):
        raise Declined("not allowed", "questions are for the jury")
    return str(asked["ticket"])


async def _announce(staff: Staff) -> None:
    page = staff.page
    seat = staff.seat if page.given("seat") else None
    await page.publish(
        page.gate.view.board.announce(page.given("text"), seat, staff.login, page.now)
    )


async def _give(order: TypedOrder, staff: Staff) -> dict[str, Any]:
    """One try. While it is `waiting` the page repeats it, and its id makes it count once."""
    page = staff.page
    if not re.fullmatch(r"[\w-]{16,64}", id := page.given("id"), re.ASCII):
        raise Refused("an order needs an id")
    wait = not page.given("regardless")
    given: dict[str, Any] = order.stored() | staff.signed | {"id": f"desk-{id}", "wait": wait}
    told = await asyncio.to_thread(ordering.order, cut_as_of=0, **given)
    if "not_yet" in told:
        cut_as_of = told["now"]
        try:
            await staff.ask_steward("await_cuts", seat=given.get("seat"))
        except StewardAway:
            cut_as_of = 0 if wait else inf
        told = await asyncio.to_thread(ordering.order, cut_as_of=cut_as_of, **given)
    return {"waiting": True} if "not_yet" in told else {"orders": told["orders"]}


async def _order(order: TypedOrder, staff: Staff) -> dict[str, bool]:
    return {"waiting": "waiting" in await _give(order, staff)}


async def _start(staff: Staff) -> dict[str, bool]:
    """The page names the round that it showed, and says whether it was told of the reset."""
    page, name = staff.page, staff.page.given("round")
    state = page.state.at(page.now)
    if not state.has(f"desk-{page.given('id')}"):
        round = round_to_start({"round": name}, state, page.now)
        if state.planned.needs_reset(round) and page.given("reset"):
            await staff.ask_steward("reset", discard=False, **staff.signed)
    return await _order(Start(round=name), staff)


async def _change_time(kind: type[Extend | Shorten], staff: Staff) -> dict[str, bool]:
    seat = staff.seat if staff.page.given("seat") else None
    return await _order(kind(seconds=_seconds(staff), seat=seat), staff)


async def _end(staff: Staff) -> dict[str, bool]:
    return await _order(End(discard_time=bool(staff.page.given("discardTime")) or None), staff)


async def _review(staff: Staff) -> dict[str, bool]:
    seconds = _seconds(staff, least=0)
    return await _order(Review(seconds=seconds, round=staff.page.given("round") or None), staff)


def _seconds(staff: Staff, least: int = 1) -> int:
    minutes = staff.page.given("minutes")
    if not re.fullmatch("[0-9]{1,4}", minutes) or not least <= int(minutes) <= MOST_MINUTES:
        raise Refused(f"give a whole number of minutes, from {least} to {MOST_MINUTES}")
    return int(minutes) * 60


async def _about_a_seat(kind: type[SeatOrder], staff: Staff) -> dict[str, bool]:
    if kind is not ResumeSeat:
        _require_a_reason(staff)
    return await _order(kind(seat=staff.seat), staff)


async def _suspend(staff: Staff) -> dict[str, bool]:
    _require_a_reason(staff)
    order = Suspend(seat=staff.seat, stop_clock=bool(staff.page.given("stopClock")))
    return await _order(order, staff)


async def _move(staff: Staff) -> dict[str, bool]:
    return await _order(
        Move.to(staff.seat, staff.page.given("desk"), staff.page.given("ip")), staff
    )


def _require_a_reason(staff: Staff) -> None:
    if not staff.signed["reason"].strip():
        raise Declined("no reason", "give a reason")


async def _reissue(staff: Staff) -> dict[str, str]:
    place = staff.page.state.spec.places[staff.seat]
    clock = Clock.of((), (await _give(Reissue(seat=staff.seat), staff))["orders"])
    issue = clock.issue(place.home, place.timed)
    return {"password": staff.page.gate.keys.password(place.home, issue)}


async def _restart(staff: Staff) -> None:
    await staff.ask_steward("restart", seat=staff.seat, **staff.signed)


async def _history(staff: Staff) -> Any:
    return await staff.ask_steward("history", seat=staff.seat)


async def _restore(staff: Staff) -> dict[str, Any]:
    page, place = staff.page, staff.page.state.spec.places[staff.seat]
    which = {"seat": staff.seat, "path": page.given("path"), "version": page.given("version")}
    copy = await staff.ask_steward("restore", **which, **staff.signed)
    started = page.state.clock(page.now).current
    return {
        "copy": copy,
        "late": bool(place.timed and started and started.deadline(place.home) < page.now),
    }


async def _grading(request: str, staff: Staff, *, takes: tuple[str, ...], signed: bool) -> Any:
    """One of the requests in steward/grading/jury.py or rulings.py."""
    given: dict[str, object] = {name: staff.page.given(name) for name in takes}
    if "seat" in given and not given["seat"]:  # The steward knows those who have left, too.
        raise Refused("say which seat")
    if "number" in given and (request, given["number"]) != ("count", "withdrawn"):
        if not re.fullmatch("[0-9]{1,4}", number := staff.page.given("number")):
            raise Refused("say which hand-in")
        given["number"] = int(number)
    return await staff.ask_steward(request, **given, **(staff.signed if signed else {}))


def _about_grading(role: str, request: str, *takes: str, signed: bool = True) -> "Action":
    return Action(role, partial(_grading, request, takes=takes, signed=signed))


class Action(NamedTuple):
    role: str
    do: Callable[[Staff], Awaitable[object]]


ACTIONS = {
    "claim": Action(INVIGILATOR, _claim),
    "answer": Action(INVIGILATOR, _answer),
    "announce": Action(JURY, _announce),
    "standings": _about_grading(JURY, "standings", "round", signed=False),
    "inspect": _about_grading(JURY, "inspect", "round", "seat", "task", signed=False),
    "rerun": _about_grading(JURY, "rerun", "round", "seat", "task", "number"),
    "count": _about_grading(JURY, "count", "round", "seat", "task", "number"),
    "overrule": _about_grading(JURY, "overrule", "round", "seat", "task", "score", "sure"),
    "grade": _about_grading(CHIEF, "grade", "round"),
    "stop grading": _about_grading(CHIEF, "stop_grading"),
    "start": Action(CHIEF, _start),
    "pause": Action(CHIEF, partial(_order, Pause())),
    "resume": Action(CHIEF, partial(_order, Resume())),
    "extend": Action(CHIEF, partial(_change_time, Extend)),
    "shorten": Action(CHIEF, partial(_change_time, Shorten)),
    "review": Action(CHIEF, _review),
    "move": Action(CHIEF, _move),
    "suspend": Action(CHIEF, _suspend),
    "seat resume": Action(CHIEF, partial(_about_a_seat, ResumeSeat)),
    "disqualify": Action(CHIEF, partial(_about_a_seat, Disqualify)),
    "reinstate": Action(CHIEF, partial(_about_a_seat, Reinstate)),
    "end": Action(CHIEF, _end),
    "reissue": Action(CHIEF, _reissue),
    "restart": Action(CHIEF, _restart),
    "history": Action(CHIEF, _history),
    "restore": Action(CHIEF, _restore),
}
