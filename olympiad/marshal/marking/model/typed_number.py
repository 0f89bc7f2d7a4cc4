"""A score as a juror types it. Pure."""

import re
from math import isfinite

from olympiad.marshal.errors import Declined

_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?", re.ASCII | re.IGNORECASE)
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")


def typed_number(typed: str) -> float:
    """Read a number with a decimal point or a decimal comma. `1,250` is refused as ambiguous."""
    text = typed.strip().replace("\N{MINUS SIGN}", "-")
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        ways = {"decimal": text.replace(",", "."), "whole": text.replace(",", "")}
        raise Declined("unclear number", "write {decimal} or {whole}".format_map(ways), **ways)
    if not (_NUMBER.fullmatch(text) and isfinite(number := float(text.replace(",", ".")))):
        raise Declined("not a score", f"a score is a number, like 0.75, and not {text[:20]!r}")
    return number + 0.0  # Never -0.0.
