"""A collection's manifest, which lists each entrant's files and flags."""

import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError, model_validator

from olympiad.errors import BadInput

MANIFEST, SUMS, JOURNAL = "manifest.json", "SHA256SUMS", "journal.jsonl"
WORK, NOMINAL, ASIDE, NOMINAL_ASIDE = "work", "nominal", "set-aside", "nominal-set-aside"
"""The folders that an entrant's folder can have."""
_UNMET = re.compile(r": required, but (missing|empty or damaged)$")
_LACK = re.compile(r": (too large;|too many files;|too deep;|could not be read,) [^:]*$")


class File(BaseModel):
    original: str
    """Its path in the home. Bytes that are not UTF-8 are written like \\xff."""
    sha256: str
    size: int
    older: bool = False
    """Whether it was last changed before its round began."""


class Entrant(BaseModel):
    name: str | None = None
    details: dict[str, str] = {}
    """Their code, region and so on, by the roster's heading."""
    disqualified: bool = False
    home: str | None = None
    deadline: float | None = None
    files: dict[str, File] = {}
    """The files, by their paths in the entrant's folder."""
    flags: list[str] = []
    """What the jury should look at."""
    unmet: list[str] = []
    """The flags that say that a required file is missing, empty or another round's."""
    lacks: list[str] = []
    """The flags that say that something saved in time is not in the collection, or may not be."""
    error: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _sort_flags(cls, raw: object) -> object:
        """Fill in `unmet` and `lacks` by the flags' words.

        The first release stored only `flags`.
        """
        if not isinstance(raw, dict) or "unmet" in raw or not isinstance(raw.get("flags"), list):
            return raw
        flags = [str(flag) for flag in raw["flags"]]
        return {
            "unmet": [flag for flag in flags if _UNMET.search(flag)],
            "lacks": [flag for flag in flags if _LACK.search(flag)],
        } | raw

    @property
    def is_whole(self) -> bool:
        return not (self.error or self.lacks)

    @property
    def notes(self) -> list[str]:
        """The flags that are neither `unmet` nor `lacks`."""
        graver = {*self.unmet, *self.lacks}
        return [flag for flag in self.flags if flag not in graver]


class Manifest(BaseModel):
    version: Literal[1] = 1
    event: str
    timezone: str
    round: str | None
    collected: float
    anonymous: bool
    entrants: dict[str, Entrant]
    """The entrants by the name of their folder, which is the seat or an anonymous id."""
    partial: bool = False
    """Whether only some seats were asked for."""
    details_chosen: bool = False
    """Whether the organiser named the entrants' details. Earlier releases took private columns."""

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        try:
            return cls.model_validate_json((folder / MANIFEST).read_bytes())
        except OSError as error:
            raise BadInput(f"{folder} is not a collection: {MANIFEST}: {error.strerror}") from None
        except ValidationError:
            raise BadInput(f"{folder / MANIFEST} is damaged, or from a later release") from None
