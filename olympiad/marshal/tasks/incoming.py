"""Where a push's files wait until all have arrived. One that was cut off carries on from here."""

import hashlib
import json
import os
import secrets
import shutil
import threading
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

from olympiad.marshal.errors import Refused
from olympiad.marshal.storage import disk, fresh, share
from olympiad.marshal.tasks import mirror
from olympiad.marshal.tasks.model.pushed import AREAS, Part, Pushed, line

CHUNK = 2**20
_HIDDEN = ".incoming"


def place_of(area: str) -> Path:
    return share.OWN.parent / AREAS[area]


class Incoming:
    def __init__(self) -> None:
        self._own = share.OWN / "pushed"
        self._log, self._name = self._own / "arrived.jsonl", self._own / "incoming-name"
        self._made: set[str] = set()
        self._noting = threading.Lock()

    def folder(self, area: str) -> Path:
        """It is on the area's own mount, so that a rename puts it in place.

        Where seats mount that too, it has a secret name in a folder that cannot be listed.
        """
        if place_of(area).is_relative_to(share.OWN):
            return self._own / "incoming" / area
        return place_of(area) / _HIDDEN / self._secret

    def arrived(self) -> dict[str, tuple[Pushed, int]]:
        """What an earlier push left, and how many bytes of each. One with no hash is not whole."""
        found = {}
        for path, file in self._logged().items():
            with suppress(OSError):
                size = fresh.stat(Path(self._path(path))).st_size
                if size == file.size or not file.sha256:
                    found[path] = file, min(size, file.size)
        return found

    def placed(self) -> dict[str, Pushed]:
        """What a push that died while it put files in place had moved already."""
        found = {}
        for path, file in self._logged().items():
            area, _, rest = path.partition("/")
            if file.sha256 and not fresh.path(Path(self._path(path))).exists():
                with suppress(OSError), fresh.path(place_of(area) / rest).open("rb") as there:
                    if hashlib.file_digest(there, "sha256").hexdigest() == file.sha256:
                        found[path] = file
        return found

    def keep_only(self, paths: set[str]) -> dict[str, Pushed]:
        """Clear out all but those. Returns the whole ones."""
        kept = {path: file for path, (file, _) in self.arrived().items() if path in paths}
        # The log is written first: a file that it names and that is not here counts as placed.
        disk.write_whole({self._log: b"".join(line([p, *file]) for p, file in kept.items())})
        for area in AREAS:
            there = mirror.listing(self.folder(area))
            mirror.remove(self.folder(area), (p for p in there if f"{area}/{p}" not in kept))
        return {path: file for path, file in kept.items() if file.sha256}

    def write_small(self, files: list[tuple[Part, bytes, str]]) -> dict[str, Pushed]:
        """Store whole files, each with the hash that it should have."""
        done = {}
        for part, data, sha256 in files:
            with self._open(part) as file:
                file.write(data)
            done[part.path] = self._verified(part, hashlib.sha256(data).hexdigest(), sha256)
        self._note(done)
        return done

    def write_large(self, part: Part, stream: BinaryIO) -> Pushed:
        """Store the rest of a file, as the stream brings it."""
        self._note({part.path: Pushed(part.size, part.stamp, part.executable)})
        digest = hashlib.sha256()
        with self._open(part) as file:
            while (had := file.tell()) < part.offset and (
                chunk := file.read(min(CHUNK, part.offset - had))
            ):
                digest.update(chunk)
            for start in range(part.offset, part.size, CHUNK):
                digest.update(chunk := read_exactly(stream, min(CHUNK, part.size - start)))
                file.write(chunk)
        done = self._verified(part, digest.hexdigest(), json.loads(stream.readline()))
        self._note({part.path: done})
        return done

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

    def _logged(self) -> dict[str, Pushed]:
        logged = {}
        with suppress(FileNotFoundError), fresh.path(self._log).open("rb") as lines:
            for text in lines:
                with suppress(ValueError):  # It was cut off in this line.
                    path, *file = json.loads(text)
                    logged[path] = Pushed(*file)
        return logged

    def _path(self, path: str) -> str:
        """As text, which for many small files is quicker than a `Path`."""
        area, _, rest = path.partition("/")
        return f"{self._folders[area]}/{rest}"

    def _open(self, part: Part) -> BinaryIO:
        path = self._path(part.path)
        if (parent := path.rpartition("/")[0]) not in self._made:
            top = self.folder(part.path.partition("/")[0]).parent
            top.mkdir(0o311 if top.name == _HIDDEN else 0o755, parents=True, exist_ok=True)
            Path(parent).mkdir(parents=True, exist_ok=True)
            self._made.add(parent)
        flags = os.O_RDWR | os.O_CREAT | (0 if part.offset else os.O_TRUNC)
        mode = 0o555 if part.executable else 0o444
        try:
            return os.fdopen(os.open(path, flags, mode), "r+b")
        except PermissionError:  # An earlier push began it.
            Path(path).chmod(0o644)
            descriptor = os.open(path, flags)
            os.fchmod(descriptor, mode)
            return os.fdopen(descriptor, "r+b")

    def _verified(self, part: Part, found: str, sha256: str) -> Pushed:
        if found != sha256:
            Path(self._path(part.path)).unlink()
            raise Refused(f"{part.path} arrived damaged; run `olympiad push` again")
        return Pushed(part.size, part.stamp, part.executable, sha256)

    def _note(self, files: dict[str, Pushed]) -> None:
        with self._noting, self._log.open("ab") as log:
            log.write(b"".join(line([path, *file]) for path, file in files.items()))


def read_exactly(stream: BinaryIO, size: int) -> bytes:
    if len(data := stream.read(size)) < size:
        raise Refused("the push was cut off")
    return data
