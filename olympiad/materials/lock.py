"""`<stack>.lock.json`: the exact packages and models that the stack file's names came to."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from olympiad.config.stackfile import stack_name
from olympiad.errors import BadInput


class Installed(BaseModel):
    version: str
    extras: list[str] = []
    requires: list[str] = []
    """What its extras need."""


class ImageContents(BaseModel):
    name: str
    python: str
    packages: dict[str, Installed]


class Wheel(BaseModel):
    name: str
    version: str
    source: str
    """Its address, or its path from the event folder."""
    sha256: str
    asked_for: bool = False


class LockedPackages(BaseModel):
    asked: str
    """A digest of the requirements and the image."""
    python: str
    wheels: list[Wheel]


class LockedModel(BaseModel):
    commit: str
    files: list[str]


class Lock(BaseModel):
    version: Literal[1] = 1
    models: dict[str, LockedModel] = {}
    """By their names in the stack file."""
    packages: LockedPackages | None = None
    image: ImageContents | None = None

    @classmethod
    def read(cls, stack_file: Path) -> "Lock":
        file = lock_file(stack_file)
        try:
            return cls.model_validate_json(file.read_text("utf-8-sig")) if file.exists() else cls()
        except (ValidationError, UnicodeError):
            raise BadInput(
                f"{file} is damaged, or from a later release. Without it, versions are chosen anew"
            ) from None

    def save(self, stack_file: Path) -> None:
        if self == Lock.read(stack_file):
            return
        file = lock_file(stack_file)
        try:
            (draft := file.with_suffix(".part")).write_text(
                self.model_dump_json(indent=1, exclude_none=True) + "\n", encoding="utf-8"
            )
            draft.replace(file)
        except OSError as error:
            raise BadInput(f"cannot write {file}: {error.strerror}") from None


def lock_file(stack_file: Path) -> Path:
    return stack_file.with_name(f"{stack_name(stack_file)}.lock.json")
