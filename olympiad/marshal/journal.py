"""What happened: one JSON object a line, each holding the SHA-256 of the line before."""

import hashlib
import json
import os
import time
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

VERSION = 1
Entry = Mapping[str, Any]
"""It has an `id`, a `kind`, and the time `at` which it happened."""


class Broken(Exception):
    """The chain does not hold."""


def read(data: bytes) -> list[Entry]:
    entries, previous = [], ""
    for number, line in enumerate(whole_lines(data).splitlines(), 1):
        try:
            entries.append(entry := json.loads(line))
            holds = entry["previous"] == previous
        except (ValueError, KeyError, TypeError):
            holds = False
        if not holds:
            raise Broken(f"line {number} does not follow from the one before it")
        previous = hashlib.sha256(line).hexdigest()
    if entries and entries[0].get("version") != VERSION:
        raise Broken("it is from a later release")
    return entries


def whole_lines(data: bytes) -> bytes:
    """Less a last one that a crash cut off, and that nobody was told had been written."""
    return data[: data.rfind(b"\n") + 1]


class Journal:
    """For its one writer."""

    def __init__(self, path: Path) -> None:
        self._path = path
        data = whole_lines(path.read_bytes()) if path.exists() else b""
        self.entries = read(data)
        self._size, self._last = len(data), data[:-1].rpartition(b"\n")[2]
        self._ids = {entry["id"] for entry in self.entries}
        self.add([{"id": "first", "kind": "journal", "at": time.time(), "version": VERSION}])

    def add(self, entries: Iterable[Entry]) -> None:
        """On the disk when this returns. An entry that is sent again is written once."""
        new = {entry["id"]: entry for entry in entries if entry["id"] not in self._ids}
        if not new:
            return
        lines, last = [], self._last
        for entry in new.values():
            previous = hashlib.sha256(last).hexdigest() if last else ""
            lines.append(last := json.dumps({**entry, "previous": previous}).encode())
        with self._path.open("ab") as file:
            file.truncate(self._size)  # What a write that failed has left.
            written = file.write(b"\n".join(lines) + b"\n")
            file.flush()
            os.fsync(file.fileno())
        self._size, self._last = self._size + written, last
        self._ids |= new.keys()
        self.entries += new.values()
