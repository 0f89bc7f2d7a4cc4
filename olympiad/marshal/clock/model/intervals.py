"""Sets of times, each a sorted list of intervals that do not touch. Pure."""

from collections.abc import Iterable, Sequence

Interval = tuple[float, float]


def length(intervals: Iterable[Interval]) -> float:
    return sum(end - start for start, end in intervals)


def merged(intervals: Iterable[Interval]) -> list[Interval]:
    """The union of the intervals. Empty ones are left out."""
    found: list[Interval] = []
    for start, end in sorted(each for each in intervals if each[0] < each[1]):
        if found and start <= found[-1][1]:
            start, end = found[-1][0], max(end, found.pop()[1])
        found.append((start, end))
    return found


def overlap(these: Iterable[Interval], those: Sequence[Interval]) -> list[Interval]:
    return merged((max(a, c), min(b, d)) for a, b in these for c, d in those)
