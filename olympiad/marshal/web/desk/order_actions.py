"""The orders that the chief can give at the desk.

An order takes the same path as one from the command line, and so meets the same guards.
"""

import asyncio
import re
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial

from olympiad.marshal.api.model.changes import JsonObject
from olympiad.marshal.api.model.request import NoAnswer
from olympiad.marshal.api.steward_client import ask
from olympiad.marshal.clock.model.checklist import Checklist, Readiness, ReadReadiness
from olympiad.marshal.clock.model.order_checks import awaits_its_reset, listed_round
from olympiad.marshal.clock.model.order_list import summary_of
from olympiad.marshal.clock.model.orders import (
    End,
    Extend,
    Pause,
    Prepare,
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
from olympiad.marshal.errors import Declined, Outdated, Refused
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.hall_spec import CHIEF
from olympiad.marshal.history.model.requests import ClearHomes
from olympiad.marshal.web.desk.desk_clock import time_of
from olympiad.marshal.web.desk.staff import Action, Staff

MOST_MINUTES = 24 * 60
_BRIEF_SECONDS = 3


async def _give(order: TypedOrder, staff: Staff) -> Obeyed | NotYet:
    """Try an order once. The page repeats it while it waits, and its id makes it count once."""
    given = staff.page.given
    if staff.seen is None:  # The page was loaded before an upgrade.
        raise Declined("reload", "the order does not say what its sender saw")
    request = GiveOrder(
        order=replace(order, **staff.signed),
        id=staff.id,
        wait=not given("regardless"),
        seen=staff.seen,
        again=bool(given("again")),
        may_reopen=bool(given("reopen")),
    )
    return await attempt_at_this_gate(staff.page.gate.view, request)


def _acknowledged(outcome: Obeyed | NotYet, staff: Staff) -> JsonObject:
    """The order as the record has it, and the clock that it leaves to those whom it concerns."""
    if isinstance(outcome, NotYet):
        return {"waiting": True}
    order = summary_of(staff.id, outcome.state.orders)
    clock = time_of(outcome.state, outcome.now, order.get("seat"))
    return {"waiting": False, "order": order, "seen": len(outcome.state.orders), **clock}


async def _order(order: TypedOrder, staff: Staff) -> JsonObject:
    return _acknowledged(await _give(order, staff), staff)


async def _cancel(staff: Staff) -> JsonObject:
    """Settle an order that got no answer: either it stands, or it never will."""
    state = await asyncio.to_thread(record.withdraw, staff.id)
    return {"order": summary_of(staff.id, state.orders) if state.has(staff.id) else None}


async def _prepare(staff: Staff) -> JsonObject:
    outcome = await _give(Prepare(round=staff.page.given("round")), staff)
    if isinstance(outcome, Obeyed) and awaits_its_reset(staff.id, state := outcome.state):
        await staff.ask(ClearHomes(discard=False, resets=state.planned.resets, **staff.signed))
    return _acknowledged(outcome, staff)


async def _readiness(round: str, staff: Staff) -> Readiness | None:
    with suppress(NoAnswer, Refused):
        return await ask(staff.page.gate.view, ReadReadiness(round=round), _BRIEF_SECONDS)
    return None


async def _checklist(staff: Staff) -> JsonObject:
    state = staff.page.state.at(staff.page.now)
    round = listed_round(staff.page.given("round"), state)
    return asdict(Checklist.of(round, state, await _readiness(round.name, staff)))


async def _start(staff: Staff) -> JsonObject:
    """Start the round that the page showed. It clears no home, since it can be cancelled."""
    page, state = staff.page, staff.page.state.at(staff.page.now)
    round = listed_round(page.given("round"), state)
    is_possible = round in state.planned.unstarted and not state.planned.needs_reset(round)
    if is_possible and not page.given("noTasks"):
        readiness = await _readiness(round.name, staff)
        if readiness and not readiness.tasks:
            raise Outdated("no tasks", f"{round.name} has no tasks", round=round.name)
    return await _order(Start(round=round.name), staff)


async def _change_time(kind: type[Extend | Shorten], staff: Staff) -> JsonObject:
    seat = staff.seat if staff.page.given("seat") else None
    return await _order(kind(seconds=_seconds(staff), seat=seat), staff)


async def _end(staff: Staff) -> JsonObject:
    return await _order(End(discard_time=bool(staff.page.given("discardTime")) or None), staff)


async def _review(staff: Staff) -> JsonObject:
    seconds = _seconds(staff, least=0)
    return await _order(Review(seconds=seconds, round=staff.page.given("round") or None), staff)


def _seconds(staff: Staff, least: int = 1) -> int:
    """The field `minutes`. It has at most two decimals, so that `1,000` is not taken for one."""
    minutes = staff.page.given("minutes").strip().replace(",", ".")
    is_a_number = re.fullmatch(r"[0-9]{1,4}(\.[0-9]{1,2})?", minutes)
    if is_a_number and least <= (seconds := round(float(minutes) * 60)) <= MOST_MINUTES * 60:
        return seconds
    why = f"give a number of minutes, like 5 or 2.5, up to {MOST_MINUTES}"
    raise Declined("bad minutes", why, most=MOST_MINUTES)


async def _about_a_seat(kind: type[SeatOrder], staff: Staff) -> JsonObject:
    if kind not in (ResumeSeat, Shelter, LeaveShelter):
        _require_a_reason(staff)
    return await _order(kind(seat=staff.seat), staff)


async def _suspend(staff: Staff) -> JsonObject:
    _require_a_reason(staff)
    order = Suspend(seat=staff.seat, stop_clock=bool(staff.page.given("stopClock")))
    return await _order(order, staff)


async def _move(staff: Staff) -> JsonObject:
    return await _order(
        Move.to(staff.seat, staff.page.given("location"), staff.page.given("ip")), staff
    )


def _require_a_reason(staff: Staff) -> None:
    if not staff.signed["reason"].strip():
        raise Declined("no reason", "give a reason")


async def _reissue(staff: Staff) -> JsonObject:
    """Reissue a seat's password. The reply has the valid one, even if the order is a repeat."""
    place = staff.page.state.spec.places[staff.seat]
    told = _acknowledged(outcome := await _give(Reissue(seat=staff.seat), staff), staff)
    if isinstance(outcome, Obeyed):
        issue = outcome.state.recorded.issue(place.home, place.timed)
        told["password"] = staff.page.gate.keys.password(place.home, issue)
    return told


ACTIONS = {
    "prepare": Action(CHIEF, _prepare),
    "checklist": Action(CHIEF, _checklist),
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
    "cancel": Action(CHIEF, _cancel),
}
