"""All that the marshal is told of the stack file. It holds no names."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field

SEAT_PORT = 8888
LOGIN_HOST = "login"
"""Before the domain. A wildcard certificate does not cover the domain itself."""


@dataclass(frozen=True)
class Place:
    home: str
    timed: bool
    disk: int
    ip: str = ""


@dataclass(frozen=True)
class Round:
    name: str
    seconds: float
    start: float | None = None
    review: float = 0
    """Seconds of read-only access after it."""


@dataclass(frozen=True)
class Keeping:
    every: float
    size: int
    file_size: int


@dataclass(frozen=True)
class Roll:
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

    @property
    def timed(self) -> dict[str, Place]:
        """The places that rounds apply to."""
        return {seat: place for seat, place in self.places.items() if place.timed}

    def url(self, host: str) -> str:
        return f"https://{host}.{self.domain}" + ("" if self.port == 443 else f":{self.port}")

    def dumps(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)

    @classmethod
    def loads(cls, text: str) -> "Roll":
        raw = json.loads(text)
        raw["places"] = {seat: Place(**place) for seat, place in raw["places"].items()}
        raw["rounds"] = tuple(Round(**each) for each in raw["rounds"])
        return cls(**raw | {"keeping": Keeping(**raw["keeping"])})
