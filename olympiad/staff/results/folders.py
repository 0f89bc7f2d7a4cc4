"""Where results go: a folder that can be posted whole, and beside it one for the jury alone."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from olympiad.atomic_write import write_atomically
from olympiad.config.plan.credentials import Keyring
from olympiad.errors import BadInput, file_errors
from olympiad.staff.collect.anonymous import key_file, key_text, write_key
from olympiad.staff.collect.verify import require_outside_collections
from olympiad.staff.results.table import BEHIND, Results

INDEX, CSV, XLSX, PDF = "index.html", "results.csv", "results.xlsx", "results.pdf"
HAND_INS_XLSX, HANDED_IN = "hand-ins.xlsx", "handed-in"
_SECRET = ".anonymous"
_OURS = {CSV: (BEHIND, INDEX, PDF, XLSX, CSV), HAND_INS_XLSX: (BEHIND, INDEX, HAND_INS_XLSX)}
"""All that results may have left in each folder, by the file that shows that they did."""


@dataclass(frozen=True)
class Folders:
    public: Path
    jury: Path

    @classmethod
    def at(cls, folder: Path) -> "Folders":
        """Refuses a place where results would overwrite anything but earlier results."""
        if not (public := folder.resolve()).name:
            raise BadInput(f"cannot write results to {folder}; name a new folder")
        folders = cls(public, public.with_name(f"{public.name}.jury"))
        for place, (sign, names) in zip((public, folders.jury), _OURS.items(), strict=True):
            require_outside_collections(place)
            foreign = [place / name for name in names if (place / name).exists()]
            if foreign and not (place / sign).exists():
                raise BadInput(f"{foreign[0]} is not from earlier results; choose another folder")
        return folders

    def require_nothing_from_a_hall(self) -> None:
        """Refuse to replace the logs and outputs of runs, which only a hall can give again."""
        for folder in (self.jury, self.public):  # An earlier release had one folder for all.
            if any(each.name != HANDED_IN for each in folder.glob(f"{BEHIND}/*/*/*/*")):
                raise BadInput(
                    f"{folder} has the logs and outputs of runs, which only the hall could write "
                    "again; choose another folder"
                )

    def require_apart_from(self, file: Path) -> None:
        """Refuse to replace a file that the results are made from."""
        if file.resolve() in (self.public / CSV, self.public / XLSX):
            raise BadInput(f"the results would replace {file}; choose another folder")

    @property
    def key(self) -> Path:
        return key_file(self.public)

    def keyring(self) -> Keyring:
        """What anonymous ids derive from when the event's secret is not at hand.

        It is kept in the jury's folder, so that the ids are the same each time.
        """
        with file_errors(f"cannot write to {self.jury}"):
            self.jury.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not (file := self.jury / _SECRET).exists():
                write_atomically(file, secrets.token_hex().encode(), private=True)
            return Keyring(file.read_text())

    @contextmanager
    def drafts(self, results: Results) -> Iterator[tuple[Path, Path]]:
        """An empty folder for each of the two. What is put there then replaces earlier results."""
        key = {results.ids[home]: each for home, each in results.people.items()}
        with file_errors(f"cannot write to {self.public}"):
            is_ours = (self.public / CSV).exists() or not self.key.exists()
            if results.anonymous and not is_ours and self.key.read_bytes() != key_text(key):
                raise BadInput(f"{self.key} is the key of something else; choose another folder")
            self.public.mkdir(parents=True, exist_ok=True)
            self.jury.mkdir(mode=0o700, exist_ok=True)
            self.jury.chmod(0o700)
            with (
                TemporaryDirectory(prefix=".part-", dir=self.public) as public,
                TemporaryDirectory(prefix=".part-", dir=self.jury) as jury,
            ):
                yield Path(public), Path(jury)
                if results.anonymous:
                    write_key(self.key, key)
                _replace(self.jury, Path(jury), _OURS[HAND_INS_XLSX])
                _replace(self.public, Path(public), _OURS[CSV])


def _replace(folder: Path, draft: Path, names: tuple[str, ...]) -> None:
    """The file that marks the folder as ours goes first, in case this is interrupted."""
    shutil.rmtree(folder / BEHIND, ignore_errors=True)
    for name in reversed(names):
        if (draft / name).exists():
            (draft / name).replace(folder / name)
        else:
            (folder / name).unlink(missing_ok=True)
