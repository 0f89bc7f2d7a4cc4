"""`<stack>.seating.json`, and the copy of it that the last deployment left."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from olympiad.atomic_write import write_atomically
from olympiad.config.people.seating import Person, Seating
from olympiad.errors import BadInput, file_errors


def deployed_folder(folder: Path, stack: str) -> Path:
    """The folder in which an event keeps copies of the files that it was last deployed from."""
    return folder / f".{stack}.deployed"


@dataclass(frozen=True)
class SeatingFile:
    path: Path
    copy: "SeatingFile | None" = None
    """The copy that the last deployment made, which still has the people if this file is lost."""

    @classmethod
    def of(cls, folder: Path, stack: str) -> "SeatingFile":
        return cls(folder / f"{stack}.seating.json", cls.deployed(folder, stack))

    @classmethod
    def deployed(cls, folder: Path, stack: str) -> "SeatingFile":
        return cls(deployed_folder(folder, stack) / "seating.json")

    def people(self) -> dict[str, Person]:
        """Everyone who ever had a seat, by home.

        It combines this file and its copy, and skips either one if it cannot be read.
        """
        found = self.copy.people() if self.copy else {}
        with suppress(BadInput):
            found |= {one.home: one for one in self.read().people}
        return found

    def read(self) -> Seating:
        """Read the seating, leaving out any details that the organiser did not choose to show."""
        seating = self._stored()
        return seating.showing(seating.details or ())

    def keep_only(self, details: Sequence[str]) -> Seating:
        """Erase every detail but these from the file, and return what it then holds."""
        stored = self._stored()
        if (kept := stored.showing(details)) != stored and stored.people:
            self.write(kept)
        return kept

    def _stored(self) -> Seating:
        file = self.path
        try:
            seating = Seating.model_validate_json(file.read_text("utf-8-sig"))
        except FileNotFoundError:
            return Seating()
        except OSError as error:
            raise BadInput(f"cannot read {file}: {error.strerror}") from None
        except UnicodeError:
            raise BadInput(f"{file} is damaged, or was not saved as UTF-8") from None
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, first["loc"])) or "the file"
            raise BadInput(
                f"{file} is damaged, or from a later release: {place}: {first['msg']}"
            ) from None
        if len({person.home for person in seating.people}) < len(seating.people):
            raise BadInput(f"{file} gives two people the same home")
        return seating

    def write(self, seating: Seating) -> None:
        with file_errors(f"cannot record the seating in {self.path}"):
            self.path.parent.mkdir(exist_ok=True)
            write_atomically(self.path, f"{seating.model_dump_json(indent=1)}\n".encode())
