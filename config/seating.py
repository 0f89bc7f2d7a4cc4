"""Who has which seat and home, from one edit of the roster to the next. Pure."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import count
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from olympiad.config.roster import Row, fold
from olympiad.prose import listed


class Ambiguous(Exception):
    """The roster cannot be matched to the seating. Its argument says why."""


class Person(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    seat: Annotated[int, Field(ge=1)]
    home: Annotated[str, Field(pattern=r"^person-[0-9a-f]{10}$")]
    """It goes with the person, and their password derives from it."""
    group: str = ""
    ip: str = ""
    pool: str | None = None
    present: bool = True
    """Someone who has left is remembered, so that nobody is given their home."""


class Seating(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    version: Literal[1] = 1
    draw: str | None = None
    people: tuple[Person, ...] = ()


def reseat(before: Seating, batches: Sequence[Sequence[Row]], draw: str | None) -> Seating:
    """Newcomers get numbers that are nobody's, one batch after another. A new draw moves all."""
    rows = [row for batch in batches for row in batch]
    known = recognise(rows, before.people)
    homes, taken = {row: person.home for row, person in known.items()}, _homes(before.people)
    offered: dict[str, Iterator[str]] = {}
    for row in rows:
        if row not in homes:
            offers = offered.setdefault(fold(row.name), _homes_for(row.name))
            homes[row] = next(home for home in offers if home not in taken)
            taken.add(homes[row])

    afresh = draw not in (None, before.draw)
    seats = _settled(rows, {} if afresh else known)
    staying = _homes(list(known.values()))
    gone = [person for person in before.people if person.home not in staying]
    held = {*seats.values(), *(() if afresh else (person.seat for person in gone))}
    free = (number for number in count(1) if number not in held)
    for batch in batches:
        drawn = sorted(batch, key=lambda row: _sha256(f"{draw}/{homes[row]}")) if draw else batch
        seats |= {row: next(free) for row in drawn if row not in seats}

    pools = {row: person.pool for row, person in known.items()}
    people = [
        Person(
            name=row.name,
            seat=seats[row],
            home=homes[row],
            group=row.group,
            ip=row.ip,
            pool=pools.get(row),
        )
        for row in sorted(rows, key=seats.__getitem__)
    ]
    people += [person.model_copy(update={"present": False}) for person in gone]
    return Seating(draw=draw or before.draw, people=tuple(people))


def _settled(rows: Sequence[Row], known: dict[Row, Person]) -> dict[Row, int]:
    """The seats that the roster gives, or that people had."""
    owners = {row.seat: row for row in rows if row.seat}
    for row, person in sorted(known.items(), key=lambda pair: not pair[1].present):
        owner = row if row.seat else owners.setdefault(person.seat, row)
        if owner is not row and person.present:
            raise Ambiguous(
                f"row {owner.number}: seat {person.seat} is {row.name}'s; "
                f"give row {row.number} another in the column 'seat'"
            )
    return {row: seat for seat, row in owners.items()}


def recognise(rows: Sequence[Row], people: Sequence[Person]) -> dict[Row, Person]:
    """The person that each row is, for those that are known.

    A release that read the column `name` alone has recorded that part of a name.
    """
    known = _pair(rows, people, lambda row: row.name)
    found = _homes(list(known.values()))
    new = [row for row in rows if row not in known and row.cells.get("name", row.name) != row.name]
    left = [person for person in people if person.home not in found and person.present]
    return known | _pair(new, left, lambda row: row.cells["name"])


def _pair(
    rows: Sequence[Row], people: Sequence[Person], name_of: Callable[[Row], str]
) -> dict[Row, Person]:
    namesakes: dict[str, tuple[list[Row], list[Person]]] = defaultdict(lambda: ([], []))
    for row in rows:
        namesakes[fold(name_of(row))][0].append(row)
    for person in people:
        namesakes[fold(person.name)][1].append(person)
    return {row: person for both in namesakes.values() for row, person in _tell_apart(*both)}


_Trait = Callable[[Row | Person], Hashable]
_TRAITS: tuple[_Trait, ...] = (
    lambda one: (fold(one.group), one.seat),
    lambda one: (fold(one.group), one.ip),
    lambda one: fold(one.group),
)
_OF_THOSE_PRESENT: tuple[_Trait, ...] = (lambda one: one.seat, lambda one: one.ip, lambda _: 0)
"""Someone who has left, and a namesake in another group, are two people."""


def _tell_apart(rows: list[Row], people: list[Person]) -> Iterator[tuple[Row, Person]]:
    """Pair up the rows and the people of one name, by the surest likeness first."""
    passes = [(trait, present) for trait in _TRAITS for present in (True, False)]
    for trait, present in (*passes, *((trait, True) for trait in _OF_THOSE_PRESENT)):
        if not (rows and people):
            return
        alike: dict[Hashable, tuple[list[Row], list[Person]]] = defaultdict(lambda: ([], []))
        for row in rows:
            alike[trait(row)][0].append(row)
        for person in (each for each in people if each.present == present):
            alike[trait(person)][1].append(person)
        pairs: dict[Row, Person] = {}
        for some, found in alike.values():
            # Among rows that differ in nothing, any will do.
            if len(found) <= len(some) and len({(r.group, r.ip, r.seat) for r in some}) == 1:
                pairs |= zip(some, found, strict=False)
        yield from pairs.items()
        paired = _homes(list(pairs.values()))
        rows = [row for row in rows if row not in pairs]
        people = [person for person in people if person.home not in paired]
    if rows and (seats := [person.seat for person in people if person.present]):
        raise Ambiguous(
            f"row {listed(row.number for row in rows)}: which is the {rows[0].name} of seat "
            f"{listed(seats)}? Say it in the column 'seat'"
        )


def _homes(people: Sequence[Person]) -> set[str]:
    return {person.home for person in people}


def _homes_for(name: str) -> Iterator[str]:
    """Names for a person's home.

    They derive from the name, so that even with the seating lost nobody gets a stranger's.
    """
    return (f"person-{_sha256(f'{fold(name)}/{number}')[:10]}" for number in count(1))


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
