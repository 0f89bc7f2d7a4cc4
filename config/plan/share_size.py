"""How much of the share an event may fill. Pure."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from olympiad.config.stack.values.quantities import GIB, rounded_size
from olympiad.marshal.grading.model import grading_budget

if TYPE_CHECKING:
    from olympiad.config.plan.seat_plan import Plan

RESERVE = GIB
"""The space that snapshots leave free on the share."""


@dataclass(frozen=True)
class ShareSize:
    """The bytes needed if every home is full in every round, and every grading budget is used up.

    Datasets, models and tasks are not included.
    """

    homes: int
    history: int
    frozen: int
    hand_ins: int = 0
    runs: int = 0

    @classmethod
    def of(cls, plan: Plan) -> ShareSize:
        event, nfs = plan.event, plan.event.storage.nfs
        timed = sum(seat.spec.each.disk for seat in plan.seats if seat.spec.timed)
        # On our XFS frozen work is a clone, which takes room only once its home is used again.
        clones = bool(nfs and not nfs.existing)
        copies = max(1, len(event.rounds)) - clones
        entrants = sum(seat.spec.timed for seat in plan.seats)
        graded = [task.rules for task in plan.tasks if task.rules]
        return cls(
            homes=plan.disk,
            history=event.history.size * len(plan.seats),
            frozen=timed * copies,
            hand_ins=entrants * sum(map(grading_budget.planned_for_hand_ins, graded)),
            runs=entrants * sum(map(grading_budget.for_runs, graded)),
        )

    @property
    def total(self) -> int:
        return self.homes + self.history + self.frozen + self.hand_ins + self.runs + RESERVE

    def __str__(self) -> str:
        parts = {"homes": self.homes, "history": self.history, "frozen work": self.frozen}
        parts |= {"hand-ins": self.hand_ins, "runs": self.runs}
        listed = ", ".join(
            f"{rounded_size(size)} of {what}" for what, size in parts.items() if size
        )
        return f"{rounded_size(self.total)} ({listed})"
