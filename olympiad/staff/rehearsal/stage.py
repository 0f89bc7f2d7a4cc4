"""Which seats can rehearse."""

import time
from collections.abc import Collection, Sequence
from math import inf

from olympiad.cluster.kube import Access
from olympiad.cluster.marshal import state_of
from olympiad.cluster.readiness.diagnosis import WAITING
from olympiad.cluster.readiness.survey import look
from olympiad.config.plan.seat_plan import Seat
from olympiad.errors import OlympiadError
from olympiad.marshal.clock.model.clock import Clock
from olympiad.staff.rehearsal.run import PATIENCE_SECONDS


async def cast(
    access: Access, seats: Sequence[Seat], seconds: float, practices: Collection[str] = ()
) -> tuple[Clock, list[Seat], list[str]]:
    """The clock, the seats that take part, and those that wait for spare room.

    `practices` are the rounds that may be slowed, since nothing is at stake in them.
    """
    clock = (await state_of(access)).clock(now := time.time())
    is_at_stake = clock.is_running(now) and clock.started_rounds[-1].name not in practices
    if is_at_stake or (clock.next_start or inf) < now + seconds + PATIENCE_SECONDS:
        raise OlympiadError("a rehearsal would slow a round that is running, or due before it ends")
    holdups = (await look(access)).seats([seat.id for seat in seats])
    waiting = [seat for seat, holdup in holdups.items() if holdup == WAITING]
    if not (playing := [seat for seat in seats if seat.id not in waiting]):
        raise OlympiadError("none of these seats has room to run; see `olympiad status`")
    return clock, playing, waiting
