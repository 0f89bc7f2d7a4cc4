"""The marker file by which a run knows whether the last one saved its state."""

import json
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from olympiad.atomic_write import write_atomically
from olympiad.deploy.engine.workspace import Workspace
from olympiad.errors import OlympiadError


@dataclass(frozen=True)
class Unsaved:
    """What runs may have done that the state does not show."""

    since: float
    charts: list[str]
    stamp: str = ""
    """The new `STAMP` of the objects, once plain Pulumi has begun to make up for those runs."""

    @staticmethod
    def file(folder: Path, stack: str) -> Path:
        return folder / f".{stack}.unsaved"

    @classmethod
    def read(cls, file: Path) -> "Unsaved | None":
        return cls(**json.loads(file.read_text())) if file.exists() else None

    def write(self, file: Path) -> None:
        write_atomically(file, json.dumps(asdict(self)).encode())


@dataclass(frozen=True)
class RunMarker:
    """A file that is written before a run, and removed when the state is known to be whole."""

    workspace: Workspace

    @property
    def _file(self) -> Path:
        return Unsaved.file(self.workspace.folder, self.workspace.name)

    @contextmanager
    def alone(self) -> Iterator[None]:
        try:
            with FileLock(self._file.with_suffix(".lock"), blocking=False):
                yield
        except Timeout:
            raise OlympiadError(
                "another `olympiad` is at work on this stack; wait for it"
            ) from None

    def read(self) -> Unsaved | None:
        return Unsaved.read(self._file)

    def open(self, charts: Iterable[str], since: float | None = None) -> None:
        before = self.read() or Unsaved(time.time(), [])
        earliest = before.since if since is None else min(before.since, since)
        Unsaved(earliest, sorted({*before.charts, *charts})).write(self._file)

    def close(self) -> None:
        self._file.unlink()

    def clear_dead_locks(self, charts: Iterable[str]) -> bool:
        """Remove the locks of Pulumi runs that have ended, and return whether there were any. The
        lock of a live run is an error.
        """
        from olympiad.deploy.engine.locks import locks_on

        for lock in (locks := locks_on(self.workspace)):
            if not lock.is_dead:
                raise OlympiadError(
                    f"Pulumi is at work on this stack, as process {lock.pid} on {lock.host}. "
                    "If that has ended: olympiad pulumi cancel"
                )
            self.open(charts, lock.taken)
            lock.file.unlink()
        return bool(locks)
