"""What a collection says of itself."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from olympiad.errors import BadInput

MANIFEST, SUMS, JOURNAL = "manifest.json", "SHA256SUMS", "journal.jsonl"


class File(BaseModel):
    original: str
    """Its path in the home. Bytes that are not UTF-8 are written like \\xff."""
    sha256: str
    size: int


class Entrant(BaseModel):
    name: str | None = None
    home: str | None = None
    deadline: float | None = None
    files: dict[str, File] = {}
    """By their paths in the entrant's folder."""
    flags: list[str] = []
    """What the jury should look at."""
    error: str | None = None


class Manifest(BaseModel):
    version: Literal[1] = 1
    event: str
    timezone: str
    round: str | None
    collected: float
    anonymous: bool
    entrants: dict[str, Entrant]
    """By the name of their folder: the seat, or an anonymous id."""

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        try:
            return cls.model_validate_json((folder / MANIFEST).read_bytes())
        except OSError as error:
            raise BadInput(f"{folder} is not a collection: {MANIFEST}: {error.strerror}") from None
        except ValidationError:
            raise BadInput(f"{folder / MANIFEST} is damaged, or from a later release") from None
