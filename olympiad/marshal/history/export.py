"""Sending a seat's frozen work to `collect`, as a tar."""

import hashlib
import io
import json
import os
import tarfile
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from typing import Any, BinaryIO

from olympiad.marshal.grading import folders
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.protocol import HAND_INS
from olympiad.marshal.history import freeze
from olympiad.marshal.history.model.requests import INDEX, TAR_BUFFER, ExportWork
from olympiad.marshal.history.model.snapshot import File, Snapshot
from olympiad.marshal.storage import share
from olympiad.marshal.storage.homes import Unreadable
from olympiad.marshal.tasks.mirror import listing

_MOST_TOGETHER = 100


def export_work(asked: ExportWork, out: BinaryIO) -> None:
    state = record.fetch()[0]
    started = {each.name: each for each in state.clock(time.time()).started_rounds}
    parts = freeze.frozen(state, asked.seat, started.get(asked.round or ""), asked.home)
    if asked.hand_ins:
        parts[HAND_INS] = Snapshot(time.time(), asked.seat, dict(_files_of(asked.hand_ins)))
    files = {sha256: {"sha256": sha256} for sha256 in asked.also}
    for each in parts.values():
        files |= {file["sha256"]: file for file in (*each.aside.values(), *each.files.values())}

    index = json.dumps(parts, default=vars).encode()
    members = chain([(INDEX, io.BytesIO(index), len(index))], _members(asked.home, files))
    sizes: dict[str, Any] = {"bufsize": TAR_BUFFER, "copybufsize": TAR_BUFFER}
    with tarfile.open(mode="w|", fileobj=out, **sizes) as tar:
        for name, content, size in members:
            (member := tarfile.TarInfo(name)).size = size
            tar.addfile(member, _Padded(content))


def _members(home: str, files: Mapping[str, File]) -> Iterator[tuple[str, BinaryIO, int]]:
    """The name, bytes and size of each member that has contents. See `ExportWork`."""
    small: dict[str, bytes] = {}

    def together() -> tuple[str, BinaryIO, int]:
        name, data = " ".join(small), b"".join(small.values())
        small.clear()
        return name, io.BytesIO(data), len(data)

    for sha256, file in files.items():
        with suppress(FileNotFoundError, Unreadable), share.open_content(home, file) as content:
            if len(data := content.read(TAR_BUFFER)) < TAR_BUFFER:
                small[f"{sha256}:{len(data)}"] = data
            else:
                size = content.seek(0, os.SEEK_END)
                content.seek(0)
                yield f"{sha256}:{size}", content, size
        if len(small) == _MOST_TOGETHER:
            yield together()
    yield together()


@dataclass
class _Padded:
    """A file that is filled out with zeros if it shrinks while it is sent.

    It then fails its checksum, and the rest of the tar is still sound.
    """

    file: BinaryIO

    def read(self, size: int = TAR_BUFFER, /) -> bytes:
        return self.file.read(size).ljust(size, b"\0")


def _files_of(hand_ins: Mapping[str, str]) -> Iterator[tuple[str, File]]:
    for name, id in hand_ins.items():
        for path in listing(folder := folders.of_hand_in(id)):
            with (folder / path).open("rb") as file:
                sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            yield f"{name}/{path}", {"sha256": sha256, "kept_at": str(folder / path)}
