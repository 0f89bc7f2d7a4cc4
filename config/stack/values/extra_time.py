"""Reading an allowance of extra time, as it is written for a role or in the roster."""

import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import PlainSerializer, PlainValidator

from olympiad.config.stack.values.quantities import parse_duration
from olympiad.marshal.hall.model.hall_spec import Allowance

_NONE = ("", "0", "-", "–", "—", "no", "нет")
_UNITS = {"minutes": "m", "mins": "m", "min": "m", "минут": "m", "мин": "m", "м": "m", "ч": "h"}
_MOST_SHARE, _MOST_SECONDS = 2, 24 * 3600
_LIKE_AN_ALLOWANCE = re.compile(
    r"\d\s*[%٪％]|^\+?0[.,]\d\d?$|^\+?(\d+\s*[hmмч]\W*)+$"
    r"|\d\s*(min|мин|мін|хв|dak|daq|dk\b|perc|phút|menit|λεπτ|دقيق|دقیق|דק|分|분|hour|час|std)"
)
"""Matches a percentage (`25%`, or `0.25` from a spreadsheet), or a time in one of many languages.
"""
_MOST_KINDS = 6


def parse_extra_time(value: object) -> Allowance:
    """Read a percentage of the round, like `25%`, or a fixed time, like `30m`.

    `0.25` also means 25%, because that is how a spreadsheet stores it.
    """
    text = "".join(str(value).casefold().split()).removeprefix("+").replace(",", ".")
    if text in _NONE:
        return Allowance()
    if percent := re.fullmatch(r"(\d{1,3}(?:\.\d+)?)%", text):
        found = Allowance(share=float(percent[1]) / 100)
    elif re.fullmatch(r"0\.\d+", text):
        found = Allowance(share=float(text))
    else:
        try:
            length = parse_duration(re.sub("|".join(_UNITS), lambda unit: _UNITS[unit[0]], text))
        except ValueError:
            raise ValueError(f"the extra time '{value}' must be written like 25% or 30m") from None
        found = Allowance(seconds=length.total_seconds())
    if found.share > _MOST_SHARE or found.seconds > _MOST_SECONDS:
        raise ValueError(f"the extra time '{value}' is over 200% or 24h, which is the limit")
    return found


def look_like_allowances(cells: Iterable[str]) -> bool:
    """Whether the cells of a column look like extra time.

    A column of allowances has only a few different values, which tells it from a column of scores
    in percent.
    """
    values = {cell.casefold() for cell in cells} - {*_NONE}
    alike = [value for value in values if _LIKE_AN_ALLOWANCE.search(value[:200])]
    return 0 < len(alike) <= _MOST_KINDS and 2 * len(alike) >= len(values) - 1


def format_extra_time(allowance: Allowance) -> str:
    return f"{allowance.share * 100:g}%" if allowance.share else f"{allowance.seconds / 60:g}m"


ExtraTime = Annotated[
    Allowance,
    PlainValidator(parse_extra_time, json_schema_input_type=str),
    PlainSerializer(format_extra_time),
]
