"""Taking a snapshot of a home: as it is, or as it was at a deadline."""

import json
import os
import time
from dataclasses import dataclass
from math import inf
from pathlib import Path

from olympiad.marshal.steward import homes
from olympiad.marshal.steward.store import File, Snapshot, Store

GRACE_SECONDS = 2
"""What was written by a deadline may take this long to reach the share."""
LOSSES = ("too large", "too many files", "too deep", "unreadable")
"""The notes that mean that some of a contestant's data was not kept."""
_LARGEST_NOTEBOOK = 2**26


@dataclass(frozen=True)
class Camera:
    seat: str
    home: Path
    store: Store

    def passing(self, budget: int, largest: int) -> None:
        """Nothing is written unless something has changed."""
        latest = self.store.latest()
        now = self._take(latest, budget // 2, largest)  # Half, to leave room for a past.
        if not latest or (now.files, now.aside) != (latest.files, latest.aside):
            self.store.save(now)
            self.store.thin(budget)

    def pin(self, name: str, budget: int, as_of: float = inf) -> Snapshot:
        """No contestant can set a file's ctime, so it tells what came after `as_of`."""
        now = self._take(self.store.latest(), budget, budget)
        if (cutoff := as_of + GRACE_SECONDS) < inf:
            self._roll_back(now, self.store.latest(by=cutoff) or Snapshot(0, self.seat), cutoff)
        self.store.save(now, name)
        return now

    def _take(self, latest: Snapshot | None, budget: int, largest: int) -> Snapshot:
        now, listing = Snapshot(time.time(), self.seat), homes.survey(self.home)
        now.notes = listing.notes
        before = latest.files if latest else {}

        def worth(path: str) -> tuple[bool, int]:
            return not path.endswith((".ipynb", ".py")), listing.files[path].st_size

        for path in sorted(listing.files, key=worth):
            facts, old = listing.files[path], before.get(path)
            if facts.st_size > min(budget, largest):  # As it seems: it may be sparse.
                now.notes[path] = "too large"
                continue
            try:
                file = self._file(path, facts, old)
            except homes.Unreadable:
                now.notes[path] = "unreadable"
                continue
            budget -= file["size"]
            now.files[path] = file
            if old and old.get("good") and not file.get("good"):
                now.files[path], now.aside[path], now.notes[path] = old, file, "damaged"
        if shut := {path for path, note in now.notes.items() if note == "unreadable"}:
            within = tuple(f"{path}/".lstrip("/") for path in shut)
            now.files |= {
                path: old for path, old in before.items() if f"{path}/".startswith(within)
            }
        return now

    def _file(self, path: str, facts: os.stat_result, old: File | None) -> File:
        stamp = [facts.st_ino, facts.st_size, facts.st_ctime_ns]
        if old and old["stamp"] == stamp and old["settled"]:
            return old
        with homes.reading(self.home, path) as source:
            sha256, size = self.store.put(source, facts.st_size)
        file = {"sha256": sha256, "size": size, "mtime": facts.st_mtime, "stamp": stamp}
        # A second write within one tick of the clock would leave the stamp as it is.
        file["settled"] = time.time() - facts.st_ctime > 1
        if path.endswith(".ipynb"):
            file["good"] = size > _LARGEST_NOTEBOOK or _has_work(self.store.content(sha256))
        return file

    def _roll_back(self, now: Snapshot, before: Snapshot, cutoff: float) -> None:
        cutoff += self._skew()
        for path, file in list(now.files.items()):
            old = before.files.get(path)
            if file["stamp"][2] / 1e9 > cutoff and (not old or old["sha256"] != file["sha256"]):
                now.aside[path], now.notes[path] = now.files.pop(path), "changed late"
                now.files |= {path: old} if old else {}
        folders = homes.survey(self.home).folders
        for path in before.files.keys() - now.files.keys():
            parent = path.rpartition("/")[0]
            while parent not in folders and parent:
                parent = parent.rpartition("/")[0]
            if path in now.notes or folders.get(parent, 0) > cutoff:
                now.files[path] = before.files[path]
                now.notes.setdefault(path, "perhaps deleted late")

    def _skew(self) -> float:
        """How far the share's clock is ahead of this one."""
        self.store.folder.mkdir(parents=True, exist_ok=True)
        (mark := self.store.folder / "clock").touch()
        return mark.stat().st_ctime - time.time()


def _has_work(notebook: Path) -> bool:
    try:
        return any(
            "".join(cell["source"]).strip() for cell in json.loads(notebook.read_bytes())["cells"]
        )
    except (ValueError, KeyError, TypeError, RecursionError):
        return False
