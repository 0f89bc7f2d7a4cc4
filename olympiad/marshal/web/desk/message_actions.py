"""What the staff can do at the desk about announcements, questions and calls."""

import asyncio

from olympiad.marshal.api.model.changes import JsonObject
from olympiad.marshal.hall.model.hall_spec import INVIGILATOR, JURY
from olympiad.marshal.messages.model.requests import (
    Announce,
    AnswerTicket,
    ClaimTicket,
    WithdrawAnnouncement,
)
from olympiad.marshal.web.desk.staff import Action, Staff


async def _claim(staff: Staff) -> JsonObject:
    page, keeper = staff.page, staff.page.gate.view.messages
    keeper.board.require_right_to(ticket := page.given("ticket"), staff.role)
    request = ClaimTicket(ticket=ticket, by=staff.login, instead_of=page.given("insteadOf"))
    return {"ticket": await asyncio.to_thread(keeper.claim, request)}


async def _answer(staff: Staff) -> JsonObject:
    page, keeper = staff.page, staff.page.gate.view.messages
    keeper.board.require_right_to(ticket := page.given("ticket"), staff.role)
    text, to_all, seen = page.given("text"), page.given("to") == "all", staff.seen or 0
    request = AnswerTicket(ticket=ticket, text=text, to_all=to_all, by=staff.login, seen=seen)
    return {"ticket": await asyncio.to_thread(keeper.answer, request)}


async def _announce(staff: Staff) -> JsonObject:
    page, keeper = staff.page, staff.page.gate.view.messages
    text, seat = page.given("text"), page.given("seat") or None
    versions = page.given_texts("versions")
    request = Announce(
        id=staff.id, text=text, versions=versions, seat=seat, by=staff.login, seen=staff.seen
    )
    return {"announcement": await asyncio.to_thread(keeper.announce, request)}


async def _withdraw(staff: Staff) -> JsonObject:
    request = WithdrawAnnouncement(announcement=staff.page.given("announcement"), by=staff.login)
    return {
        "announcement": await asyncio.to_thread(staff.page.gate.view.messages.withdraw, request)
    }


ACTIONS = {
    "claim": Action(INVIGILATOR, _claim),
    "answer": Action(INVIGILATOR, _answer),
    "announce": Action(JURY, _announce),
    "withdraw": Action(JURY, _withdraw),
}
