"""Amounts of memory, CPU and time: read as people write them, written as Kubernetes does."""

import re
from datetime import timedelta
from decimal import Decimal

from olympiad.errors import BadInput

MIB = 2**20
GIB = 2**30

_NUMBER = r"(\d{1,12}(?:\.\d{1,6})?)"
_SECONDS = {"s": 1, "m": 60, "h": 3600}


def parse_size(value: object) -> int:
    match = re.fullmatch(rf"{_NUMBER}\s*([MGT])(i?)B?", str(value).strip(), re.IGNORECASE)
    if not match:
        raise ValueError(f"'{value}' is not a size; write a number and a unit, like 64Gi or 512Mi")
    number, prefix, binary = match.groups()
    size = int(Decimal(number) * (1024 if binary else 1000) ** ("MGT".index(prefix.upper()) + 2))
    if size < MIB:
        raise ValueError("must be at least 1Mi")
    return size - size % MIB


def parse_cpu(value: object) -> int:
    match = re.fullmatch(rf"{_NUMBER}(m?)", str(value).strip())
    if not match:
        raise ValueError(f"'{value}' is not a number of cores; write it like 8, 0.5 or 500m")
    millicores = Decimal(match[1]) * (1 if match[2] else 1000)
    if millicores < 1 or millicores % 1:
        raise ValueError("must be at least 1m, in steps of 1m (a thousandth of a core)")
    return int(millicores)


def parse_duration(value: object) -> timedelta:
    text = str(value).replace(" ", "")
    if not re.fullmatch(r"(\d{1,6}[hms]){1,3}", text):
        raise ValueError(f"'{value}' is not a duration; write it like 90s, 20m or 1h30m")
    parts = re.findall(r"(\d+)(.)", text)
    return timedelta(seconds=sum(int(number) * _SECONDS[unit] for number, unit in parts))


def format_size(size: int) -> str:
    """Write a size exactly as the API server would.

    What the server stores then never differs from what was sent.
    """
    unit, factor = next(
        (unit, factor)
        for unit, factor in (("Ti", 2**40), ("Gi", GIB), ("Mi", MIB), ("Ki", 2**10), ("", 1))
        if size % factor == 0
    )
    return f"{size // factor}{unit}"


def rounded_size(size: int) -> str:
    """A size, rounded for people to read."""
    return f"{size / GIB:.1f}Gi".replace(".0", "") if size >= GIB else f"{size / MIB:.0f}Mi"


def format_cpu(millicores: int) -> str:
    return f"{millicores}m" if millicores % 1000 else str(millicores // 1000)


def seconds_in(text: str, *, zero: bool = False) -> float:
    """Convert a length of time that the staff typed, like `1h30m` or `2,5m`, to seconds.

    It must be between a second and 30 days. With `zero` it may also be 0.
    """
    whole = text
    if fraction := re.fullmatch(r"(\d{1,2}[.,]\d{1,2}) ?([hm])", text):
        whole = f"{round(float(fraction[1].replace(',', '.')) * _SECONDS[fraction[2]])}s"
    try:
        seconds = parse_duration(whole).total_seconds()
    except ValueError as error:
        raise BadInput(str(error)) from None
    if not (seconds or zero) or seconds > 30 * 86400:
        raise BadInput(f"'{text}' must be between a second and 30 days")
    return seconds
