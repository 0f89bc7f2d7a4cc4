"""`<stack>.lock.json`: the exact packages and models that the stack file's names came to."""

from pathlib import Path
from posixpath import basename
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, ValidationError, model_validator

from olympiad.atomic_write import write_atomically
from olympiad.config.stack.stackfile import stack_name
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


def file_name(address: str) -> str:
    """The name of the file at an address or a path."""
    return unquote(basename(urlsplit(address).path))


class Wheel(BaseModel):
    name: str
    version: str
    source: str | None = None
    """Its path from the event folder, if it is a file there."""
    file: str
    """The name of its file. Its address is not kept: that may hold a token, or be one network's."""
    sha256: str
    asked_for: bool = False

    @model_validator(mode="before")
    @classmethod
    def _without_an_address(cls, given: Any) -> Any:
        """Earlier lock files have no `file`, and give a download's address as its `source`."""
        if not isinstance(given, dict) or "file" in given:
            return given
        source = str(given.get("source", ""))
        return given | {"file": file_name(source), "source": None if "://" in source else source}


class LockedPackages(BaseModel):
    asked: str
    """A digest of the requirements and the image."""
    python: str
    wheels: list[Wheel]


class LockedModel(BaseModel):
    commit: str
    files: list[str]
    name: str | None = None
    """Its name on the hub. None if the hub has yet to be asked for that and for what it needs."""
    code_only: bool = False
    """Whether it is needed for its Python files alone."""
    needs: dict[str, "LockedModel"] = {}
    """The base models and the code that it is loaded with, by the names that it gives them."""
    lacks: list[str] = []
    """Those of them that the hub does not have."""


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
        file, text = lock_file(stack_file), self.model_dump_json(indent=1, exclude_none=True) + "\n"
        try:
            is_kept = file.read_text("utf-8-sig") == text if file.exists() else self == Lock()
            if not is_kept:
                write_atomically(file, text.encode())
        except OSError as error:
            raise BadInput(f"cannot write {file}: {error.strerror}") from None


def lock_file(stack_file: Path) -> Path:
    return stack_file.with_name(f"{stack_name(stack_file)}.lock.json")
