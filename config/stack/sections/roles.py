"""`olympiad:roles` and `olympiad:groups`: who gets what."""

import re
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from olympiad.config.people.roster import fold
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
    """Seats of this role that belong to nobody on the roster: `jury-01` and so on."""
    pool: Several[Name] = ()
    """In place of `seats.pool`."""
    cpu: Millicores | None = None
    """In place of `seats.cpu`."""
    memory: Bytes | None = None
    """In place of `seats.memory`."""
    disk: Bytes | None = None
    """In place of `seats.disk`."""
    guaranteed: bool | None = None
    """Otherwise a seat borrows spare room, and gives way. Unset, only contestants are."""
    timed: bool | None = None
    """Whether rounds open and close it, and its work is collected. Unset, only for contestants."""
    extra_time: ExtraTime | None = None
    """In every round, like `25%` or `30m`. A person's own, in the roster, takes its place."""
    allow: Several[Destination] = ()
    """Besides `network.allow`."""
    internet: bool = False
    """Whether it has DNS, and reaches every public address."""
    env: Environment = written({})
    """Laid over `seats.env`."""
    rank: int = 0
    """Of a person's several roles, the one of the highest rank applies."""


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
    """A role, with what it leaves unsaid filled in."""

    role: str
    each: Seats = field(hash=False)
    guaranteed: bool
    timed: bool
    allow: tuple[Destination, ...]
    internet: bool
    merit: tuple[int, ...]
    """Orders a person's roles, worst first."""
    extra_time: hall_spec.Allowance | None = None


def specs_by_role(seats: Seats, roles: Roles) -> dict[str, RoleSpec]:
    """Contestants first, and the rest by name."""
    names = dict.fromkeys((CONTESTANT, *sorted({JURY, *roles})))
    return {name: _spec(name, roles.get(name) or Role(), seats) for name in names}


def _spec(name: str, role: Role, seats: Seats) -> RoleSpec:
    own = {key: value for key in ("pool", "cpu", "memory", "disk") if (value := getattr(role, key))}
    each = seats.model_copy(
        update=own | {"count": None, "env": seats.env | role.env}
    )  # No seat depends on the count.
    guaranteed = name == CONTESTANT if role.guaranteed is None else role.guaranteed
    timed = name == CONTESTANT if role.timed is None else role.timed
    merit = (role.rank, guaranteed, role.internet, each.memory, each.cpu, len(role.allow))
    return RoleSpec(
        name, each, guaranteed, timed, role.allow, role.internet, merit, role.extra_time
    )


def groups_in(cell: str) -> set[str]:
    """The whole cell counts too, for the sake of 'Korea, Republic of'."""
    return {fold(group) for group in (cell, *re.split("[,;|]", cell))} - {""}


def spec_for(cell: str, groups: Groups, spec: dict[str, RoleSpec]) -> RoleSpec | None:
    """The best that a person's groups grant. A group with a role's name grants that role."""
    grants = {name: name for name in (*spec, NO_ACCESS)}
    grants |= {fold(group): role for group, role in groups.items()}
    granted = {grants[group] for group in groups_in(cell) if group in grants}
    granted = granted or {groups.get(OTHERS, CONTESTANT)}
    choice = [each for name, each in spec.items() if name in granted]
    return max(choice, key=lambda each: each.merit, default=None)
