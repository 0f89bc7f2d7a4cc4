"""Unpacking one seat's work from the steward's tar into the collection.

No path comes from the tar itself. A member's name only says which contents it holds, and each is
written to the safe names of the files that the index says have it.
"""

import hashlib
import io
import json
import re
import shutil
import tarfile
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import BinaryIO

from olympiad.marshal.history.model.requests import INDEX, TAR_BUFFER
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

_CONTENT = re.compile(r"([0-9a-f]{64}):(\d+)")


def unpack(
    stream: BinaryIO, folder: Path, brief: Brief, received: Callable[[int], None]
) -> Entrant:
    """Write a seat's files into `folder`, and return its entry in the manifest.

    A content that is missing or damaged costs the files that have it, and no others.
    """
    tar = tarfile.open(mode="r|", fileobj=stream, bufsize=TAR_BUFFER)  # noqa: SIM115
    first = tar.next()
    if not (index := first and first.name == INDEX and tar.extractfile(first)):
        raise tarfile.ReadError("the steward's answer has no index")
    snapshots = {part: Snapshot(**each) for part, each in json.load(index).items()}
    if brief.anonymous:
        snapshots.pop(NOMINAL, None)  # A nominal snapshot would reveal who had extra time.
        snapshots[WORK] = disguised(snapshots[WORK])
    work, nominal = snapshots[WORK], snapshots.get(NOMINAL)
    restored = {it["copy"]: {"sha256": it["sha256"]} for it in brief.restores if "sha256" in it}
    parts = {part: each.files for part, each in snapshots.items()}
    parts[ASIDE] = restored | work.aside
    if nominal and nominal.aside != work.aside:
        parts[NOMINAL_ASIDE] = nominal.aside

    names = {part: portable(kept) for part, kept in parts.items()}
    places = defaultdict(list)
    for part, kept in parts.items():
        for path, name in names[part].items():
            places[kept[path]["sha256"]].append(f"{folder}/{part}/{name}")
    (folder / WORK).mkdir(parents=True)
    sizes = _write_contents(tar, places, received)

    files, spoilt = {}, []
    for part, kept in parts.items():
        for path, name in names[part].items():
            if (size := sizes.get(sha256 := kept[path]["sha256"])) is not None:
                older = brief.predates(kept[path])
                file = File(original=legible(path), sha256=sha256, size=size, older=older)
                files[f"{part}/{name}"] = file
            elif kept[path] is not restored.get(path):  # The history may have thinned that out.
                spoilt.append(f"{part}/{legible(path)}: is missing or damaged on the share")
    spoilt += unlike_their_receipts(brief.hand_ins, files)
    arrived = {path: name for path, name in names[WORK].items() if f"{WORK}/{name}" in files}
    copies = {path for path, file in restored.items() if file["sha256"] in sizes}
    untouched = set(_untouched(folder / WORK, arrived, brief))

    entrant = findings.judge(work, brief, nominal, spoilt, copies, untouched)
    entrant.files = files
    if spoilt:
        entrant.error = f"the share has lost or damaged {counted(len(spoilt), 'file')}"
    return entrant


def _contents(tar: tarfile.TarFile) -> Iterator[tuple[str, Iterator[bytes]]]:
    """The SHA-256 that each content should have, and its pieces. Links and the like are skipped."""
    for member in iter(tar.next, None):
        if member.isfile() and (data := tar.extractfile(member)):
            for sha256, size in _CONTENT.findall(member.name):
                lefts = range(int(size), 0, -TAR_BUFFER)
                pieces = (data.read(min(left, TAR_BUFFER)) for left in lefts)
                yield sha256, pieces
                # Skip whatever the caller did not read, to reach the next content.
                deque(pieces, 0)


def _write_contents(
    tar: tarfile.TarFile, places: dict[str, list[str]], received: Callable[[int], None]
) -> dict[str, int]:
    """Write each content to its places. Returns the sizes of those that have the right SHA-256.

    Paths are strings here, because making a `Path` costs as much as writing a small file.
    """
    for parent in {path.rpartition("/")[0] for paths in places.values() for path in paths}:
        Path(parent).mkdir(parents=True, exist_ok=True)
    sizes = {}
    for sha256, pieces in _contents(tar):
        if not (paths := places.pop(sha256, None)):
            continue
        digest, size = hashlib.sha256(), 0
        with open(paths[0], "wb", io.DEFAULT_BUFFER_SIZE) as file:  # noqa: PTH123
            for piece in pieces:
                digest.update(piece)
                size += file.write(piece)
                received(len(piece))
        if digest.hexdigest() != sha256:
            Path(paths[0]).unlink()
            continue
        sizes[sha256] = size
        for other in paths[1:]:
            shutil.copyfile(paths[0], other)
    return sizes


def _untouched(folder: Path, names: Mapping[str, str], brief: Brief) -> Iterator[str]:
    """The paths of the required files that are still the starters that were handed out."""
    starters = {*brief.starters}
    for path, name in names.items() if starters else ():
        if any(matches(path, pattern) for pattern in brief.required):
            with (folder / name).open("rb") as content:
                if fingerprint(path, content) in starters:
                    yield path
