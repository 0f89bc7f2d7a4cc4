"""What the event folder remembers of its last deployment."""

import json
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from olympiad.atomic_write import write_atomically
from olympiad.config.people.seating import Seating
from olympiad.config.people.seating_file import SeatingFile, deployed_folder
from olympiad.config.stack.event import Event
from olympiad.config.stack.stackfile import read_event, stack_name
from olympiad.errors import BadInput, file_errors


@dataclass(frozen=True)
class LastDeployment:
    of: Path
    """The path of the event's present stack file."""

    @property
    def stack_file(self) -> Path:
        """The path of the copy of the stack file as it was last deployed.

        Its secrets are encrypted, as in the original.
        """
        return deployed_folder(self.of.parent, stack_name(self.of)) / "stack.yaml"

    def exists(self) -> bool:
        return self.stack_file.exists()

    def event(self) -> Event | None:
        with suppress(BadInput):
            return read_event(self.stack_file, self.of.parent, checked=False)
        return None

    def fingerprints(self) -> dict[str, str] | None:
        with suppress(OSError, ValueError):
            return dict(json.loads(self._fingerprints.read_bytes()))
        return None

    def present_seating(self) -> Seating:
        return SeatingFile.of(self.of.parent, stack_name(self.of)).read()

    def save(
        self,
        stack_file: bytes,
        fingerprints: Mapping[str, str] | None = None,
        seating: Seating | None = None,
    ) -> None:
        files = {self._fingerprints: json.dumps(fingerprints).encode()} if fingerprints else {}
        if seating and seating.people:
            SeatingFile.deployed(self.of.parent, stack_name(self.of)).write(seating)
        with file_errors(f"cannot write {self.stack_file}"):
            self.stack_file.parent.mkdir(exist_ok=True)
            for file, data in (files | {self.stack_file: stack_file}).items():
                write_atomically(file, data)

    def adopt(self) -> None:
        """Record the present stack file as the deployed one, unless one is recorded already.

        There is no record if the hall was deployed by an earlier release, or from another machine.
        """
        with suppress(BadInput):  # The folder may be read-only.
            if not self.exists():
                self.save(self.of.read_bytes())

    def forget(self) -> None:
        shutil.rmtree(self.stack_file.parent, ignore_errors=True)

    @property
    def _fingerprints(self) -> Path:
        return self.stack_file.with_name("fingerprints.json")
