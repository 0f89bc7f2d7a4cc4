"""`olympiad:roles` and `olympiad:groups`: the kinds of people, and what their seats get."""

import re
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from olympiad.config.people.roster import fold
from olympiad.config.stack.sections.assistant import RoleLimits
from olympiad.config.stack.sections.network import Destination
from olympiad.config.stack.sections.seats import MAX_SEATS, Seats
from olympiad.config.stack.values.environment import Environment
from olympiad.config.stack.values.extra_time import ExtraTime
from olympiad.config.stack.values.fields import (
    Bytes,
    Count,
    Millicores,
    Name,
    Section,
    Several,
    written,
)
from olympiad.marshal.hall.model import hall_spec

CONTESTANT, JURY = "contestant", hall_spec.JURY
NO_ACCESS, OTHERS = "none", "*"


class Role(Section):
    count: Annotated[Count, Field(le=MAX_SEATS)] | None = None
    """The number of further seats of this role, which belong to nobody on the roster.

    They are called `jury-01` and so on.
    """
    pool: Several[Name] = ()
    """The pools for this role's seats, instead of `seats.pool`."""
    cpu: Millicores | None = None
    """The CPU of each of this role's seats, instead of `seats.cpu`."""
    memory: Bytes | None = None
    """The memory of each of this role's seats, instead of `seats.memory`."""
    disk: Bytes | None = None
    """The size of each of this role's homes, instead of `seats.disk`."""
    guaranteed: bool | None = None
    """Whether each seat has its own place on a worker.

    Otherwise it borrows a spare place, and is stopped when a guaranteed seat needs that. By default
    only contestants are guaranteed.
    """
    timed: bool | None = None
    """Whether rounds open and close this role's seats, and their work is collected.

    By default only contestants are timed.
    """
    extra_time: ExtraTime | None = None
    """Extra time that this role has in every round, like `25%` or `30m`.

    A person's own extra time in the roster replaces it.
    """
    allow: Several[Destination] = ()
    """Destinations that this role's seats may connect to, besides those in `network.allow`."""
    internet: bool = False
    """Whether this role's seats have DNS, and may connect to every public address."""
    env: Environment = written({})
    """Environment variables for this role's seats, which add to or override `seats.env`."""
    assistant: RoleLimits | None = None
    """This role's own share of the assistant."""
    rank: int = 0
    """If a person's groups grant several roles, they get the role with the highest rank."""


def _not_reserved(name: str) -> str:
    if name in ("seat", NO_ACCESS):
        raise ValueError(f"a role cannot be called '{name}'")
    return name


Roles = dict[
    Annotated[Name, AfterValidator(_not_reserved)],
    Annotated[Role, BeforeValidator(lambda role: role or {})],
]
Groups = dict[str, Name]


@dataclass(frozen=True)
class RoleSpec:
    """A role, with the defaults filled in for whatever the stack file leaves out."""

    role: str
    each: Seats = field(hash=False)
    guaranteed: bool
    timed: bool
    allow: tuple[Destination, ...]
    internet: bool
    merit: tuple[int, ...]
    """A sort key. A person who is granted several roles gets the one with the greatest merit."""
    extra_time: hall_spec.Allowance | None = None


def specs_by_role(seats: Seats, roles: Roles) -> dict[str, RoleSpec]:
    """Every role's spec, by name. The contestants' comes first, and the rest are sorted by name."""
    names = dict.fromkeys((CONTESTANT, *sorted({JURY, *roles})))
    return {name: _spec(name, roles.get(name) or Role(), seats) for name in names}


def _spec(name: str, role: Role, seats: Seats) -> RoleSpec:
    own = {key: value for key in ("pool", "cpu", "memory", "disk") if (value := getattr(role, key))}
    each = seats.model_copy(
        update=own | {"count": None, "env": seats.env | role.env}
    )  # The count is dropped, so that changing it changes no seat.
    guaranteed = name == CONTESTANT if role.guaranteed is None else role.guaranteed
    timed = name == CONTESTANT if role.timed is None else role.timed
    merit = (role.rank, guaranteed, role.internet, each.memory, each.cpu, len(role.allow))
    return RoleSpec(
        name, each, guaranteed, timed, role.allow, role.internet, merit, role.extra_time
    )


def groups_in(cell: str) -> set[str]:
    """The folded names of the groups in a cell of the roster.

    The whole cell also counts as one group, because a group's name may hold a comma, like 'Korea,
    Republic of'.
    """
    return {fold(group) for group in (cell, *re.split("[,;|]", cell))} - {""}


def spec_for(cell: str, groups: Groups, spec: dict[str, RoleSpec]) -> RoleSpec | None:
    """The best role that the groups in a person's cell grant, or None if they get no seat.

    A group that has a role's name grants that role.
    """
    grants = {name: name for name in (*spec, NO_ACCESS)}
    grants |= {fold(group): role for group, role in groups.items()}
    granted = {grants[group] for group in groups_in(cell) if group in grants}
    granted = granted or {groups.get(OTHERS, CONTESTANT)}
    choice = [each for name, each in spec.items() if name in granted]
    return max(choice, key=lambda each: each.merit, default=None)
