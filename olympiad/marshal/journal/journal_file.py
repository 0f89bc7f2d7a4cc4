"""The journal's file on the share, and its one writer.

It is on NFS, where only opening a file is sure to show what another client wrote. So nothing here
asks whether it exists or how long it is, except of a file that it has just opened.
"""

import hashlib
import json
import logging
import os
import threading
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from olympiad.marshal.journal.model import chain
from olympiad.marshal.journal.model.chain import PRECEDES, Chain
from olympiad.marshal.journal.model.chain import Entry as Entry
from olympiad.marshal.journal.model.entries import Opening
from olympiad.marshal.journal.model.journal import VERSION, examine


class Journal:
    """The journal's one writer, which only ever appends: damaged bytes stay where they are."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.RLock()
        self.entries: list[Entry] = []
        self._load(self._contents())
        self.mend()

    def add(self, entries: Iterable[Entry]) -> None:
        """Append entries, and flush them to the disk.

        An entry that is sent again is written once.
        """
        with self._lock:
            new = {entry["id"]: entry for entry in entries if entry["id"] not in self._ids}
            if new and not self._append(new.values()):
                self.mend()
                self.add(new.values())

    def add_in_order(self, entries: Sequence[Entry]) -> None:
        """Like `add`, but one that damage took is read in its old place among these."""
        lacking, following = [], dict[str, str]()
        for entry in reversed(entries):
            if entry["id"] in self._ids:
                following = {PRECEDES: entry["id"]}
            else:
                lacking.append({**entry, **following})
        with self._lock:
            self.add(reversed(lacking))
            if any(PRECEDES in entry for entry in lacking):
                self._load(self._contents())

    def mend(self) -> None:
        """Catch up with the file, and write again what it has lost since this read it."""
        with self._lock:
            self._mend(self._contents(), list(self.entries))

    def _mend(self, data: bytes, known: list[Entry]) -> None:
        if hashlib.sha256(data).digest() != self._digest.digest():
            flaws, held = self._load(data).flaws, {entry["id"]: entry for entry in self.entries}
            if flaws or (known and chain.same(known[0], held.get(known[0]["id"], {}))):
                self._ids -= {e["id"] for e in known if not chain.same(e, held.get(e["id"], {}))}
                self.add_in_order(known)  # Otherwise it is a new share's, and starts afresh.
        self.add([{"id": "first", "at": time.time()} | Opening(version=VERSION).stored()])

    def _contents(self) -> bytes:
        with self._path.open("a+b") as file:  # Creating asks the server, whatever is cached.
            file.seek(0)
            return file.read()

    def _load(self, data: bytes) -> Chain:
        found = examine(data)
        for flaw in found.flaws:
            logging.warning("the journal: %s", flaw)
        self.entries[:], self._ids = found.entries, {entry["id"] for entry in found.entries}
        self._size, self._digest, self._last = len(data), hashlib.sha256(data), found.last
        self._is_in_mid_line = not data.endswith(b"\n") and bool(data)
        return found

    def _append(self, entries: Iterable[Entry]) -> bool:
        """Write entries.

        False, with nothing written, if the file is not as long as this left it.
        """
        lines, last = [], self._last
        for entry in entries:
            lines.append(json.dumps({**entry, "previous": last}).encode())
            last = hashlib.sha256(lines[-1]).hexdigest()
        with self._path.open("ab") as file:
            if os.fstat(file.fileno()).st_size != self._size:
                return False
            file.write(data := b"\n" * self._is_in_mid_line + b"\n".join(lines) + b"\n")
            file.flush()
            os.fsync(file.fileno())
        self._size, self._last, self._is_in_mid_line = self._size + len(data), last, False
        self._digest.update(data)
        written = [json.loads(line) for line in lines]
        self.entries += written
        self._ids |= {entry["id"] for entry in written}
        return True
