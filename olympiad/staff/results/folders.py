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
_PUBLIC, _JURYS = (CSV, INDEX, XLSX, PDF), (HAND_INS_XLSX, INDEX, BEHIND)
"""What results write in each folder. The first two show that they did."""
_IN_OUR_PAGES = b"""content="default-src 'none'; style-src 'unsafe-inline'">"""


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
        for place, names in ((public, _PUBLIC), (folders.jury, _JURYS)):
            with file_errors(f"cannot write to {place}"):
                require_outside_collections(place)
                there = [place / name for name in names if (place / name).exists()]
            if there and not (place / names[0] in there and _IN_OUR_PAGES in _page_in(place)):
                raise BadInput(f"{there[0]} is not from earlier results; choose another folder")
        return folders

    @property
    def _with_entrants_files(self) -> list[Path]:
        """The folders that hold entrants' files. An earlier release put them in the public one."""
        is_old = f'href="{BEHIND}/'.encode() in _page_in(self.public)
        return [self.jury, *[self.public] * is_old]

    def require_nothing_from_a_hall(self) -> None:
        """Refuse to replace the logs and outputs of runs, which only a hall can give again."""
        for folder in self._with_entrants_files:
            if any(each.name != HANDED_IN for each in folder.glob(f"{BEHIND}/*/*/*/*")):
                raise BadInput(
                    f"{folder} has the logs and outputs of runs, which only the hall could write "
                    "again; choose another folder"
                )

    def require_apart_from(self, file: Path) -> None:
        """Refuse to replace a file that the results are made from."""
        sheets = self.public / CSV, self.public / XLSX, self.jury / HAND_INS_XLSX
        with file_errors(f"cannot read {file}"):
            if any(each.exists() and each.samefile(file) for each in sheets):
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
                for folder in self._with_entrants_files:
                    shutil.rmtree(folder / BEHIND, ignore_errors=True)
                _replace(self.jury, Path(jury), _JURYS)
                _replace(self.public, Path(public), _PUBLIC)


def _page_in(folder: Path) -> bytes:
    with file_errors(f"cannot read {folder / INDEX}"):
        return (folder / INDEX).read_bytes() if (folder / INDEX).is_file() else b""


def _replace(folder: Path, draft: Path, names: tuple[str, ...]) -> None:
    """Replace the named files with the draft's, and delete those that the draft lacks.

    The files that mark the folder as ours come first, in case this is interrupted.
    """
    for name in names:
        if (draft / name).exists():
            (draft / name).replace(folder / name)
        else:
            (folder / name).unlink(missing_ok=True)
