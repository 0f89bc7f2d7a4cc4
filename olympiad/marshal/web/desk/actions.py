"""What the staff can do at the desk, and the least role that may. To add one, add it to `ACTIONS`.

An order takes the same path as one from the command line, and so meets the same guards.
"""

import asyncio
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypedDict

from olympiad.marshal.api.model.changes import JsonObject
from olympiad.marshal.api.model.request import Reply, Request
from olympiad.marshal.api.steward_client import ask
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
from olympiad.marshal.clock.model.requests import GiveOrder, NotYet, Obeyed
from olympiad.marshal.clock.model.seat_orders import (
    Disqualify,
    LeaveShelter,
    Move,
    Reinstate,
    Reissue,
    ResumeSeat,
    SeatOrder,
    Shelter,
    Suspend,
)
from olympiad.marshal.clock.ordering import attempt_at_this_gate
from olympiad.marshal.errors import Refused
from olympiad.marshal.grading.model.requests import (
    WITHDRAWN,
    CountHandIn,
    InspectWork,
    OverruleScore,
    RerunHandIns,
    StartGrading,
    StopGrading,
)
from olympiad.marshal.hall.model.hall_spec import CHIEF, INVIGILATOR, JURY
from olympiad.marshal.hall.model.requests import RestartSeat
from olympiad.marshal.history.model.requests import (
    ClearHomes,
    ListRecentFiles,
    RecentFile,
    RestoreFile,
)
from olympiad.marshal.messages.model.board import Declined
from olympiad.marshal.messages.model.requests import Announce, AnswerTicket
from olympiad.marshal.web.json_page import JsonPage
from olympiad.marshal.web.model.requests import FollowStandings

MOST_MINUTES = 24 * 60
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
        return {"by": self.login, "reason": self.page.given("reason")[:500]}

    @property
    def seat(self) -> str:
        if (seat := self.page.given("seat")) not in self.page.state.spec.places:
            raise Refused(f"{seat or 'that seat'} is not in the hall")
        return seat

    async def ask(self, request: Request[Reply]) -> Reply:
        return await ask(self.page.gate.view, request, _LONG_SECONDS)

    @property
    def work(self) -> _Work:
        """Whose work a ruling is about. The steward checks it, since it knows leavers too."""
        if not (seat := self.page.given("seat")):
            raise Refused("say which seat")
        return {"seat": seat, "task": self.page.given("task"), "round": self.page.given("round")}


async def _claim(staff: Staff) -> None:
    page, keeper = staff.page, staff.page.gate.view.messages
    keeper.board.require_right_to(ticket := page.given("ticket"), staff.role)
    claim = keeper.board.claim(ticket, staff.login, page.now, page.given("insteadOf"))
    await asyncio.to_thread(keeper.post, claim)


async def _answer(staff: Staff) -> None:
    page, keeper = staff.page, staff.page.gate.view.messages
    keeper.board.require_right_to(ticket := page.given("ticket"), staff.role)
    text, to_all = page.given("text"), page.given("to") == "all"
    request = AnswerTicket(ticket=ticket, text=text, to_all=to_all, by=staff.login)
    await asyncio.to_thread(keeper.answer, request)


async def _announce(staff: Staff) -> None:
    page = staff.page
    request = Announce(text=page.given("text"), seat=page.given("seat") or None, by=staff.login)
    await asyncio.to_thread(page.gate.view.messages.announce, request)


async def _give(order: TypedOrder, staff: Staff) -> Obeyed | NotYet:
    """Try an order once. The page repeats it while it waits, and its id makes it count once."""
    page = staff.page
    if not re.fullmatch(r"[\w-]{16,64}", id := page.given("id"), re.ASCII):
        raise Refused("an order needs an id")
    signed, wait = replace(order, **staff.signed), not page.given("regardless")
    request = GiveOrder(order=signed, id=f"desk-{id}", wait=wait)
    return await attempt_at_this_gate(page.gate.view, request)


async def _order(order: TypedOrder, staff: Staff) -> dict[str, bool]:
    return {"waiting": isinstance(await _give(order, staff), NotYet)}


async def _start(staff: Staff) -> dict[str, bool]:
    """Start the round that the page showed. Homes are emptied only if the page warned of that."""
    page, name = staff.page, staff.page.given("round")
    state = page.state.at(page.now)
    if not state.has(f"desk-{page.given('id')}"):
        round = round_to_start({"round": name}, state, page.now)
        if state.planned.needs_reset(round) and page.given("reset"):
            await staff.ask(ClearHomes(discard=False, **staff.signed))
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
    if kind not in (ResumeSeat, Shelter, LeaveShelter):
        _require_a_reason(staff)
    return await _order(kind(seat=staff.seat), staff)


async def _suspend(staff: Staff) -> dict[str, bool]:
    _require_a_reason(staff)
    order = Suspend(seat=staff.seat, stop_clock=bool(staff.page.given("stopClock")))
    return await _order(order, staff)


async def _move(staff: Staff) -> dict[str, bool]:
    return await _order(
        Move.to(staff.seat, staff.page.given("location"), staff.page.given("ip")), staff
    )


def _require_a_reason(staff: Staff) -> None:
    if not staff.signed["reason"].strip():
        raise Declined("no reason", "give a reason")


async def _reissue(staff: Staff) -> JsonObject:
    place = staff.page.state.spec.places[staff.seat]
    if isinstance(outcome := await _give(Reissue(seat=staff.seat), staff), NotYet):
        return {"waiting": True}
    issue = outcome.state.recorded.issue(place.home, place.timed)
    return {"password": staff.page.gate.keys.password(place.home, issue)}


async def _restart(staff: Staff) -> None:
    await staff.ask(RestartSeat(seat=staff.seat, **staff.signed))


async def _history(staff: Staff) -> list[RecentFile]:
    return await staff.ask(ListRecentFiles(seat=staff.seat))


async def _restore(staff: Staff) -> dict[str, Any]:
    page, place = staff.page, staff.page.state.spec.places[staff.seat]
    path, version = page.given("path"), page.given("version")
    copy = await staff.ask(RestoreFile(seat=staff.seat, path=path, version=version, **staff.signed))
    started = page.state.clock(page.now).current
    return {
        "copy": copy,
        "late": bool(place.timed and started and started.deadline(place.home) < page.now),
    }


async def _standings(staff: Staff) -> JsonObject:
    round, since = staff.page.given("round"), staff.page.given("since")
    return vars(await staff.ask(FollowStandings(round=round, since=since)))


async def _rerun(staff: Staff) -> None:
    await staff.ask(RerunHandIns(number=_number(staff), **staff.work, **staff.signed))


async def _count(staff: Staff) -> None:
    number = WITHDRAWN if staff.page.given("number") == WITHDRAWN else _number(staff)
    await staff.ask(CountHandIn(number=number, **staff.work, **staff.signed))


def _number(staff: Staff) -> int:
    if not re.fullmatch("[0-9]{1,4}", number := staff.page.given("number")):
        raise Refused("say which hand-in")
    return int(number)


async def _overrule(staff: Staff) -> JsonObject:
    score, sure = staff.page.given("score"), bool(staff.page.given("sure"))
    part = staff.page.given("part")
    ruling = await staff.ask(
        OverruleScore(score=score, part=part, sure=sure, **staff.work, **staff.signed)
    )
    return {"doubted": ruling.doubted}


async def _grade(staff: Staff) -> None:
    await staff.ask(StartGrading(round=staff.page.given("round"), **staff.signed))


class Action(NamedTuple):
    role: str
    do: Callable[[Staff], Awaitable[object]]


ACTIONS = {
    "claim": Action(INVIGILATOR, _claim),
    "answer": Action(INVIGILATOR, _answer),
    "announce": Action(JURY, _announce),
    "standings": Action(JURY, _standings),
    "inspect": Action(JURY, lambda staff: staff.ask(InspectWork(**staff.work))),
    "rerun": Action(JURY, _rerun),
    "count": Action(JURY, _count),
    "overrule": Action(JURY, _overrule),
    "grade": Action(CHIEF, _grade),
    "stop grading": Action(CHIEF, lambda staff: staff.ask(StopGrading(**staff.signed))),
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
    "shelter": Action(CHIEF, partial(_about_a_seat, Shelter)),
    "unshelter": Action(CHIEF, partial(_about_a_seat, LeaveShelter)),
    "end": Action(CHIEF, _end),
    "reissue": Action(CHIEF, _reissue),
    "restart": Action(CHIEF, _restart),
    "history": Action(CHIEF, _history),
    "restore": Action(CHIEF, _restore),
}
