"""`HallSpec`: all that the marshal is told of the stack file. It holds no names.

It is a stored format, in the ConfigMap `roll`. A reader skips fields that it does not know, so
adding one with a default needs no new version; changing what one means does.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, TypeVar

VERSION = 2
SEAT_PORT = 8888
STAFF_ROLES = INVIGILATOR, JURY, CHIEF = "invigilator", "jury", "chief"
"""Each may do all that those before it may. `JURY` is also the role of the jury's seats."""
DESK_HOST, WALL_HOST = "desk", "wall"
LOGIN_HOST = "login"
"""Before the domain. A wildcard certificate does not cover the domain itself."""

_KEY, _KEY_OF_VERSION_1 = "roll-2", "roll"
_T = TypeVar("_T")


class LaterRelease(Exception):
    """The spec has a version that this release cannot read."""


@dataclass(frozen=True)
class Place:
    home: str
    timed: bool
    disk: int
    ip: str = ""
    role: str = ""
    """Like `pool`, it is empty in version 1."""
    pool: str = ""

    @property
    def is_the_jurys(self) -> bool:
        """Whether it reads every round's tasks beforehand."""
        return self.role == JURY and not self.timed


@dataclass(frozen=True)
class Round:
    name: str
    seconds: float
    start: float | None = None
    review: float = 0
    """Seconds of read-only access after it."""
    required: tuple[str, ...] = ()
    """Globs of the paths in a home that make up the answer."""
    reset: bool | None = True
    """Whether the homes are reset before it. An earlier release wrote None for unset, and took
    that for false."""


@dataclass(frozen=True)
class Allowance:
    """Extra time that someone has in every round."""

    share: float = 0
    seconds: float = 0

    def of(self, length: float) -> float:
        return float(round(length * self.share + self.seconds))


@dataclass(frozen=True)
class Keeping:
    every: float
    size: int
    file_size: int


@dataclass(frozen=True)
class HallSpec:
    name: str
    domain: str
    port: int
    places: Mapping[str, Place]
    """By seat."""
    rounds: tuple[Round, ...]
    keeping: Keeping
    fingerprints: Mapping[str, str] = field(default_factory=dict)
    """Of what must not change while a round runs."""
    rescue_after: float = 20
    """Seconds of a worker's silence."""
    version: int = VERSION
    staff: Mapping[str, str] = field(default_factory=dict)
    """The role of each login of the desk."""
    timezone: str = "UTC"
    spare: Mapping[str, int] = field(default_factory=dict)
    """By pool, the places that no seat has or borrows."""
    practice: tuple[str, ...] = ()
    """The rounds whose work may go uncollected."""
    allowances: Mapping[str, Allowance] = field(default_factory=dict)
    """By home."""
    login_from: tuple[str, ...] = ()
    """The networks from which it can be used. None means any."""
    details: Mapping[str, str] = field(default_factory=dict)
    """By seat, what the desk shows of its person."""
    round_passwords: bool = False
    """Whether its gates take each round's own passwords. Those of earlier releases do not."""

    @property
    def timed(self) -> dict[str, Place]:
        """The places that rounds apply to."""
        return {seat: place for seat, place in self.places.items() if place.timed}

    @property
    def has_a_jury(self) -> bool:
        return any(place.is_the_jurys for place in self.places.values())

    def url(self, host: str) -> str:
        return f"https://{host}.{self.domain}" + ("" if self.port == 443 else f":{self.port}")

    def dumps(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)

    @classmethod
    def loads(cls, text: str) -> "HallSpec":
        raw = {"version": 1} | json.loads(text)
        if raw["version"] > VERSION:
            raise LaterRelease("a later release of olympiad deployed this hall; use that one")
        raw["places"] = {seat: from_json(Place, place) for seat, place in raw["places"].items()}
        raw["rounds"] = tuple(
            from_json(Round, each | {"required": tuple(each.get("required", ()))})
            for each in raw["rounds"]
        )
        raw |= {name: tuple(raw.get(name, ())) for name in ("practice", "login_from")}
        allowances = raw.get("allowances", {}).items()
        raw["allowances"] = {home: from_json(Allowance, each) for home, each in allowances}
        return from_json(cls, raw | {"keeping": from_json(Keeping, raw["keeping"])})

    def to_data(self) -> dict[str, str]:
        """A ConfigMap's data, which the pods that an upgrade has yet to replace can read too."""
        return {_KEY: self.dumps(), _KEY_OF_VERSION_1: self._as_version_1()}

    @classmethod
    def from_data(cls, data: Mapping[str, str]) -> "HallSpec":
        return cls.loads(data.get(_KEY) or data[_KEY_OF_VERSION_1])

    def _as_version_1(self) -> str:
        """Its readers fail on any other field. They would obey a `start` that has passed, so they
        are given none, and follow the start that the steward records."""
        raw = asdict(self)
        old = _only(raw, "name", "domain", "port", "fingerprints", "rescue_after")
        old["keeping"] = _only(raw["keeping"], "every", "size", "file_size")
        old["rounds"] = [_only(each, "name", "seconds", "review") for each in raw["rounds"]]
        old["places"] = {
            seat: _only(place, "home", "timed", "disk", "ip")
            for seat, place in raw["places"].items()
        }
        return json.dumps(old, sort_keys=True)


def from_json(kind: type[_T], raw: Mapping[str, Any]) -> _T:
    """A dataclass, from those of the fields that it has."""
    return kind(**_only(raw, *(each.name for each in fields(kind))))  # type: ignore[arg-type]


def _only(raw: Mapping[str, Any], *names: str) -> dict[str, Any]:
    return {name: raw[name] for name in names if name in raw}
