"""The check that contestants get different GPUs only if the organiser has asked for that."""

from __future__ import annotations

from typing import TYPE_CHECKING

from olympiad.config.stack.sections.roles import CONTESTANT
from olympiad.errors import InvalidEvent, Problem
from olympiad.prose import listed

if TYPE_CHECKING:
    from olympiad.config.plan.seat_plan import Plan


def contestants_gpus(plan: Plan) -> list[str]:
    """The kinds of GPU that contestants get, in words."""
    return sorted({str(s.gpu or "no GPU") for s in plan.seats if s.role == CONTESTANT})


def require_equal_seats(plan: Plan) -> Plan:
    """Return the plan, or refuse it if contestants would get different GPUs by accident.

    Different GPUs are allowed if the organiser has named the pools in `seats.pool`.
    """
    if len(kinds := contestants_gpus(plan)) > 1 and not plan.roles[CONTESTANT].each.pool:
        what = (
            f"contestants would get unequal GPUs: {listed(kinds)}. Name the pools of one kind "
            "here or, if you mean them to differ, all of them"
        )
        raise InvalidEvent([Problem("seats.pool", what)])
    return plan
