"""What the staff can do at the desk, and the least role that may.

To add an action, add it to the `ACTIONS` of its subject.
"""

from typing import Any

from olympiad.marshal.hall.model.hall_spec import CHIEF
from olympiad.marshal.hall.model.requests import RestartSeat
from olympiad.marshal.history.model.requests import ListRecentFiles, RecentFile, RestoreFile
from olympiad.marshal.web.desk import grading_actions, message_actions, order_actions
from olympiad.marshal.web.desk.staff import Action, Staff


async def _restart(staff: Staff) -> None:
    await staff.ask(RestartSeat(seat=staff.seat, id=staff.id, **staff.signed))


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


ACTIONS = {
    **message_actions.ACTIONS,
    **grading_actions.ACTIONS,
    **order_actions.ACTIONS,
    "restart": Action(CHIEF, _restart),
    "history": Action(CHIEF, _history),
    "restore": Action(CHIEF, _restore),
}
