"""`tasks/translations.json`, which knows from which official statement each translation was made.

Files are known by their contents, so copying the event folder or cloning it changes nothing.
"""

from collections.abc import Iterable, Mapping
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from olympiad.atomic_write import write_atomically
from olympiad.errors import BadInput, file_errors
from olympiad.marshal.tasks.model.pushed import TASKS

_COPYING_SECONDS = 2
"""Files that were copied together may be dated this far apart."""


class Standing(Enum):
    CURRENT = auto()
    BEHIND = auto()
    """The official statement has changed since the translation was first seen."""
    OLDER = auto()
    """The translation arrived with a date before that of the official statement."""


class Sighting(NamedTuple):
    digest: str
    date: float


class _Translation(BaseModel):
    digest: str
    of: str
    """The digest of the official statement when this translation was first seen, or confirmed."""
    is_older: bool = False


class _Task(BaseModel):
    official: str
    since: float
    """The date that the official statement had when it was first seen."""
    translations: dict[str, _Translation] = {}


class _Record(BaseModel):
    tasks: dict[str, _Task] = {}


class TranslationRecord:
    def __init__(self, event_folder: Path) -> None:
        self._file = file = event_folder / TASKS / "translations.json"
        with file_errors(f"cannot read {file}"):
            stored = file.read_bytes() if file.exists() else b"{}"
        try:
            self._record = _Record.model_validate_json(stored)
        except ValidationError:
            raise BadInput(
                f"{file} is damaged. Restore it, or delete it to forget what is behind"
            ) from None
        self._saved = self._record.model_copy(deep=True)

    def note(
        self, task: str, official: Sighting, translations: Mapping[str, Sighting]
    ) -> dict[str, Standing]:
        """Note what a task has now, and return how each translation stands. Both are by path."""
        known = self._record.tasks.setdefault(task, _Task(official="", since=0))
        if known.official != official.digest:
            known.official, known.since = official
        standings = {}
        for path, (digest, date) in translations.items():
            if not (its := known.translations.get(path)) or its.digest != digest:
                is_older = date < known.since - _COPYING_SECONDS
                its = _Translation(digest=digest, of=official.digest, is_older=is_older)
                known.translations[path] = its
            doubt = Standing.OLDER if its.is_older else Standing.CURRENT
            standings[path] = doubt if its.of == official.digest else Standing.BEHIND
        return standings

    def confirm(self, task: str, paths: Iterable[str]) -> None:
        """Take these translations to say what the official statement now does."""
        known = self._record.tasks[task]
        for its in map(known.translations.__getitem__, paths):
            its.of, its.is_older = known.official, False

    def save(self) -> None:
        if self._record != self._saved:
            text = self._record.model_dump_json(indent=1, exclude_defaults=True)
            with file_errors(f"cannot write {self._file}"):
                write_atomically(self._file, f"{text}\n".encode())
