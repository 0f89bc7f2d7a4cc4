"""The journal's entries on the rules of the results, and on sealed tables."""

from collections.abc import Mapping, Sequence
from typing import Any

from olympiad.marshal.journal.model.typed_entry import StaffAction, TypedEntry, kinds_among


class RulebookRecorded(StaffAction):
    """The rulebook of a round.

    It has `by` and `reason` if the staff changed it after the round had ended.
    """

    kind = "rulebook"
    sentence = "The rules for the results of {round} recorded"
    round: str
    rulebook: Mapping[str, Any]


class Sealed(StaffAction):
    kind = "seal"
    sentence = "Results sealed, as version {version} with the checksum {sha256}"
    round: str
    """The last of `rounds`."""
    rounds: Sequence[str]
    version: int
    """Counts the seals on the table of these rounds, from 1."""
    sha256: str
    table: Mapping[str, Any]
    """The content of the table, of which `sha256` is the checksum."""


KINDS = kinds_among(globals().values(), TypedEntry)
