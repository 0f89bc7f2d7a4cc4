"""`<stack>.seating.json`, and the copy of it that the last deployment left."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from olympiad.config.seating import Person, Seating
from olympiad.errors import BadInput


def deployed_folder(folder: Path, stack: str) -> Path:
    """Where an event folder keeps what it was last deployed from."""
    return folder / f".{stack}.deployed"


@dataclass(frozen=True)
class SeatingFile:
    path: Path

    @classmethod
    def of(cls, folder: Path, stack: str) -> "SeatingFile":
        return cls(folder / f"{stack}.seating.json")

    @classmethod
    def deployed(cls, folder: Path, stack: str) -> "SeatingFile":
        return cls(deployed_folder(folder, stack) / "seating.json")

    def people(self) -> dict[str, Person]:
        """Everyone who ever had a seat, by home. Empty if the file cannot be read."""
        with suppress(BadInput):
            return {one.home: one for one in self.read().people}
        return {}

    def read(self) -> Seating:
        file = self.path
        try:
            seating = Seating.model_validate_json(file.read_bytes().removeprefix(b"\xef\xbb\xbf"))
        except FileNotFoundError:
            return Seating()
        except OSError as error:
            raise BadInput(f"cannot read {file}: {error.strerror}") from None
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
        try:
            self.path.parent.mkdir(exist_ok=True)
            draft = self.path.with_suffix(".part")
            draft.write_text(seating.model_dump_json(indent=1) + "\n", encoding="utf-8")
            draft.replace(self.path)
        except OSError as error:
            raise BadInput(f"cannot record the seating in {self.path}: {error.strerror}") from None
