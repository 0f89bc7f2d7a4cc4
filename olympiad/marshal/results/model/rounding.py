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
        """Round exact points to `decimals` places. A half rounds up."""
        unit: int = 10**self.decimals
        return floor(points * unit + Fraction(1, 2)) / unit

    def sum(self, rounded: Iterable[float]) -> float:
        """Add up rounded points. `round` only removes the error of binary floating point."""
        return round(fsum(rounded), self.decimals)

    def printed(self, points: float) -> str:
        return f"{points:.{self.decimals}f}"
