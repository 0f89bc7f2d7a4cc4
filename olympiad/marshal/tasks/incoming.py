"""Where a push's files wait until all have arrived. One that was cut off carries on from here.

A log names each file that has arrived whole, with its hash, and each large file that was begun.
"""

import hashlib
import io
import json
import os
import secrets
import shutil
import threading
from collections import deque
from collections.abc import Container, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property
from itertools import chain
from pathlib import Path

from olympiad.marshal.errors import Refused
from olympiad.marshal.storage import disk, fresh, share
from olympiad.marshal.tasks import mirror
from olympiad.marshal.tasks.model.packs import Pack, Piece
from olympiad.marshal.tasks.model.pushed import AREAS, Pushed, folder_of

_HIDDEN = ".incoming"
_WRITERS = 8
"""On NFS each small file waits for the server's disk, so several packs are written at once."""
_WRITE_BACK = 2**25
"""The disk is set to work after so many bytes of a large file, and not only at the end."""


def place_of(area: str) -> Path:
    return share.OWN.parent / AREAS[area]


class Incoming:
    """The files that have arrived and are not yet in place, in all areas of the share."""

    def __init__(self) -> None:
        self._own = share.OWN / "pushed"
        self._log, self._name = self._own / "arrived.jsonl", self._own / "incoming-name"
        self._made: set[str] = set()
        self._noting = threading.Lock()

    def folder(self, area: str) -> Path:
        """The folder in which an area's files wait, on the area's mount so that a rename suffices.

        Where seats have that mount too, it has a secret name in a folder that cannot be listed.
        """
        if place_of(area).is_relative_to(share.OWN):
            return self._own / "incoming" / area
        return place_of(area) / _HIDDEN / self._secret

    def arrived(self) -> dict[str, tuple[Pushed, int]]:
        """The files that an earlier push left, with their sizes so far. A part has no hash."""
        found = {}
        for path, file in self._logged().items():
            with suppress(OSError):
                size = fresh.stat(Path(self._path(path))).st_size
                if size == file.size or not file.sha256:
                    found[path] = file, min(size, file.size)
        return found

    def placed(self) -> dict[str, Pushed]:
        """The files that an earlier push had already moved into place when it died."""
        found = {}
        for path, file in self._logged().items():
            area, _, rest = path.partition("/")
            if file.sha256 and not fresh.path(Path(self._path(path))).exists():
                with suppress(OSError), fresh.path(place_of(area) / rest).open("rb") as there:
                    if hashlib.file_digest(there, "sha256").hexdigest() == file.sha256:
                        found[path] = file
        return found

    def receive(self, paths: list[str], packs: Iterator[Pack]) -> dict[str, Pushed]:
        """Store the packs. Returns those of `paths` that are now whole and match their hashes."""
        files = dict.fromkeys(paths, Pushed(0, 0, False))
        files |= self._keep_only(files)
        writing: deque[Future[dict[str, Pushed]]] = deque()
        with ThreadPoolExecutor(_WRITERS) as threads:
            for pack in packs:
                if stray := next((it.path for it in pack[0] if it.path not in files), None):
                    raise Refused(f"{stray} was sent, but is not among the push's changes")
                if (first := pack[0][0]).length < first.size:
                    files |= self._write_large(first, chain([pack], packs))
                    continue
                writing.append(threads.submit(self._write_small, *pack))
                if len(writing) > _WRITERS:
                    files |= writing.popleft().result()
            for each in writing:
                files |= each.result()
        for path in [path for path, file in files.items() if not file.sha256]:
            del files[path]
        return files

    def flush(self) -> None:
        for area in AREAS:
            if (folder := self.folder(area)).exists():
                disk.sync_filesystem(folder)

    def clear(self) -> None:
        self._log.unlink(missing_ok=True)
        for area in AREAS:
            shutil.rmtree(folder := self.folder(area), ignore_errors=True)
            with suppress(OSError):
                folder.parent.rmdir()

    @cached_property
    def _secret(self) -> str:
        if not fresh.path(self._name).exists():
            disk.write_whole({self._name: secrets.token_hex(16).encode()})
        return self._name.read_text()

    @cached_property
    def _folders(self) -> dict[str, str]:
        return {area: str(self.folder(area)) for area in AREAS}

    def _keep_only(self, paths: Container[str]) -> dict[str, Pushed]:
        """Delete what an earlier push left, except for these files. Returns what is kept."""
        kept = {path: file for path, (file, _) in self.arrived().items() if path in paths}
        # The log is written first: a file that it names and that is not here counts as placed.
        disk.write_whole({self._log: _lines(kept)})
        for area in AREAS:
            there = mirror.listing(self.folder(area))
            mirror.remove(self.folder(area), (p for p in there if f"{area}/{p}" not in kept))
        return kept

    def _write_small(self, pieces: list[Piece], data: bytes) -> dict[str, Pushed]:
        done, rest = {}, memoryview(data)
        for piece in pieces:
            content, rest = rest[: piece.length], rest[piece.length :]
            with self._open(piece) as file:
                _write(file, content)
            done[piece.path] = self._verified(piece, hashlib.sha256(content).hexdigest())
        self._note(done)
        return done

    def _write_large(self, first: Piece, packs: Iterator[Pack]) -> dict[str, Pushed]:
        """Store a file from its first piece on, which follows what an earlier push left of it."""
        self._note({first.path: Pushed(first.size, first.stamp, first.executable)})
        with self._open(first) as file:
            file.truncate(first.offset)
            digest = hashlib.file_digest(file, "sha256")
            for (piece,), data in packs:
                digest.update(data)
                _write(file, memoryview(data))
                if piece.sha256:
                    break
                if piece.offset % _WRITE_BACK < piece.length:
                    os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
            else:
                return {}
        self._note(done := {first.path: self._verified(piece, digest.hexdigest())})
        return done

    def _logged(self) -> dict[str, Pushed]:
        logged = {}
        with suppress(FileNotFoundError), fresh.path(self._log).open("rb") as lines:
            for text in lines:
                with suppress(ValueError):  # An interrupted push may have left half a line.
                    path, *file = json.loads(text)
                    logged[path] = Pushed(*file)
        return logged

    def _path(self, path: str) -> str:
        """Where a file waits. It is text, which for many small files is quicker than a `Path`."""
        area, _, rest = path.partition("/")
        return f"{self._folders[area]}/{rest}"

    def _open(self, piece: Piece) -> io.FileIO:
        path = self._path(piece.path)
        if (parent := folder_of(path)) not in self._made:
            top = self.folder(piece.path.partition("/")[0]).parent
            top.mkdir(0o311 if top.name == _HIDDEN else 0o755, parents=True, exist_ok=True)
            Path(parent).mkdir(parents=True, exist_ok=True)
            self._made.add(parent)
        flags = os.O_RDWR | os.O_CREAT | (0 if piece.offset else os.O_TRUNC)
        mode = 0o555 if piece.executable else 0o444
        try:
            descriptor = os.open(path, flags, mode)
        except PermissionError:  # An earlier push began it.
            Path(path).chmod(0o644)
            os.fchmod(descriptor := os.open(path, flags), mode)
        return io.FileIO(descriptor, "r+")

    def _verified(self, piece: Piece, sha256: str) -> Pushed:
        if sha256 != piece.sha256:
            Path(self._path(piece.path)).unlink()
            raise Refused(f"{piece.path} arrived damaged; run `olympiad push` again")
        return Pushed(piece.size, piece.stamp, piece.executable, piece.sha256)

    def _note(self, files: dict[str, Pushed]) -> None:
        with self._noting, self._log.open("ab") as log:
            log.write(_lines(files))


def _lines(files: dict[str, Pushed]) -> bytes:
    return "".join(f"{json.dumps([path, *file])}\n" for path, file in files.items()).encode()


def _write(file: io.FileIO, content: memoryview) -> None:
    while content:
        content = content[file.write(content) :]
