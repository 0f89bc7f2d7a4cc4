"""Giving out seats by lot, while keeping similar people apart. Pure."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import TypeVar

_T = TypeVar("_T", bound=Hashable)


def deal(
    drawn: Sequence[_T], free: Iterator[int], seated: Mapping[_T, int], kinds: Mapping[_T, str]
) -> dict[_T, int]:
    """Give each person in `drawn` a `free` seat, so that neighbours are of different kinds.

    A person's kind is their value in the column `seats.apart`, such as their region. Each free seat
    in turn goes to the first person in the draw whose kind differs from both neighbours'. If more
    than half of those who still wait are of one kind, one of them is preferred, because they could
    not be separated later. The empty kind may sit beside any kind.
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
    """The seats whose next seat has a person of the same kind. `kinds` is keyed by seat number."""
    return sorted(seat for seat, kind in kinds.items() if kind and kinds.get(seat + 1) == kind)
