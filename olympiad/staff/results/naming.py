"""What the entrants are called in the results. Pure."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from olympiad.config.plan.credentials import Keyring
from olympiad.staff.collect.anonymous import anonymous_id
from olympiad.staff.collect.participants import Participant


class Naming(NamedTuple):
    ids: dict[str, str]
    """What each entrant is called, by home."""
    order: Callable[[str], str] | None
    """The sort key of a home among those who tie. In anonymous results it is the id, since the
    order of the seats would say who is who.
    """


def naming(
    people: Mapping[str, Participant], rounds: Sequence[str], anonymous: Keyring | None
) -> Naming:
    if not anonymous:
        return Naming({home: each.id for home, each in people.items()}, None)
    ids = {home: anonymous_id(anonymous, "+".join(rounds), home) for home in people}
    return Naming(ids, ids.__getitem__)
