"""The commands that hand out frozen work and the journal."""

import hashlib
import io
import json
import os
import sys
import tarfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import fields
from typing import BinaryIO

from olympiad.marshal.grading import folders
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.protocol import HAND_INS, INDEX
from olympiad.marshal.history import freeze
from olympiad.marshal.history.model.snapshot import File, Snapshot
from olympiad.marshal.journal.journal_queue import arrived
from olympiad.marshal.journal.model import journal
from olympiad.marshal.journal.model.timeline import timelines
from olympiad.marshal.storage import share
from olympiad.marshal.storage.homes import Unreadable
from olympiad.marshal.tasks.mirror import listing

_PATIENCE_SECONDS = 10
_CHUNK = 2**18


def export(
    seat: str,
    round: str | None,
    also: Sequence[str] = (),
    hand_ins: Mapping[str, str] | None = None,
    home: str = "",
) -> None:
    """A seat's frozen work, as a tar on standard output.

    `also` are more of its contents, and `hand_ins` the ids of those to add, by a folder for each.
    `home` is that of whoever had the seat in that round.
    """
    state = record.fetch()[0]
    started = next(
        (started for started in state.clock(time.time()).started_rounds if started.name == round),
        None,
    )
    home = home or share.place_of(seat, state).home
    snapshots = freeze.frozen(state, seat, started, home)
    if hand_ins:
        snapshots[HAND_INS] = Snapshot(time.time(), seat, dict(_files_of(hand_ins)))
    write_tar(sys.stdout.buffer, snapshots, home, also)


def write_tar(
    out: BinaryIO, snapshots: Mapping[str, Snapshot], home: str, also: Iterable[str] = ()
) -> None:
    """The snapshots as JSON, then each content that can be opened, under its SHA-256.

    `TarFile.add` would take longer over a small file than the rest of a collection does.
    """
    names = [each.name for each in fields(Snapshot)]
    plain = {part: {n: getattr(each, n) for n in names} for part, each in snapshots.items()}
    index = json.dumps(plain).encode()
    _add(out, INDEX, io.BytesIO(index), len(index))

    files = {sha256: {"sha256": sha256} for sha256 in also}
    for each in snapshots.values():
        files |= {file["sha256"]: file for file in (*each.aside.values(), *each.files.values())}
    for sha256, file in files.items():
        with suppress(FileNotFoundError, Unreadable), share.open_content(home, file) as content:
            _add(out, sha256, content, os.fstat(content.fileno()).st_size)
    out.write(bytes(2 * tarfile.BLOCKSIZE))


def read_journal() -> str:
    """The journal, once all that was submitted is in it.

    Bytes that are not UTF-8 are surrogates.
    """
    deadline, data = time.monotonic() + _PATIENCE_SECONDS, b""
    while True:
        orders = {order["id"] for order in record.fetch()[0].orders}
        is_waiting, before, data = bool(arrived()), data, share.JOURNAL.read_bytes()
        is_whole = (
            not is_waiting
            and (data.endswith(b"\n") or data == before)  # A last line is torn, or being written.
            and orders <= {entry["id"] for entry in journal.examine(data).entries}
        )
        if is_whole or time.monotonic() > deadline:
            return data.decode(errors="surrogateescape")
        time.sleep(0.25)


def owed(round: str) -> dict[str, float]:
    """The extra time that is proposed for each seat, less what it has been given."""
    state, entries = record.fetch()[0], journal.examine(share.JOURNAL.read_bytes()).entries
    found = {
        seat: each.owed for seat, each in timelines(entries, state, round, time.time()).items()
    }
    return {seat: seconds for seat, seconds in found.items() if seconds}


def _files_of(hand_ins: Mapping[str, str]) -> Iterator[tuple[str, File]]:
    for name, id in hand_ins.items():
        for path in listing(folder := folders.of_hand_in(id)):
            with (folder / path).open("rb") as file:
                sha256 = hashlib.file_digest(file, "sha256").hexdigest()
            yield f"{name}/{path}", {"sha256": sha256, "kept_at": str(folder / path)}


def _add(out: BinaryIO, name: str, content: BinaryIO, size: int) -> None:
    """Add a member to the tar.

    One that shrinks meanwhile is filled out, and then fails its checksum alone.
    """
    (member := tarfile.TarInfo(name)).size = size
    out.write(member.tobuf(tarfile.GNU_FORMAT))
    for left in range(size, 0, -_CHUNK):
        wanted = min(left, _CHUNK)
        out.write(content.read(wanted).ljust(wanted, b"\0"))
    out.write(bytes(-size % tarfile.BLOCKSIZE))
