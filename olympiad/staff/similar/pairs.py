"""Finding the pairs among one task's works that are most alike, and their passages. Pure."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from olympiad.staff.similar.symbols import RUN, Numbers, Symbols
from olympiad.staff.similar.texts import Text

_LEAST_SHARED = 3 * RUN
"""A pair must share so many symbols. Honest work has a few lines in common by chance."""
_SMALLEST_CROWD, _LARGEST_GAP, _MOST_PLACES = 5, 3, 20


class Line(NamedTuple):
    place: str
    number: int
    source: str
    is_shared: bool


@dataclass(frozen=True)
class Pair:
    who: tuple[str, str]
    shares: tuple[float, float]
    """How much of each one's own work the other has too, from 0 to 1."""
    lines: int
    """How many of the first one's lines are shared."""
    passages: list[tuple[list[Line], list[Line]]]


def is_common(holders: int, everyone: int) -> bool:
    """Whether so many people have something that it must have been given to them."""
    return holders >= _SMALLEST_CROWD and 2 * holders > everyone


def most_alike(
    works: Mapping[str, Sequence[Text]], starter: Sequence[Text], most: int
) -> list[Pair]:
    """The pairs that share the most, where what few others have counts for more."""
    names, own = sorted(works), _own_parts(works, starter)
    prints = [own[name].fingerprints() for name in names]
    shared = _shared_weights([np.unique(each) for each in prints])
    # A long work shares more by chance, so the share of the shorter one counts as well.
    totals = shared.diagonal()
    likeness = np.triu(shared**2 / np.minimum.outer(totals, totals).clip(min=1), 1)
    ranked = np.argsort(-likeness.round(6), axis=None, kind="stable")[: 4 * most]
    pairs: list[Pair] = []
    for a, b in zip(*np.unravel_index(ranked, likeness.shape), strict=True):
        if len(pairs) < most and likeness[a, b]:
            matches = [*_matches(prints[a].tolist(), prints[b].tolist())]
            if sum(each.length for each in matches) >= _LEAST_SHARED:
                pairs.append(_pair((names[a], names[b]), own[names[a]], own[names[b]], matches))
    return pairs


def _own_parts(works: Mapping[str, Sequence[Text]], starter: Sequence[Text]) -> dict[str, Symbols]:
    """Each work, less what the starter has and then less what most people have."""
    given, cells = Symbols.of(starter).fingerprints(), {text.source for text in starter}
    own = {name: Symbols.of([t for t in it if t.source not in cells]) for name, it in works.items()}
    own = {name: it.without(np.isin(it.fingerprints(), given)) for name, it in own.items()}
    prints = {name: it.fingerprints() for name, it in own.items()}
    every = np.concatenate([given[:0], *map(np.unique, prints.values())])
    values, counts = np.unique(every, return_counts=True)
    crowds = [count for count in range(len(works) + 1) if is_common(count, len(works))]
    common = values[np.isin(counts, crowds)]
    return {name: it.without(np.isin(prints[name], common)) for name, it in own.items()}


def _shared_weights(prints: Sequence[Numbers]) -> NDArray[np.float64]:
    """For each two works, the sum of the weights of the fingerprints that both have."""
    everyone, sizes = len(prints), [*map(len, prints)]
    values = np.concatenate([np.empty(0, np.int64), *prints])
    order = np.argsort(values, kind="stable")
    owners = np.repeat(np.arange(everyone, dtype=np.int32), sizes)[order]
    _, starts, counts = np.unique(values[order], return_index=True, return_counts=True)
    is_shared, shared = counts > 1, np.zeros((everyone, everyone))
    spans = zip(starts[is_shared].tolist(), counts[is_shared].tolist(), strict=True)
    for packed, number in Counter(owners[at : at + n].tobytes() for at, n in spans).items():
        holders = np.frombuffer(packed, np.int32)
        shared[np.ix_(holders, holders)] += number * log(everyone / (len(holders) - 1))
    alone = np.bincount(owners[starts[~is_shared]], minlength=everyone)
    shared += np.diag(alone * log(max(everyone, 1)))
    return shared


class _Match(NamedTuple):
    left: int
    right: int
    length: int


def _matches(left: list[int], right: list[int]) -> Iterator[_Match]:
    """Go through one work's fingerprints, and take the longest match in the other at each."""
    places, at = defaultdict[int, list[int]](list), 0
    for place, each in enumerate(right):
        places[each].append(place)

    def match_at(place: int) -> _Match:
        runs, most = 1, min(len(left) - at, len(right) - place)
        while runs < most and left[at + runs] == right[place + runs]:
            runs += 1
        return _Match(at, place, runs + RUN - 1)

    while at < len(left):
        found = map(match_at, places.get(left[at], [])[:_MOST_PLACES])
        if longest := max(found, key=lambda each: each.length, default=None):
            yield longest
        at += longest.length if longest else 1


def _pair(who: tuple[str, str], left: Symbols, right: Symbols, matches: list[_Match]) -> Pair:
    covered = np.zeros(len(left.string), bool), np.zeros(len(right.string), bool)
    passages: list[tuple[list[int], list[int]]] = []
    for a, b, length in matches:
        covered[0][a : a + length] = covered[1][b : b + length] = True
        lines = left.lines[a : a + length].tolist(), right.lines[b : b + length].tolist()
        gaps = [
            new[0] - old[-1] for it in passages[-1:] for old, new in zip(it, lines, strict=True)
        ]
        if not gaps or not all(0 <= gap <= _LARGEST_GAP for gap in gaps):
            passages.append(([], []))
        for old, new in zip(passages[-1], lines, strict=True):
            old += new
    sources = _lines(left.texts), _lines(right.texts)
    return Pair(
        who,
        shares=(float(covered[0].mean()), float(covered[1].mean())),
        lines=len(np.unique(left.lines[covered[0]])),
        passages=[(_excerpt(sources[0], a), _excerpt(sources[1], b)) for a, b in passages],
    )


def _lines(texts: Sequence[Text]) -> list[Line]:
    return [
        Line(text.place, number, source, is_shared=False)
        for text in texts
        for number, source in enumerate(text.source.split("\n"), 1)
    ]


def _excerpt(lines: list[Line], shared: list[int]) -> list[Line]:
    """The shared lines, with those just before them, where a copied comment would be."""
    marked = {*shared}
    near = {at - back for at in marked for back in range(_LARGEST_GAP)}
    places = {lines[at].place for at in marked}
    shown = (at for at in sorted(near) if at >= 0 and lines[at].place in places)
    return [lines[at]._replace(is_shared=at in marked) for at in shown]
