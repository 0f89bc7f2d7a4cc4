"""What the jury and the chief can do at the desk about hand-ins and scores."""

import re
from typing import Any

from olympiad.marshal.api.model.changes import JsonObject
from olympiad.marshal.errors import Declined, Refused
from olympiad.marshal.grading.model.requests import (
    WITHDRAWN,
    CountHandIn,
    OverruleScore,
    RerunHandIns,
    StartGrading,
    StopGrading,
)
from olympiad.marshal.hall.model.hall_spec import CHIEF, JURY
from olympiad.marshal.marking.model.replies import Case
from olympiad.marshal.marking.model.requests import OpenCase
from olympiad.marshal.web.desk.staff import Action, Staff
from olympiad.marshal.web.jury import actions as marking
from olympiad.marshal.web.model.requests import FollowStandings


async def _standings(staff: Staff) -> JsonObject:
    round, since = staff.page.given("round"), staff.page.given("since")
    return vars(await staff.ask(FollowStandings(round=round, since=since)))


async def _inspect(staff: Staff) -> Case | None:
    return await staff.ask(OpenCase(**staff.work, since=staff.page.given("since")))


def _ruling(staff: Staff) -> dict[str, Any]:
    """The fields that every ruling has. A page must say what it showed."""
    if not (seen := staff.page.given("seen")):
        raise Declined("reload", "the ruling does not say what its sender saw")
    return {**staff.work, **staff.signed, "seen": seen}


async def _rerun(staff: Staff) -> None:
    await staff.ask(RerunHandIns(number=_number(staff), **_ruling(staff)))


async def _count(staff: Staff) -> None:
    number = WITHDRAWN if staff.page.given("number") == WITHDRAWN else _number(staff)
    await staff.ask(CountHandIn(number=number, **_ruling(staff)))


def _number(staff: Staff) -> int:
    if not re.fullmatch("[0-9]{1,4}", number := staff.page.given("number")):
        raise Refused("say which hand-in")
    return int(number)


async def _overrule(staff: Staff) -> JsonObject:
    score, sure = staff.page.given("score"), bool(staff.page.given("sure"))
    part = staff.page.given("part")
    ruling = await staff.ask(OverruleScore(score=score, part=part, sure=sure, **_ruling(staff)))
    return {"doubt": ruling.doubt} if ruling.doubt else {}


async def _grade(staff: Staff) -> None:
    await staff.ask(StartGrading(round=staff.page.given("round"), **staff.signed))


ACTIONS = {
    **marking.ACTIONS,
    "standings": Action(JURY, _standings),
    "inspect": Action(JURY, _inspect),
    "rerun": Action(JURY, _rerun),
    "count": Action(JURY, _count),
    "overrule": Action(JURY, _overrule),
    "grade": Action(CHIEF, _grade),
    "stop grading": Action(CHIEF, lambda staff: staff.ask(StopGrading(**staff.signed))),
}
