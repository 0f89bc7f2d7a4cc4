"""One home's history on the disk: each content once, and a JSON file for each snapshot."""

import hashlib
import json
import os
import shutil
import time
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

VERSION = 1
MOST_SNAPSHOTS = 200
_RESERVE = 2**30
"""Left free on the share, for the homes."""

File = dict[str, Any]
"""Its `sha256`, `size` and `mtime`, and a `stamp` that changes when it does."""


@dataclass
class Snapshot:
    taken: float
    seat: str
    files: dict[str, File] = field(default_factory=dict)
    aside: dict[str, File] = field(default_factory=dict)
    """What was there instead of the file that is kept: a late one, or a damaged notebook."""
    notes: dict[str, str] = field(default_factory=dict)
    version: int = VERSION

    @property
    def contents(self) -> set[str]:
        return {file["sha256"] for file in (*self.files.values(), *self.aside.values())}


@dataclass(frozen=True)
class Store:
    folder: Path

    def content(self, sha256: str) -> Path:
        return self.folder / "contents" / sha256

    def put(self, source: BinaryIO, most: int) -> tuple[str, int]:
        """Its SHA-256 and size. A file that grows meanwhile is cut at `most`."""
        (draft := self.content("draft")).parent.mkdir(parents=True, exist_ok=True)
        if shutil.disk_usage(self.folder).free < most + _RESERVE:
            raise OSError("the share is nearly full")
        digest, size = hashlib.sha256(), 0
        with draft.open("wb") as copy:
            while chunk := source.read(min(2**20, most - size)):
                digest.update(chunk)
                size += copy.write(chunk)
            _sync(copy)
        draft.replace(self.content(digest.hexdigest()))
        return digest.hexdigest(), size

    def is_sound(self, sha256: str) -> bool:
        with self.content(sha256).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == sha256

    def save(self, snapshot: Snapshot, pin: str | None = None) -> None:
        """One that is pinned is never thinned out."""
        path = self._pinned(pin) if pin else self.folder / f"{snapshot.taken:.3f}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        with (draft := self.folder / "draft").open("wb") as file:
            file.write(json.dumps(asdict(snapshot)).encode())
            _sync(file)
        draft.replace(path)

    def has(self, pin: str) -> bool:
        return self._pinned(pin).exists()

    def pinned(self, pin: str) -> Snapshot:
        return _load(self._pinned(pin))

    def latest(self, by: float = float("inf")) -> Snapshot | None:
        paths = [path for path in self._passing() if float(path.stem) <= by]
        return _load(paths[-1]) if paths else None

    def every(self) -> Iterator[Snapshot]:
        return map(_load, (*self._passing(), *self.folder.glob("pinned/*.json")))

    def thin(self, budget: int) -> None:
        """Until few enough are left, drop the one whose loss leaves the least gap for its age."""
        paths = self._passing()
        sizes = {path.name: path.stat().st_size for path in self.folder.glob("contents/*")}
        if len(paths) <= MOST_SNAPSHOTS and sum(sizes.values()) <= budget:
            return
        pinned = set().union(*(_load(path).contents for path in self.folder.glob("pinned/*.json")))
        held = {path: _load(path).contents - pinned for path in paths}

        def too_much() -> bool:
            size = sum(sizes.get(name, 0) for name in set().union(*held.values()))
            return len(held) > MOST_SNAPSHOTS * 0.9 or size > budget * 0.9

        while len(held) > 1 and too_much():
            times = [float(path.stem) for path in held]
            gaps = {
                path: (after - before) / (time.time() - at + 60)
                for path, before, at, after in zip(
                    held, [0, *times], times, times[1:], strict=False
                )
            }
            least = min(gaps, key=gaps.__getitem__)
            least.unlink()
            del held[least]
        for name in sizes.keys() - pinned.union(*held.values()):
            self.content(name).unlink()

    def _passing(self) -> list[Path]:
        return sorted(self.folder.glob("*.json"), key=lambda path: float(path.stem))

    def _pinned(self, pin: str) -> Path:
        return self.folder / "pinned" / f"{pin}.json"


def _load(path: Path) -> Snapshot:
    return Snapshot(**json.loads(path.read_bytes()))


def _sync(file: BinaryIO) -> None:
    file.flush()
    os.fsync(file.fileno())
