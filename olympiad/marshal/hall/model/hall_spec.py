"""`HallSpec`: all that the marshal is told of the stack file. It holds no person's name.

It is a stored format, in the ConfigMap `roll`. A reader skips fields that it does not know, so
adding one with a default needs no new version; changing what one means does.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from functools import lru_cache
from typing import Any, TypeVar

from olympiad.marshal.assistant.model.settings import AssistantSpec
from olympiad.marshal.hall.model.config_map_text import MOST_PLAIN_BYTES, pack, unpack
from olympiad.marshal.results.model.rulebook import Rulebook

VERSION = 2
SEAT_PORT = 8888
STAFF_ROLES = INVIGILATOR, JURY, CHIEF = "invigilator", "jury", "chief"
"""Each role may do all that the roles before it may. `JURY` is also the role of a jury's seat."""
DESK_HOST, WALL_HOST = "desk", "wall"
LOGIN_HOST = "login"
"""The login page is at login.DOMAIN, since a wildcard certificate does not cover DOMAIN itself."""

_KEY, _KEY_OF_VERSION_1 = "roll-2", "roll"
_T = TypeVar("_T")


class LaterRelease(Exception):
    """The spec has a version that this release cannot read."""


@dataclass(frozen=True)
class Place:
    """One seat. It is `timed` if rounds open and close it, as they do a contestant's."""

    home: str
    timed: bool
    disk: int
    ip: str = ""
    role: str = ""
    """`role` and `pool` are empty in version 1."""
    pool: str = ""

    @property
    def is_the_jurys(self) -> bool:
        """Whether this is a jury's seat, which can read every round's tasks beforehand."""
        return self.role == JURY and not self.timed


@dataclass(frozen=True)
class Round:
    name: str
    seconds: float
    start: float | None = None
    review: float = 0
    """For how many seconds after the round contestants can still read their files."""
    required: tuple[str, ...] = ()
    """Globs of the paths in a home that make up the answer."""
    reset: bool | None = True
    """Whether the homes are reset before the round. An earlier release wrote None if the organiser
    had not said, which means false."""


@dataclass(frozen=True)
class Allowance:
    """Extra time that someone has in every round."""

    share: float = 0
    seconds: float = 0

    def of(self, length: float) -> float:
        """The extra seconds in a round that is `length` seconds long."""
        return float(round(length * self.share + self.seconds))


@dataclass(frozen=True)
class Keeping:
    """The settings of history: seconds between snapshots, and bytes kept of a home and a file."""

    every: float
    size: int
    file_size: int


@dataclass(frozen=True)
class Sizes:
    """How the pod of one role's seat differs on an extra slice, in Kubernetes' own terms."""

    own: Mapping[str, str]
    """The resources that it asks for on a full place."""
    extra: Mapping[str, str]
    variables: Mapping[str, str]
    """The environment variables that have other values there."""
    volumes: Mapping[str, str]
    """The size limit there of each volume that is in memory."""


@dataclass(frozen=True)
class Extra:
    """A pool's places on extra slices, which are smaller than a seat's."""

    count: int
    stretch: float
    """How many times longer work may take there. It is 2 at half speed."""
    profile: str = ""
    """The MIG profile of those slices, like `1g.20gb`."""
    cpu: int = 0
    """The CPU of one extra place, in thousandths of a core."""
    memory: int = 0
    roles: Mapping[str, Sizes] = field(default_factory=dict)

    @property
    def resource(self) -> str:
        return f"nvidia.com/mig-{self.profile}"


@dataclass(frozen=True)
class HallSpec:
    name: str
    domain: str
    port: int
    places: Mapping[str, Place]
    """The place of each seat, by its id."""
    rounds: tuple[Round, ...]
    keeping: Keeping
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    """A hash of each thing that must not change while a round runs, such as a seat, by its name."""
    rescue_after: float = 20
    """For how many seconds a worker must be silent before its seats are moved."""
    version: int = VERSION
    staff: Mapping[str, str] = field(default_factory=dict)
    """The role of each login of the desk."""
    timezone: str = "UTC"
    spare: Mapping[str, int] = field(default_factory=dict)
    """By pool, the places that no seat has or borrows."""
    practice: tuple[str, ...] = ()
    """The rounds whose work may go uncollected."""
    allowances: Mapping[str, Allowance] = field(default_factory=dict)
    """The extra time of each person who has some, by home."""
    login_from: tuple[str, ...] = ()
    """The networks from which the login page can be used. If there are none, any can."""
    details: Mapping[str, str] = field(default_factory=dict)
    """By seat, what the desk shows of its person."""
    round_passwords: bool = False
    """Whether the gates accept each round's own passwords. Gates of earlier releases do not."""
    extra: Mapping[str, Extra] = field(default_factory=dict)
    """The extra places of each pool that has some."""
    rulebook: Rulebook = field(default_factory=Rulebook)
    spoken: Mapping[str, str] = field(default_factory=dict)
    """The code of the language of each person who has one, by home."""
    languages_digest: str = ""
    """A hash of the texts that the organiser has added to the pages, if they have added any."""
    assistant: AssistantSpec | None = None

    @property
    def timed(self) -> dict[str, Place]:
        """The places that rounds apply to."""
        return {seat: place for seat, place in self.places.items() if place.timed}

    @property
    def has_a_jury(self) -> bool:
        return any(place.is_the_jurys for place in self.places.values())

    def sizes(self, seat: str) -> Sizes | None:
        """That seat's two sizes, or None if it cannot go on an extra slice."""
        place = self.places.get(seat)
        extra = self.extra.get(place.pool) if place else None
        return extra.roles.get(place.role) if place and extra else None

    def url(self, host: str) -> str:
        return f"https://{host}.{self.domain}" + ("" if self.port == 443 else f":{self.port}")

    def dumps(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)

    @classmethod
    def loads(cls, text: str) -> "HallSpec":
        import cattrs  # Not at the top, since reading a stack file has no use for it.

        raw = {"version": 1} | json.loads(text)
        if raw["version"] > VERSION:
            raise LaterRelease("a later release of olympiad deployed this hall; use that one")
        return cattrs.structure(raw, cls)

    def to_data(self) -> dict[str, str]:
        """The data of the ConfigMap.

        It has a copy in version 1, for pods that an upgrade has yet to replace. A hall of thousands
        of seats has no room for that, and its spec is compressed.
        """
        plain = {_KEY: self.dumps(), _KEY_OF_VERSION_1: self._as_version_1()}
        fits = sum(map(len, plain.values())) <= MOST_PLAIN_BYTES
        return plain if fits else {_KEY: pack(plain[_KEY])}

    @classmethod
    def from_data(cls, data: Mapping[str, str]) -> "HallSpec":
        return _read(data.get(_KEY) or data[_KEY_OF_VERSION_1])

    def _as_version_1(self) -> str:
        """The spec as the first release wrote it, whose pods fail on any other field.

        They would obey a `start` that has passed, so they are given none, and follow the start that
        the steward records.
        """
        raw = asdict(self)
        old = _only(raw, "name", "domain", "port", "fingerprints", "rescue_after")
        old["keeping"] = _only(raw["keeping"], "every", "size", "file_size")
        old["rounds"] = [_only(each, "name", "seconds", "review") for each in raw["rounds"]]
        old["places"] = {
            seat: _only(place, "home", "timed", "disk", "ip")
            for seat, place in raw["places"].items()
        }
        return json.dumps(old, sort_keys=True)


@lru_cache(maxsize=1)
def _read(stored: str) -> HallSpec:
    """Parse the stored spec. It is cached, since every order makes each pod reread the state."""
    return HallSpec.loads(unpack(stored))


def speed(stretch: float) -> str:
    """How fast an extra place is beside a seat's own, in words."""
    return "half speed" if stretch == 2 else f"{1 / stretch:.0%} of full speed"


def from_json(kind: type[_T], raw: Mapping[str, Any]) -> _T:
    """Make a dataclass from a JSON object, skipping any key that is not one of its fields."""
    return kind(**_only(raw, *(each.name for each in fields(kind))))  # type: ignore[arg-type]


def _only(raw: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: raw[name] for name in names if name in raw}
