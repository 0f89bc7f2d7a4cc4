"""Who has which seat and home, from one edit of the roster to the next. Pure."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import count
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from olympiad.config.people.draw import deal
from olympiad.config.people.names_alike import are_alike
from olympiad.config.people.roster import Row, fold
from olympiad.config.people.roster_columns import bare
from olympiad.prose import listed


class Ambiguous(Exception):
    """The roster's rows cannot be matched to the people of the seating. Its arguments say why."""


class Person(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str
    seat: Annotated[int, Field(ge=1)]
    home: Annotated[str, Field(pattern=r"^person-[0-9a-f]{10}$")]
    """The name of their home, which they keep if their seat changes.

    Their password derives from it.
    """
    group: str = ""
    ip: str = ""
    pool: str | None = None
    present: bool = True
    """Whether they are still on the roster.

    Those who have left are kept, so that nobody else is given their home.
    """
    code: str = ""
    listed_as: str = ""
    """After `seat rename`, their old name, which the roster may still have."""
    details: dict[str, str] = {}
    replaced: bool = False
    """Whether `seat rename` showed this entry to be a duplicate of another person.

    No row of the roster is ever matched to such an entry.
    """

    def showing(self, headings: Sequence[str]) -> "Person":
        """A copy that has only these details."""
        had = {bare(heading): value for heading, value in self.details.items()}
        kept = {each: had[key] for each in headings if (key := bare(each)) in had}
        return self.model_copy(update={"details": kept})


class Seating(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    version: Literal[1] = 1
    draw: str | None = None
    apart: str | None = None
    details: tuple[str, ...] | None = None
    """The headings of the details that may be shown.

    It is None in files from releases that chose the details without asking the organiser.
    """
    people: tuple[Person, ...] = ()

    def showing(self, headings: Sequence[str]) -> "Seating":
        """A copy in which everyone has only these details, including those who have left."""
        people = tuple(one.showing(headings) for one in self.people)
        return self.model_copy(update={"details": tuple(headings), "people": people})


def seat_id(number: int) -> str:
    return f"seat-{number:02}"


def reseat(
    before: Seating,
    batches: Sequence[Sequence[Row]],
    draw: str | None,
    apart: str | None = None,
    *,
    renumber: bool = False,
) -> Seating:
    """Work out the seating for the roster's present rows, starting from the seating `before`.

    Known people keep their seats. Newcomers get numbers that nobody has had, one batch after
    another, where a batch is the rows of one role. If the `draw` is new, everyone is seated afresh.

    `apart` is the folded heading of the column by which a draw separates people. With `renumber`,
    everyone keeps their home but is seated afresh.
    """
    rows = [row for batch in batches for row in batch]
    known = recognise(rows, before.people)
    homes, taken = {row: person.home for row, person in known.items()}, _homes(before.people)
    offered: dict[str, Iterator[str]] = {}
    for row in rows:
        if row not in homes:
            offers = offered.setdefault(fold(row.name), _homes_for(row.name))
            homes[row] = next(home for home in offers if home not in taken)
            taken.add(homes[row])

    afresh = renumber or (draw is not None and (draw, apart) != (before.draw, before.apart))
    seats = _settled(rows, {} if afresh else known)
    staying = _homes(list(known.values()))
    gone = [person for person in before.people if person.home not in staying]
    held = {*seats.values(), *(() if afresh else (one.seat for one in gone if not one.replaced))}
    free = (number for number in count(1) if number not in held)
    kinds = {row: fold(row.cells.get(apart, "")) for row in rows} if apart else {}
    for batch in batches:
        drawn = sorted(batch, key=lambda row: _sha256(f"{draw}/{homes[row]}")) if draw else batch
        seats |= deal([row for row in drawn if row not in seats], free, seats, kinds)

    in_order = sorted(rows, key=seats.__getitem__)
    people = [_person(row, seats[row], homes[row], known.get(row)) for row in in_order]
    people += [person.model_copy(update={"present": False}) for person in gone]
    draw, apart = (draw, apart) if draw else (before.draw, before.apart)
    return Seating(draw=draw, apart=apart, details=before.details, people=tuple(people))


def _person(row: Row, seat: int, home: str, was: Person | None) -> Person:
    renamed = was if was and was.listed_as == row.name else None
    return Person(
        name=renamed.name if renamed else row.name,
        listed_as=row.name if renamed else "",
        seat=seat,
        home=home,
        group=row.group,
        ip=row.ip,
        pool=was.pool if was else None,
        code=row.code,
        details=dict(row.details),
    )


def _settled(rows: Sequence[Row], known: dict[Row, Person]) -> dict[Row, int]:
    """The seats that are already decided: the roster gives them, or people had them before."""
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
    """Match rows of the roster to known people: by their code, or else by their name.

    Rows of new people are left out. As a last resort, the column `name` is tried by itself. That is
    all that the seating has of a name if the roster's other name columns were not read then.
    """
    people = [person for person in people if not person.replaced]
    known = _by_code(rows, people)
    found, has_codes = _homes(list(known.values())), any(row.code for row in rows)
    # Someone who has left, and a namesake with another code, are two people.
    left = [p for p in people if p.home not in found and (p.present or not (p.code and has_codes))]
    known |= _pair([row for row in rows if row not in known], left, lambda row: row.name)
    found = _homes(list(known.values()))
    new = [row for row in rows if row not in known and row.cells.get("name", row.name) != row.name]
    left = [person for person in people if person.home not in found and person.present]
    return known | _pair(new, left, lambda row: row.cells["name"])


def is_called(person: Person, name: str) -> bool:
    """Whether the name could be the person's, allowing for a different spelling."""
    return name in (person.name, person.listed_as) or are_alike(name, person.name)


def _by_code(rows: Sequence[Row], people: Sequence[Person]) -> dict[Row, Person]:
    """Match rows to the people who have the same codes.

    The code of someone who has left may have passed to a new person, so for them the name must
    match too. A roster whose codes have shifted against its names is refused, because everyone
    would get a stranger's home.
    """
    present = {one.code: one for one in people if one.code and one.present}
    known = {row: present[row.code] for row in rows if row.code in present}
    others = {row.code: row for row in rows if row.code and row not in known}
    for one in people:
        if (row := others.get(one.code)) and is_called(one, row.name):
            known[row] = one
    changed = {
        row: one
        for row, one in known.items()
        if fold(row.name) not in (fold(one.name), fold(one.listed_as))
    }
    kept = _homes([one for row, one in known.items() if row not in changed])
    unplaced = {fold(one.name): one for one in people if one.present and one.home not in kept}
    for row, one in changed.items():
        if namesake := unplaced.get(fold(row.name)):
            raise Ambiguous(
                f"row {row.number}: the code {row.code} was {one.name}'s, and {row.name} had "
                f"{namesake.code or 'none'}. If the codes were given out anew, set "
                "seats.rosterColumns.code to [] for one run of `olympiad plan`"
            )
    return known


def _pair(
    rows: Sequence[Row], people: Sequence[Person], name_of: Callable[[Row], str]
) -> dict[Row, Person]:
    namesakes: dict[str, tuple[list[Row], list[Person]]] = defaultdict(lambda: ([], []))
    for row in rows:
        namesakes[fold(name_of(row))][0].append(row)
    listed_names = set(namesakes)
    for person in people:
        is_listed = fold(person.name) in listed_names
        namesakes[fold(person.name if is_listed else person.listed_as)][1].append(person)
    return {row: person for both in namesakes.values() for row, person in _tell_apart(*both)}


_Trait = Callable[[Row | Person], Hashable]
_TRAITS: tuple[_Trait, ...] = (
    lambda one: (fold(one.group), one.seat),
    lambda one: (fold(one.group), one.ip),
    lambda one: fold(one.group),
)
_OF_THOSE_PRESENT: tuple[_Trait, ...] = (lambda one: one.seat, lambda one: one.ip, lambda _: 0)
"""Weaker likenesses, which are tried only on people who are still on the roster.

Someone who has left is never matched to a namesake in another group.
"""


def _tell_apart(rows: list[Row], people: list[Person]) -> Iterator[tuple[Row, Person]]:
    """Match up the rows and the people who all have one name, trying the surest likeness first."""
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
    """Yield candidate names for a person's home.

    They derive from the person's name, so that nobody gets a stranger's home even if the seating
    file is lost.
    """
    return (f"person-{_sha256(f'{fold(name)}/{number}')[:10]}" for number in count(1))


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
