"""A contestant's appeals against their result in one task, with the jury's answers. Pure."""

from collections.abc import Iterable
from typing import NamedTuple

from olympiad.marshal.journal.model.chain import Entry
from olympiad.marshal.marking.model.entries import Appealed

OUTCOMES = "upheld", "rejected"
MOST_APPEALS = 3
"""The most appeals by one contestant in one task. A later one can take up what an answer left
open.
"""


class Appeal(NamedTuple):
    made: Entry
    answer: Entry | None = None
    """The jury's latest answer."""


def appeals_in(entries: Iterable[Entry]) -> list[Appeal]:
    """The appeals among these entries, the earliest first."""
    found: dict[str, Appeal] = {}
    for entry in entries:
        if Appealed.matches(entry):
            found[entry["id"]] = Appeal(entry)
        # The appeal's own entry may have been lost to damage.
        elif known := found.get(entry["appeal"]):
            found[entry["appeal"]] = Appeal(known.made, entry)
    return [*found.values()]


def may_appeal(earlier: list[Appeal]) -> bool:
    return len(earlier) < MOST_APPEALS and all(each.answer for each in earlier)
