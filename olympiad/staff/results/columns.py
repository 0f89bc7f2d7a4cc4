"""Which columns the public table has, as `results.columns` chooses them. Pure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from olympiad.config.people.roster_columns import bare
from olympiad.errors import BadInput
from olympiad.prose import listed

SEAT, NAME, RAW, PARTS, NOTES = OWN = "seat", "name", "raw", "parts", "notes"


@dataclass(frozen=True)
class Columns:
    """The rank, the total, the award, the division and each task's points are always shown."""

    chosen: frozenset[str] | None = None
    """The optional columns to show, or None for all of them."""

    @classmethod
    def of(cls, chosen: Sequence[str] | None, details: Iterable[str]) -> "Columns":
        """`details` are the headings of the roster's columns that may be shown."""
        if chosen is None:
            return cls()
        known = {bare(each): each for each in (*OWN, *details)}
        if unknown := [each for each in chosen if bare(each) not in known]:
            raise BadInput(
                f"results.columns: there is no column '{unknown[0]}'; choose among "
                f"{listed(known.values(), most=30)}. To show another of the roster's columns, add "
                "it to seats.rosterColumns.details"
            )
        if not (keys := frozenset(map(bare, chosen))) - {RAW, PARTS, NOTES}:
            raise BadInput("results.columns: add one that says who each is, such as seat or name")
        return cls(keys)

    def __contains__(self, column: str) -> bool:
        return self.chosen is None or bare(column) in self.chosen


ALL = Columns()
