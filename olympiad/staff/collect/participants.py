"""The people who took part in a round. The hall knows their homes, and this machine their names."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.config.people.roster import fold
from olympiad.config.people.seating import Person, seat_id
from olympiad.errors import BadInput
from olympiad.marshal.grading.model.round_record import labels
from olympiad.marshal.history.model.requests import Entrants, ListEntrants
from olympiad.prose import in_order

People = Mapping[str, Person]
"""Everyone who was ever on the roster, by home."""


@dataclass(frozen=True)
class Participant:
    id: str
    """The name of their folder or page. It is their seat, unless someone else had that seat later.
    """
    seat: str
    home: str
    name: str | None = None
    details: Mapping[str, str] = field(default_factory=dict, hash=False)


async def read_entrants(access: Access) -> dict[str | None, Entrants]:
    """The entrants of each round that has begun, by the round's name."""
    return {each.round: each for each in await marshal.ask(access, ListEntrants())}


def participants(seats: Mapping[str, str], people: People) -> list[Participant]:
    """The participants in the order of their seats. `seats` gives the seat of each home."""
    found = {}
    for home, label in labels(seats).items():
        one = people.get(home)
        about = (one.name, one.details) if one else (None, {})
        found[label] = Participant(label, seats[home], home, *about)
    places = {seat: place for place, seat in enumerate(in_order({*seats.values()}))}
    return sorted(found.values(), key=lambda each: (places[each.seat], each.id))


def seat_or_home(given: str, people: People) -> str:
    """The seat that a number names, or the home of the person with that code or name."""
    if given.isdecimal() and int(given) <= max((it.seat for it in people.values()), default=10**6):
        return seat_id(int(given))
    homes = [
        home for home, one in people.items() if fold(given) in (fold(one.code), fold(one.name))
    ]
    if len(homes) > 1:
        raise BadInput(f"several people are called {given}; give a code or a seat")
    return homes[0] if homes else seat_id(int(given)) if given.isdecimal() else given.lower()
