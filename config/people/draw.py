"""Giving out seats by lot, with those who share something kept apart. Pure."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TypeVar

_T = TypeVar("_T", bound=Hashable)


def deal(
    drawn: Sequence[_T], free: Iterator[int], seated: Mapping[_T, int], kinds: Mapping[_T, str]
) -> dict[_T, int]:
    """Each free seat in turn goes to the first in the draw who is unlike both its neighbours.

    A kind that has over half of those who still wait goes first: it could not be parted later.
    The kind "" is unlike all.
    """
    if not any(kinds.get(one) for one in drawn):
        return dict(zip(drawn, free, strict=False))
    waiting, dealt = list(drawn), {}
    left, at = Counter(kinds[one] for one in drawn), {s: kinds[one] for one, s in seated.items()}
    del left[""]
    while waiting:
        seat, commonest = next(free), max(left, key=left.__getitem__)
        beside = {at.get(seat - 1), at.get(seat + 1)} - {""}
        if 2 * left[commonest] > len(waiting) and commonest not in beside:
            fit = (place for place, one in enumerate(waiting) if kinds[one] == commonest)
        else:
            fit = (place for place, one in enumerate(waiting) if kinds[one] not in beside)
        chosen = waiting.pop(next(fit, 0))
        dealt[chosen], at[seat] = seat, kinds[chosen]
        left[kinds[chosen]] -= bool(kinds[chosen])
    return dealt


def side_by_side(kinds: Mapping[int, str]) -> list[int]:
    """The seats whose next is of the same kind. `kinds` are by seat."""
    return sorted(seat for seat, kind in kinds.items() if kind and kinds.get(seat + 1) == kind)
