"""How points are rounded: once, and exactly. Pure."""

from collections.abc import Iterable
from fractions import Fraction
from math import floor, fsum
from typing import NamedTuple


class Rounding(NamedTuple):
    decimals: int = 2
    is_of_floats: bool = False
    """Whether to round in binary, where a half may go either way. Tables of earlier releases did,
    and must come out as they were posted."""

    def of(self, points: Fraction) -> float:
        """A half goes up."""
        unit: int = 10**self.decimals
        return floor(points * unit + Fraction(1, 2)) / unit

    def sum(self, rounded: Iterable[float]) -> float:
        """Nothing is lost here: `round` only removes what binary fractions add to the sum."""
        return round(fsum(rounded), self.decimals)

    def printed(self, points: float) -> str:
        return f"{points:.{self.decimals}f}"
