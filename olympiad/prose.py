"""Counts and lists for messages."""

from collections.abc import Iterable
from datetime import datetime
from zoneinfo import ZoneInfo


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[object], most: int = 8) -> str:
    words = [str(name) for name in names]
    rest = f" and {len(words) - most} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def in_order(seats: Iterable[str]) -> list[str]:
    """Sort seats by their numbers, so that seat-99 comes before seat-100."""
    return sorted(seats, key=lambda seat: (seat.rpartition("-")[0], len(seat), seat))


def printable(text: str, most: int = 300) -> str:
    """Shorten text and blank its control characters, so that what comes from a seat cannot steer
    the organiser's terminal.
    """
    return "".join(each if each.isprintable() else " " for each in text[:most]).strip()


def local(moment: float, timezone: str, form: str = "%Y-%m-%d %H:%M:%S") -> str:
    return datetime.fromtimestamp(moment, ZoneInfo(timezone)).strftime(form)
