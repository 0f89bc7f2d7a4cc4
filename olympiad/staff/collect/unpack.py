"""One seat's snapshots, from the steward's tar into the collection."""

import hashlib
import json
import os
import re
import shutil
import tarfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, cast

from olympiad.errors import OlympiadError
from olympiad.marshal.hall.model.protocol import INDEX
from olympiad.marshal.history.model.snapshot import Snapshot
from olympiad.marshal.tasks.model.starters import fingerprint
from olympiad.marshal.tasks.model.task_rules import matches
from olympiad.prose import counted
from olympiad.staff.collect import findings
from olympiad.staff.collect.anonymous import disguised
from olympiad.staff.collect.findings import Brief
from olympiad.staff.collect.hand_ins import unlike_their_receipts
from olympiad.staff.collect.manifest import ASIDE, NOMINAL, NOMINAL_ASIDE, WORK, Entrant, File
from olympiad.staff.collect.names import legible, portable
from olympiad.staff.collect.tar_sink import Take, TarSink


class Unpacker:
    """Write the tar to `sink`, then `finish`. Each content is checked and stored as it comes."""

    def __init__(self, folder: Path, received: Callable[[int], None] = lambda _: None) -> None:
        self._folder, self._incoming, self._received = folder, folder / "incoming", received
        self._incoming.mkdir(parents=True)
        self._index, self._sizes = bytearray(), dict[str, int]()
        self._tar = TarSink(self._receive)
        self.sink = cast(BinaryIO, self._tar)

    def finish(self, brief: Brief) -> Entrant:
        """A content that did not come whole costs the files that have it, and no others."""
        if not self._tar.is_complete:
            raise tarfile.ReadError("the steward's answer was cut short")
        snapshots = {part: Snapshot(**each) for part, each in json.loads(self._index).items()}
        if brief.anonymous:
            snapshots.pop(NOMINAL, None)  # Only those with extra time have one.
            snapshots[WORK] = disguised(snapshots[WORK])
        work, nominal = snapshots[WORK], snapshots.get(NOMINAL)
        restored = {
            entry["copy"]: {"sha256": entry["sha256"]}
            for entry in brief.restores
            if entry.get("sha256") in self._sizes
        }
        parts = {part: each.files for part, each in snapshots.items()}
        parts[ASIDE] = restored | work.aside
        if nominal and nominal.aside != work.aside:
            parts[NOMINAL_ASIDE] = nominal.aside

        files, spoilt = {}, []
        for part, kept in parts.items():
            for path, name in portable(kept).items():
                if (size := self._sizes.get(sha256 := kept[path]["sha256"])) is None:
                    spoilt.append(f"{part}/{legible(path)}: is missing or damaged on the share")
                    continue
                older = brief.predates(kept[path])
                file = File(original=legible(path), sha256=sha256, size=size, older=older)
                files[f"{part}/{name}"] = file
        untouched = self._untouched(work, brief)
        self._place(files)
        spoilt += unlike_their_receipts(brief.hand_ins, files)

        entrant = findings.judge(work, brief, nominal, spoilt, restored, untouched)
        entrant.files = files
        if spoilt:
            entrant.error = f"the share has lost or damaged {counted(len(spoilt), 'file')}"
        return entrant

    def _untouched(self, work: Snapshot, brief: Brief) -> set[str]:
        """The required files that are starters."""
        found, starters = set(), {*brief.starters}
        for path, file in work.files.items() if starters else ():
            if file["sha256"] in self._sizes and any(matches(path, it) for it in brief.required):
                with (self._incoming / file["sha256"]).open("rb") as content:
                    found |= {path} if fingerprint(path, content) in starters else set()
        return found

    @contextmanager
    def _receive(self, name: str) -> Iterator[Take]:
        if not re.fullmatch(r"[0-9a-f]{64}", name):
            yield self._index.extend if name == INDEX else len
            return
        digest = hashlib.sha256()
        with open(f"{self._incoming}/{name}", "wb") as file:  # noqa: PTH123 - see _place

            def take(data: memoryview) -> None:
                digest.update(data)
                self._received(file.write(data))

            yield take
            if digest.hexdigest() == name:
                self._sizes[name] = file.tell()

    def _place(self, files: Mapping[str, File]) -> None:
        """Paths are strings here: for a small file, making a `Path` costs as much as moving it."""
        for folder in {WORK, *(path.rpartition("/")[0] for path in files)}:
            (self._folder / folder).mkdir(parents=True, exist_ok=True)
        uses = Counter(file.sha256 for file in files.values())
        for path, file in files.items():
            uses[file.sha256] -= 1
            put = shutil.copyfile if uses[file.sha256] else os.rename
            put(f"{self._incoming}/{file.sha256}", f"{self._folder}/{path}")
        shutil.rmtree(self._incoming)


def unpack(
    archive: BinaryIO, folder: Path, required: Sequence[str]
) -> tuple[dict[str, File], list[str]]:
    """Unpack a seat's files from a tar that is at hand, and find its flags."""
    unpacker = Unpacker(folder)
    with unpacker.sink as sink:
        shutil.copyfileobj(archive, sink)
    if (entrant := unpacker.finish(Brief(tuple(required)))).error:
        raise OlympiadError(entrant.lacks[0])
    return entrant.files, entrant.flags


def flags(work: Snapshot, required: Sequence[str]) -> Iterator[str]:
    return iter(findings.judge(work, Brief(tuple(required))).flags)
