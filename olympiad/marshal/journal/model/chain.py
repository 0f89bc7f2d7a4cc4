"""Checking a journal's hash chain, and reading all that can be read of a damaged one. Pure."""

import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from enum import Enum, auto
from sys import intern
from typing import Any, NamedTuple

Entry = Mapping[str, Any]
"""A journal entry. It has an `id`, a `kind`, and the time `at` which it happened."""

PRECEDES = "precedes"
"""In an entry that was written again after damage: the id of one that it first came before."""

_TYPES: Mapping[str, Any] = {"id": str, "kind": str, "at": (int, float), "previous": str}
_decode = json.JSONDecoder().raw_decode


class Harm(Enum):
    TORN = auto()
    """Bytes that are not an entry, between two entries that still link to each other."""
    GAP = auto()
    """Bytes that are not an entry, where a link of the chain is missing or no entry follows."""
    FORGED = auto()
    """A well-formed line that does not fit into the chain. No failed write can leave one."""


class Flaw(NamedTuple):
    line: int
    harm: Harm

    def __str__(self) -> str:
        damaged = f"line {self.line} is damaged"
        return {
            Harm.TORN: f"{damaged} and cannot be read; the chain holds around it",
            Harm.GAP: f"{damaged}; entries may be missing, and the one before cannot be checked",
            Harm.FORGED: f"line {self.line} does not follow from the one before it",
        }[self.harm]


@dataclass
class Chain:
    entries: list[Entry] = field(default_factory=list)
    """In the order in which they were first written."""
    flaws: list[Flaw] = field(default_factory=list)
    last: str = ""
    """The SHA-256 of the last entry's line, which the next must name as `previous`."""


def follow(lines: Iterable[bytes]) -> Chain:
    """Read a journal line by line, and note each place where its chain does not hold."""
    chain, damaged = Chain(), dict[int, None]()
    by_id: dict[str, Entry] = {}
    for number, line in enumerate(lines, 1):
        for piece, entry in _pieces(line.removesuffix(b"\n")):
            if entry is None:
                damaged[number] = None
                continue
            if not _is_entry(entry):
                chain.flaws.append(Flaw(number, Harm.FORGED))
                continue
            holds = entry["previous"] == chain.last
            if damaged:
                chain.flaws += (Flaw(n, Harm.TORN if holds else Harm.GAP) for n in damaged)
            twin = by_id.pop(entry["id"], None)
            if not (holds or damaged) or (twin and not same(twin, entry)):
                chain.flaws.append(Flaw(number, Harm.FORGED))
            kept = compact(entry)
            by_id[kept["id"]], chain.last = kept, hashlib.sha256(piece).hexdigest()
            damaged.clear()
    chain.flaws += (Flaw(number, Harm.GAP) for number in damaged)
    chain.flaws = list(dict.fromkeys(chain.flaws))
    chain.entries = _in_first_order(by_id)
    return chain


def compact(line: Entry) -> Entry:
    """The entry that a parsed line holds, in a third of the memory.

    Entries repeat their keys and most of their values, so equal strings are shared. The link to
    the previous line is left out, since it belongs to the file and not to the entry.
    """
    return {
        intern(key): intern(value) if type(value) is str else value
        for key, value in line.items()
        if key != "previous"
    }


def same(one: Entry, other: Entry) -> bool:
    """Whether two entries say the same, wherever in the chain they are."""
    links = {"previous": None, PRECEDES: None}
    return {**one, **links} == {**other, **links}


def _pieces(line: bytes) -> Iterator[tuple[bytes, Entry | None]]:
    """A line's JSON objects, and None for what lies between. Damage may have taken a line's end."""
    try:
        whole = json.loads(line.decode())
    except (ValueError, RecursionError):
        whole = None
    if isinstance(whole, dict):
        yield line, whole
        return
    text, done = line.decode("latin-1"), 0
    for start in (brace.start() for brace in re.finditer('{"', text)):
        with suppress(ValueError, RecursionError):
            found, end = _decode(text, start)
            if start >= done and _is_entry(found):
                yield from [(line[done:start], None)] * (start > done)
                yield line[start:end], found
                done = end
    if done < len(line) or not line:
        yield line[done:], None


def _is_entry(found: Entry) -> bool:
    return all(map(isinstance, map(found.get, _TYPES), _TYPES.values()))


def _in_first_order(by_id: Mapping[str, Entry]) -> list[Entry]:
    ordered: list[Entry] = []
    for entry in by_id.values():
        place = len(ordered)
        if PRECEDES in entry:
            earlier = reversed(range(place))
            place = next((n for n in earlier if ordered[n]["id"] == entry[PRECEDES]), place)
        ordered.insert(place, entry)
    return ordered
