"""One home's history on the share: each content once, and the snapshots that name them."""

import errno
import hashlib
import os
import shutil
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

from olympiad.marshal.history import thinning
from olympiad.marshal.history.index import TABLES, Damaged, Index
from olympiad.marshal.history.model.snapshot import NOT_COPIED, File, Snapshot
from olympiad.marshal.recovery.move_log import MoveLog
from olympiad.marshal.storage import fresh

MOST_SNAPSHOTS = 200
_RESERVE = 2**30
"""The bytes of the share that are left free for the homes. Urgent copies may use all but 16 MiB."""
_TICK = 0.01
"""The times of files move in steps of up to this many seconds."""


@dataclass(frozen=True)
class Store:
    folder: Path

    @property
    def index(self) -> Index:
        return Index(self.folder / "index")

    @property
    def moves(self) -> MoveLog:
        return MoveLog(self.folder)

    def content(self, sha256: str) -> Path:
        return self.folder / "contents" / sha256

    def need_room(self, size: int, *, urgent: bool) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(self.folder).free < size + _RESERVE // (64 if urgent else 1):
            raise OSError(errno.ENOSPC, "the share is nearly full")

    def is_sound(self, sha256: str) -> bool:
        with self.content(sha256).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == sha256

    def skew(self) -> float:
        """How many seconds the share's clock is ahead of this one.

        It touches a folder, and returns the smallest difference that explains the folder's new
        time.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        before = time.time()
        os.utime(self.folder)
        there = fresh.stat(self.folder).st_ctime
        return min(max(0, there - time.time()), there + _TICK - before)

    def save(self, snapshot: Snapshot, pin: str | None = None) -> None:
        """Store a snapshot. One that is pinned is never thinned out."""
        path = self._pinned(pin) if pin else self.folder / f"{snapshot.taken:.3f}.json"
        tables = {name: getattr(snapshot, name) for name in TABLES}
        self.index.write(path, snapshot.taken, snapshot.seat, tables)

    def has(self, pin: str) -> bool:
        try:
            return bool(self.index.head(self._pinned(pin)))
        except Damaged:
            return False

    def pinned(self, pin: str) -> Snapshot:
        return Snapshot(**self.index.read(self._pinned(pin)))

    def latest(self, by: float = inf) -> Snapshot | None:
        """The latest snapshot that is not pinned, and not damaged."""
        paths = (path for path in reversed(self._unpinned()) if float(path.stem) <= by)
        return next(self._load(paths), None)

    def latest_pinned(self) -> Snapshot | None:
        paths = sorted(self._pins(), key=lambda path: path.stat().st_mtime, reverse=True)
        return next(self._load(paths), None)

    def every(self) -> Iterator[Snapshot]:
        return self._load((*self._unpinned(), *self._pins()))

    def every_file(self) -> Iterator[tuple[float, str, File]]:
        """Each state of each file at least once, with the time of a snapshot that has it."""
        seen: set[str] = set()
        for path in (*self._unpinned(), *self._pins()):
            with suppress(Damaged):
                head = self.index.head(path)
                for table in ("files", "aside"):
                    pages = set(head["pages"].get(table, ())) - seen
                    seen |= pages
                    for rows in (head.get(table, {}), *map(self.index.page, pages)):
                        yield from ((head["taken"], name, file) for name, file in rows.items())

    def without_absent(self, snapshot: Snapshot) -> Snapshot:
        """The snapshot, with a note in place of each file whose content the store lacks."""
        held = {each.name for each in fresh.path(self.folder / "contents").glob("*")}
        files, aside = (
            {path: file for path, file in table.items() if file["sha256"] in held}
            for table in (snapshot.files, snapshot.aside)
        )
        notes = snapshot.notes | dict.fromkeys(snapshot.files.keys() - files.keys(), NOT_COPIED)
        return replace(snapshot, files=files, aside=aside, notes=notes)

    def note_what_is_absent(self) -> None:
        """After a restore from a partial copy, note the missing contents in the pinned snapshots
        and in the last one.
        """
        for path in (*self._pins(), *self._unpinned()[-1:]):
            for snapshot in self._load([path]):
                if (mended := self.without_absent(snapshot)) != snapshot:
                    self.save(mended, path.stem if path.parent != self.folder else None)

    def thin(self, budget: int) -> None:
        """Keep within `budget` and `MOST_SNAPSHOTS`, and delete what no snapshot names."""
        # An unsealed cut still needs contents from the history.
        if not any(self.folder.glob("cuts/*")):
            contents = self.folder / "contents"
            thinning.thin(
                self.index, contents, self._unpinned(), self._pins(), budget, MOST_SNAPSHOTS
            )

    def _load(self, paths: Iterable[Path]) -> Iterator[Snapshot]:
        for path in paths:
            with suppress(Damaged):
                yield Snapshot(**self.index.read(path))

    def _unpinned(self) -> list[Path]:
        return sorted(fresh.path(self.folder).glob("*.json"), key=lambda path: float(path.stem))

    def _pins(self) -> list[Path]:
        return list(fresh.path(self.folder / "pinned").glob("*.json"))

    def _pinned(self, pin: str) -> Path:
        return fresh.path(self.folder / "pinned" / f"{pin}.json")
