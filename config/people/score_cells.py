"""The numbers in a sheet's cells, written with a decimal point or a decimal comma. Pure."""

import math
import re
import unicodedata
from collections.abc import Iterable

_SPACES = "[ '’]"
_FORMS = {
    mark: re.compile(
        rf"[+-]?(?:[1-9]\d{{0,2}}(?:(?:[{other}]|{_SPACES})\d{{3}})+|\d+|(?=[{mark}]\d))"
        rf"(?:[{mark}]\d*)?(?:[eE][+-]?\d{{1,3}})?"
    )
    for mark, other in (".,", ",.")
}
"""What a number looks like with each decimal mark. The other mark may then separate thousands."""
_SIGNS = str.maketrans("−–٫", "--.")
_LONGEST = 40


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The decimal marks of those cells that can be read in only one way, like `0,5` or `12.25`."""
    return {mark for cell in cells if len(found := _readings(cell)) == 1 for mark in found}


def number_in(cell: str, marks: set[str]) -> float:
    """The number in a cell. `marks` are those that its sheet uses only as decimal marks.

    They settle a cell like `1,250`. If they do not, and for anything that is no number, the
    `ValueError` says what to write instead.
    """
    readings = _readings(cell)
    for mark in (each for each in marks if each in cell and len(readings) > 1):
        return readings[mark]
    if len(values := sorted({*readings.values()}, key=abs)) == 1:
        return values[0]
    if values:
        raise ValueError(
            f"'{cell}' could be {values[0]:g} or {values[1]:g}; write {cell}0 or {values[1]:g}"
        )
    if cell.endswith("%") and (values := [*_readings(cell[:-1].strip()).values()]):
        raise ValueError(
            f"'{cell}' could be {values[0]:g} or {values[0] / 100:g}; write it as a plain number"
        )
    raise ValueError(f"'{cell[:_LONGEST]}' is not a number; for no score, leave the cell empty")


def _readings(cell: str) -> dict[str, float]:
    """The number that the cell is with each decimal mark that it can have."""
    text = unicodedata.normalize("NFKC", cell).translate(_SIGNS) if len(cell) <= _LONGEST else ""
    found = {
        mark: float(re.sub(rf"[^\d{mark}eE+-]", "", text).replace(",", "."))
        for mark, form in _FORMS.items()
        if form.fullmatch(text)
    }
    return {mark: value + 0.0 for mark, value in found.items() if math.isfinite(value)}
