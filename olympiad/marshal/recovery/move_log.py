"""The record of when a home was given new inodes, because its seat moved. See inodes.py.

That changes every ctime in the home, and for a while the home is not whole. So whatever reads a
home for its history consults this record.
"""

import errno
import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from olympiad.marshal.storage import disk, fresh


@dataclass(frozen=True)
class MoveLog:
    folder: Path
    """The folder of the home's history, in which the record is kept."""

    def unfinished(self) -> dict[str, Any] | None:
        """The plan of a move that has begun and not ended."""
        return next((each["plan"] for each in self._read() if "plan" in each), None)

    def begin(self, since: float, plan: dict[str, Any]) -> None:
        self._write([*self._read(), {"since": since, "plan": plan}])

    def end(self) -> None:
        *earlier, last = self._read()
        os.utime(self.folder)  # This reads the share's clock.
        self._write([*earlier, {"since": last["since"], "until": fresh.stat(self.folder).st_ctime}])

    def excused_until(self, deadline: float) -> float:
        """The share's time up to which a change was made by a move, and so is not late."""
        begun = (each for each in self._read() if each["since"] <= deadline)
        return float(max((each.get("until", 0) for each in begun), default=0))

    @contextmanager
    def no_move(self) -> Iterator[None]:
        """Raise BlockingIOError if a move is under way at any time during the block."""
        before = self._read()
        if not any("plan" in each for each in before):
            yield
            if self._read() == before:
                return
        raise BlockingIOError(errno.EAGAIN, "its seat is moving to another worker; try again")

    def _read(self) -> list[dict[str, Any]]:
        with suppress(FileNotFoundError):
            return list(json.loads(fresh.path(self.folder / "moves").read_bytes()))
        return []

    def _write(self, moves: list[dict[str, Any]]) -> None:
        disk.write_whole({self.folder / "moves": json.dumps(moves).encode()})
