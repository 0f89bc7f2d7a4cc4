"""Choosing a limited number of a home's files so that no folder crowds out another. Pure."""

from collections import defaultdict
from collections.abc import Mapping, Sequence


def allot(files: Mapping[str, Sequence[str]], most: int) -> dict[str, int]:
    """How many to take from each folder. `files` has every folder, each after the one above it.

    A folder divides its share equally between its own files and each folder in it. What one of
    them does not need goes to the others.
    """
    needs = {folder: len(names) for folder, names in files.items()}
    totals, inner = dict(needs), defaultdict(list)
    for folder in filter(None, reversed(list(files))):
        above = folder.rpartition("/")[0]
        totals[above] += totals[folder]
        inner[above].append(folder)

    shares, taken = {"": most}, dict[str, int]()
    for folder in files:
        left = shares[folder]
        claims = sorted(
            [(needs[folder], folder), *((totals[each], each) for each in inner[folder])]
        )
        for number, (need, claimant) in enumerate(claims):
            share = min(need, -(-left // (len(claims) - number)))
            (taken if claimant == folder else shares)[claimant] = share
            left -= share
    return taken
