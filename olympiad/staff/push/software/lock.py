"""`<stack>.lock.json`: the exact versions that were chosen for the event's packages and models."""

from pathlib import Path
from posixpath import basename
from typing import Any, Literal
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, ValidationError, model_validator

from olympiad.atomic_write import write_atomically
from olympiad.config.stack.stackfile import stack_name
from olympiad.errors import BadInput, file_errors


class Installed(BaseModel):
    version: str
    extras: list[str] = []
    requires: list[str] = []
    """The requirements of the package's extras."""
    needs: list[str] | None = None
    """Its other requirements. An earlier release did not record them."""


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
    """The wheel's path from the folder of the event or the task, if it is a local file."""
    file: str
    """The wheel's file name.

    Its URL is not kept, because that may hold a token or work on only one network.
    """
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
    broken: list[str] | None = None
    """The packages that need what a task replaces, and that have no version to fit its pins."""


class LockedModel(BaseModel):
    commit: str
    files: list[str]
    name: str | None = None
    """The model's present name on Hugging Face.

    It is None if an earlier release locked the model, without asking for its name or its needs.
    """
    code_only: bool = False
    """Whether only the model's Python files are needed, and not its weights."""
    needs: dict[str, "LockedModel"] = {}
    """The base models and code repositories that this model loads, by its names for them."""
    lacks: list[str] = []
    """The names of the needs that Hugging Face does not have."""
    weights: int | None = None
    """The bytes that the weights take on a GPU. Only the assistant's model has this."""


class LockedTask(BaseModel):
    models: dict[str, LockedModel] = {}
    packages: LockedPackages | None = None


class Lock(BaseModel):
    version: Literal[1] = 1
    models: dict[str, LockedModel] = {}
    """The models, by their names in the stack file."""
    packages: LockedPackages | None = None
    image: ImageContents | None = None
    tasks: dict[str, LockedTask] | None = None
    """The tasks that have software of their own, by names like `day-1/spirals`."""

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
        with file_errors(f"cannot write {file}"):
            is_kept = file.read_text("utf-8-sig") == text if file.exists() else self == Lock()
            if not is_kept:
                write_atomically(file, text.encode())


def lock_file(stack_file: Path) -> Path:
    return stack_file.with_name(f"{stack_name(stack_file)}.lock.json")
