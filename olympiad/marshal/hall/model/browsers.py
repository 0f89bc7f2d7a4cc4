"""Which browsers have lately used each seat. Each gate notes those that it serves, and the steward
merges them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

PRESENT_SECONDS = 75
"""A browser counts as present for this long, because a hidden tab may ask only once a minute."""
_MOST = 8
"""The most browsers that are remembered for one seat, since a browser can claim any identity."""
_OVERLAP_SECONDS = 5
"""Two browsers must overlap by more than this. Less may come from gates' clocks that differ, or
from the last request of a laptop that someone has just left.
"""


class Stay(NamedTuple):
    first: float
    last: float
    address: str


@dataclass
class Browsers:
    stays: dict[str, dict[str, Stay]] = field(default_factory=dict)
    """The latest stay of each browser, by seat and then by browser."""

    def note(self, seat: str, browser: str, address: str, now: float) -> None:
        self._add(seat, browser, Stay(now, now, address))

    def merge(self, stays: Mapping[str, Mapping[str, Sequence[Any]]]) -> None:
        for seat, own in stays.items():
            for browser, stay in own.items():
                self._add(seat, browser, Stay(*stay))

    def at_once(self, seat: str, now: float) -> list[str]:
        """The addresses of the browsers that use a seat at the same time. Browsers that follow one
        another do not count.
        """
        stays = [s for s in self.stays.get(seat, {}).values() if s.last > now - PRESENT_SECONDS]
        return sorted(a.address for a in stays if any(_overlap(a, b) for b in stays if b is not a))

    def _add(self, seat: str, browser: str, new: Stay) -> None:
        own = self.stays.get(seat, {})
        if old := own.get(browser):
            earlier, new = sorted((old, new), key=lambda stay: stay.last)
            if earlier.last > new.first - PRESENT_SECONDS:
                new = new._replace(first=min(earlier.first, new.first))
        latest = sorted((own | {browser: new}).items(), key=lambda pair: pair[1].last)
        self.stays[seat] = dict(latest[-_MOST:])


def _overlap(one: Stay, other: Stay) -> bool:
    return min(one.last, other.last) - max(one.first, other.first) > _OVERLAP_SECONDS
