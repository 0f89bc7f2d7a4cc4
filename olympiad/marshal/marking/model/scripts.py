"""A script: one entrant's work in a task that is marked by hand, with its marks. Pure."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from olympiad.marshal.errors import Declined, Refused
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.grading.model.hand_in import HandIn
from olympiad.marshal.grading.model.requests import WITHDRAWN
from olympiad.marshal.journal.model.chain import Entry
from olympiad.marshal.marking.model.hand_marks import (
    NO_PAPER,
    TO_MARK,
    by_hand,
    latest_marks,
    part_names,
)
from olympiad.marshal.marking.model.replies import PartMark
from olympiad.marshal.marking.model.typed_number import typed_number
from olympiad.marshal.tasks.model.task_rules import USUAL_POINTS, TaskRules


@dataclass
class Work:
    """One entrant's work in a task. It caches, so make a new one when the gradebook changes."""

    book: Gradebook
    rules: TaskRules
    home: str

    def id(self, salt: object) -> str:
        """A name from which nobody can tell whose work it is, unless they have the `salt`."""
        return hashlib.sha256(repr((salt, self.rules.key, self.home)).encode()).hexdigest()[:16]

    @property
    def seat(self) -> str:
        return self.book.rounds[self.rules.round].seats[self.home]

    @cached_property
    def hand_in(self) -> HandIn | None:
        return self.book.counting(self.rules, self.home)

    @cached_property
    def latest(self) -> dict[str, Entry]:
        return latest_marks(self.book, self.rules, self.home)

    @cached_property
    def is_marked(self) -> bool | None:
        """Whether the marking of this work is finished, or None if there is nothing to mark."""
        outcome = by_hand(self.book, self.rules, self.home)
        return outcome[0] != TO_MARK if outcome else None

    @property
    def is_overruled(self) -> bool:
        """Whether a score of the jury's own hides the mark, or that of some part."""
        names = None, *(part.name for part in self.rules.parts)
        return any(self.book.overruled(self.rules.key, self.home, name) for name in names)

    def part(self, name: str) -> PartMark:
        if name not in (names := part_names(self.rules)):
            has = ", ".join(filter(None, names)) or "none"
            raise Refused(f"name one of the parts of {self.rules.name}; it has {has}")
        last, (least, most) = self.latest.get(name, {}), _range(self.rules, name)
        stands = {} if last.get("score") == WITHDRAWN else last
        return PartMark(
            name=name,
            least=least,
            most=most,
            score=stands.get("score"),
            comment=stands.get("comment", ""),
            by=stands.get("by"),
            at=stands.get("at"),
            seen=f"{self.hand_in.id if self.hand_in else ''}/{last.get('id', '')}",
        )

    def read_mark(self, part: PartMark, typed: str) -> float | str | None:
        """The mark that was typed for a part, or None if that withdraws it."""
        if typed == WITHDRAWN:
            return None
        if typed == NO_PAPER and not self.rules.submit:
            return typed
        score, least, most = typed_number(typed), part["least"], part["most"]
        if score < least or (most is not None and score > most):
            blanks = {"score": f"{score:g}", "least": f"{least:g}"}
            blanks["most"] = "∞" if most is None else f"{most:g}"
            why = "{score} is not a mark from {least} to {most}".format_map(blanks)
            raise Declined("mark out of range", why, **blanks)
        return score


def _range(rules: TaskRules, name: str) -> tuple[float, float | None]:
    """The lowest and the highest mark that may be typed.

    A mark beyond the scale earns no more, so it is taken for a typing mistake. There is no highest
    in a `relative` task with a scale of its own, since the best mark may raise the target.
    """
    part = next((each for each in rules.parts if each.name == name), None)
    scale = part if part and part.target is not None else rules
    low, high = sorted((scale.baseline or 0, scale.target or 0))
    worth = part.points if part else rules.points or USUAL_POINTS
    return min(0, low), None if rules.relative and (low, high) != (0, worth) else high
