"""Who is new, gone, moved or renamed from one seating to another. Pure."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from olympiad.config.people.seating import Person, seat_id


@dataclass(frozen=True)
class Change:
    kind: Literal["new", "gone", "moved", "renamed"]
    name: str
    seat: str
    was: str | None = None
    """The person's earlier seat if they moved, or their earlier name if they were renamed."""

    def __str__(self) -> str:
        return f"{self.name} ({self.seat})" + f", was {self.was}" * bool(self.was)


def changes(before: Mapping[str, Person], after: Mapping[str, Person]) -> Iterator[Change]:
    """Yield the differences between two seatings, both keyed by home.

    If nobody was seated before, nobody is reported as new.
    """
    old, new = ({home: one for home, one in it.items() if one.present} for it in (before, after))
    for home, one in old.items():
        if home not in new:
            yield Change("gone", one.name, seat_id(one.seat))
    for home, one in new.items() if old else ():
        if not (was := old.get(home)):
            yield Change("new", one.name, seat_id(one.seat))
            continue
        if was.seat != one.seat:
            yield Change("moved", one.name, seat_id(one.seat), seat_id(was.seat))
        if was.name != one.name:
            yield Change("renamed", one.name, seat_id(one.seat), was.name)
