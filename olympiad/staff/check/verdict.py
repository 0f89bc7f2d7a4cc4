"""The outcome of one check of one seat."""

from dataclasses import dataclass
from enum import StrEnum


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNCHECKED = "unchecked"


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    why: str | None = None
    follows: bool = False
    """Whether the row went unchecked only because an earlier row failed."""


PASSED = Verdict(Outcome.PASSED)
SKIPPED = Verdict(Outcome.UNCHECKED, "skipped")
Verdicts = dict[str, dict[str, Verdict]]
"""The verdicts by seat and then by row. A row that does not apply to a seat is left out."""


def failed(why: str) -> Verdict:
    return Verdict(Outcome.FAILED, why)


def unchecked(why: str) -> Verdict:
    return Verdict(Outcome.UNCHECKED, why)
