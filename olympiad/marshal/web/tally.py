"""Counting refused logins, so that a flood of them makes only a few entries in the journal."""

import threading
from dataclasses import dataclass
from typing import Any

SINGLY = 5
"""A seat's first refusals, up to this many, each get a journal entry at once."""
_FIRST_GAP_SECONDS, _LONGEST_GAP_SECONDS = 60, 3600
_MOST_ADDRESSES = 5


@dataclass
class _Series:
    """One kind of refusal at one seat, until the longest gap passes without any."""

    last_at: float
    singles: int = 0
    gap: float = _FIRST_GAP_SECONDS
    summary: dict[str, Any] | None = None


class Tally:
    """The count of refused logins.

    After the first few, one entry sums up a minute's, the next two minutes', and so on.
    """

    def __init__(self) -> None:
        self._series: dict[tuple[str, str], _Series] = {}
        self._singles: list[dict[str, Any]] = []
        self._lock = threading.Lock()

    def count(self, kind: str, seat: str, home: str, address: str, now: float) -> None:
        entry = {"kind": kind, "seat": seat, "home": home, "address": address, "at": now}
        with self._lock:
            series = self._series.setdefault((kind, home), _Series(now))
            series.last_at = now
            if series.singles < SINGLY:
                series.singles += 1
                self._singles.append(entry)
                return
            summary = series.summary or {**entry, "since": now, "count": 0, "addresses": []}
            addresses = [*dict.fromkeys([*summary["addresses"], address])][:_MOST_ADDRESSES]
            count = summary["count"] + 1
            series.summary = {**summary, "at": now, "count": count, "addresses": addresses}

    def due(self, now: float) -> list[dict[str, Any]]:
        """The entries to write now. Each is given once."""
        with self._lock:
            entries, self._singles = self._singles, []
            for key, series in list(self._series.items()):
                if series.summary and now >= series.summary["since"] + series.gap:
                    entries.append(series.summary)
                    series.summary, series.gap = None, min(2 * series.gap, _LONGEST_GAP_SECONDS)
                elif not series.summary and now > series.last_at + _LONGEST_GAP_SECONDS:
                    del self._series[key]
            return entries
