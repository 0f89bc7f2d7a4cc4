"""The journal's file on the share, and its one writer.

The file is on NFS, where only opening it is sure to show what another client wrote. So this module
never asks whether the file exists or how long it is, except through a handle that it just opened.
"""

import hashlib
import json
import logging
import os
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from olympiad.marshal.journal.model import chain
from olympiad.marshal.journal.model.chain import PRECEDES, Chain
from olympiad.marshal.journal.model.chain import Entry as Entry
from olympiad.marshal.journal.model.entries import Opening
from olympiad.marshal.journal.model.journal import VERSION, examine

_CHUNK = 2**22


class Journal:
    """The journal's one writer, which only ever appends: damaged bytes stay where they are.

    It also keeps every entry in memory. A large contest has half a million, nearly all about
    grading, so code that runs often should read `of_kinds` and not `entries`.
    """

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.RLock()
        self.entries: list[Entry] = []
        self._selections: dict[frozenset[str], list[Entry]] = {}
        self._reload()

    def get(self, id: str) -> Entry | None:
        return self._by_id.get(id)

    def of_kinds(self, *kinds: str) -> Sequence[Entry]:
        """The entries of those kinds, in order, as a list that grows with the journal."""
        with self._lock:
            if (key := frozenset(kinds)) not in self._selections:
                self._selections[key] = _select(self.entries, key)
            return self._selections[key]

    def add(self, entries: Iterable[Entry]) -> None:
        """Append entries, and flush them to the disk.

        An entry that is sent again is written once.
        """
        with self._lock:
            new = {entry["id"]: entry for entry in entries if entry["id"] not in self._by_id}
            if new and not self._append(new.values()):
                self._reload()
                self.add(new.values())

    def add_in_order(self, entries: Sequence[Entry]) -> None:
        """Add those of `entries` that the journal lacks, as after damage.

        Each is marked with the entry that it came before, so that readers put it back in its old
        place.
        """
        lacking, following = [], dict[str, str]()
        for entry in reversed(entries):
            if entry["id"] in self._by_id:
                following = {PRECEDES: entry["id"]}
            else:
                lacking.append({**entry, **following})
        with self._lock:
            self.add(reversed(lacking))
            if any(PRECEDES in entry for entry in lacking):
                self._load()

    def mend(self) -> None:
        """Catch up with the file, and write again what it has lost since this read it.

        The file is hashed without the lock, so that checking a long one delays no hand-in.
        """
        with self._lock:
            left, expected, digest = self._size, self._digest.digest(), hashlib.sha256()
        with self._opened() as file:
            while chunk := file.read(min(left, _CHUNK)):
                digest.update(chunk)
                left -= len(chunk)
            with self._lock:
                if digest.digest() != expected or os.fstat(file.fileno()).st_size != self._size:
                    self._reload()

    def _reload(self) -> None:
        known = list(self.entries)
        flaws, held = self._load().flaws, self._by_id
        # An undamaged journal with another first entry belongs to a new share, so the old entries
        # are not written into it.
        if known and (flaws or chain.same(known[0], held.get(known[0]["id"], {}))):
            for entry in known:
                if not chain.same(entry, held.get(entry["id"], {})):
                    held.pop(entry["id"], None)
            self.add_in_order(known)
        self.add([{"id": "first", "at": time.time()} | Opening(version=VERSION).stored()])

    def _opened(self) -> BinaryIO:
        # Opening to append makes NFS ask the server, whatever this client has cached.
        (file := self._path.open("a+b")).seek(0)
        return file

    def _load(self) -> Chain:
        digest, line = hashlib.sha256(), b"\n"

        def lines(file: BinaryIO) -> Iterator[bytes]:
            nonlocal line
            for line in file:
                digest.update(line)
                yield line

        with self._opened() as file:
            found = examine(lines(file))
            self._size, self._digest, self._last = file.tell(), digest, found.last
        self._is_in_mid_line = not line.endswith(b"\n")
        self.entries[:], self._by_id = found.entries, {it["id"]: it for it in found.entries}
        for kinds, selection in self._selections.items():
            selection[:] = _select(found.entries, kinds)
        for flaw in found.flaws:
            logging.warning("the journal: %s", flaw)
        return found

    def _append(self, entries: Iterable[Entry]) -> bool:
        """Write entries.

        Returns False, with nothing written, if the file is not as long as this writer left it.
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
        written = [chain.compact(json.loads(line)) for line in lines]
        self.entries += written
        self._by_id |= {entry["id"]: entry for entry in written}
        for kinds, selection in self._selections.items():
            selection += _select(written, kinds)
        return True


def _select(entries: Iterable[Entry], kinds: frozenset[str]) -> list[Entry]:
    return [entry for entry in entries if entry["kind"] in kinds]
