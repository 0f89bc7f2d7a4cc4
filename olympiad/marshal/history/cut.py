"""Freezing a home at a deadline, in two steps.

The cut clones or copies what has changed, and is all that has to be quick: after it, the home may
change again. The seal reads those copies, applies the rules and pins the snapshot. A steward that
dies between the two loses nothing.
"""

import json
from dataclasses import dataclass
from pathlib import Path

from olympiad.marshal.history.capture import Found
from olympiad.marshal.history.drafts import Drafts, leave_in_home
from olympiad.marshal.history.model.snapshot import File, Snapshot
from olympiad.marshal.history.snapshots import Snapshotter, require_all
from olympiad.marshal.history.store import Store
from olympiad.marshal.storage import disk, fresh


@dataclass
class _Record:
    budget: int
    deadline: float
    skew: float
    found: Found


@dataclass(frozen=True)
class Cut:
    snapshotter: Snapshotter
    name: str
    """The name under which its snapshot is pinned when it is sealed."""

    @property
    def is_made(self) -> bool:
        """Whether the home has been cut, whether or not the cut is sealed yet.

        The record is looked for first, because a seal pins the snapshot before it removes that.
        """
        return fresh.path(self._file).exists() or self.snapshotter.store.has(self.name)

    def make(self, budget: int, deadline: float) -> None:
        """Copy what has changed. A file that the share has no room for is left to the seal."""
        (drafts := self._drafts).begin()
        try:
            skew = self.snapshotter.store.skew()
            found = self.snapshotter.survey(self.snapshotter.capture(budget, drafts.copy))
            drafts.sync()
            self._write(_Record(budget, deadline, skew, found))
        except OSError:
            drafts.discard()
            raise

    def seal(self) -> None:
        if not self.snapshotter.store.has(self.name):
            record, drafts = self._read(), self._drafts
            if record.found.left_out:
                self.snapshotter.capture(record.budget, drafts.copy).complete(record.found)
                drafts.sync()
            if any("sha256" not in file for file in record.found.files.values()):
                drafts.describe(record.found.files)
                # Record the hashes before the drafts move, so that a crash loses no file.
                self._write(record)
            for draft, content in drafts.moves(record.found.files).items():
                draft.replace(content)
            require_all(record.found)
            self.snapshotter.store.save(self._judge(record), self.name)
        self._drafts.discard()

    def in_place(self, budget: int, deadline: float) -> Snapshot:
        """The snapshot that a seal would make, for a share that has no room to seal it.

        A file that is not in the store is marked `in_home`, and is later read where it lies.
        """
        capture = self.snapshotter.capture(budget, leave_in_home)
        record = self._read() if self._file.exists() else None
        if record and all(self._is_stored(file) for file in record.found.files.values()):
            capture.complete(record.found)
        else:
            skew = self.snapshotter.store.skew()
            record = _Record(budget, deadline, skew, self.snapshotter.survey(capture))
        return self._judge(record)

    @property
    def _drafts(self) -> Drafts:
        return Drafts(self.snapshotter.store, self.snapshotter.store.folder / "cuts" / self.name)

    @property
    def _file(self) -> Path:
        return self._drafts.folder / "cut.json"

    def _is_stored(self, file: File) -> bool:
        return "sha256" in file and self.snapshotter.store.content(file["sha256"]).exists()

    def _judge(self, record: _Record) -> Snapshot:
        return self.snapshotter.judge(record.found, record.deadline, record.skew)

    def _write(self, record: _Record) -> None:
        disk.write_whole({self._file: json.dumps(record, default=vars).encode()})

    def _read(self) -> _Record:
        raw = json.loads(self._file.read_bytes())
        return _Record(**raw | {"found": Found(**raw["found"])})


def unsealed(store: Store) -> list[str]:
    """The names of a home's cuts that are made, but not sealed."""
    return [file.parent.name for file in fresh.path(store.folder / "cuts").glob("*/cut.json")]
