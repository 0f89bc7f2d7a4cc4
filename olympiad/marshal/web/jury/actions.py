"""What the jury can do at the desk about marks and appeals."""

import cattrs
from cattrs.preconf.json import make_converter

from olympiad.marshal.errors import Declined
from olympiad.marshal.grading.model.requests import WITHDRAWN
from olympiad.marshal.hall.model.hall_spec import JURY
from olympiad.marshal.marking.model.replies import Script
from olympiad.marshal.marking.model.requests import (
    AnswerAppeal,
    GiveMarks,
    GivenMark,
    MakeAppeal,
    OpenScript,
)
from olympiad.marshal.web.desk.staff import Action, Staff

_JSON = make_converter()


async def _script(staff: Staff) -> Script | None:
    named = {it: staff.page.given(it) for it in ("round", "task", "viewer", "script", "after")}
    return await staff.ask(
        OpenScript(**named, by=staff.login, blind=bool(staff.page.given("blind")))
    )


async def _mark(staff: Staff) -> list[float | str]:
    """Give a juror's marks. The reply has each mark as the journal recorded it."""
    try:
        marks = _JSON.loads(staff.page.given("marks"), list[GivenMark])
    except (cattrs.BaseValidationError, RecursionError, TypeError, ValueError):
        raise Declined("reload", "those are no marks") from None
    request = GiveMarks(marks=marks, blind=bool(staff.page.given("blind")), **staff.signed)
    return [WITHDRAWN if it.after is None else it.after for it in await staff.ask(request)]


async def _appeal(staff: Staff) -> None:
    """Write down an appeal that reached the jury in some other way than by the panel."""
    text, seen = staff.page.given("reason"), staff.seen or 0
    await staff.ask(MakeAppeal(**staff.work, text=text, seen=seen, by=staff.login))


async def _answer_appeal(staff: Staff) -> None:
    named = {it: staff.page.given(it) for it in ("appeal", "outcome", "text", "seen")}
    await staff.ask(AnswerAppeal(**named, by=staff.login))


ACTIONS = {
    "script": Action(JURY, _script),
    "mark": Action(JURY, _mark),
    "appeal": Action(JURY, _appeal),
    "answer appeal": Action(JURY, _answer_appeal),
}
