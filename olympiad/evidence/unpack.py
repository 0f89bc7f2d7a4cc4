"""One seat's snapshots, from the steward's tar into the collection."""

import json
import shutil
import tarfile
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from pathlib import Path
from typing import BinaryIO

from olympiad.bundle.contents import checksum
from olympiad.errors import OlympiadError
from olympiad.evidence.manifest import File
from olympiad.evidence.names import legible, portable
from olympiad.marshal.steward.store import Snapshot

_MEANINGS = {
    "unreadable": "could not be read, so its last snapshot was taken, if it has one",
    "changed late": "changed after the deadline; that version is in set-aside",
    "damaged": "was empty or damaged, so its last good version was taken; see set-aside",
}


def unpack(
    archive: BinaryIO, folder: Path, required: Sequence[str]
) -> tuple[dict[str, File], list[str]]:
    """Its files, and its flags."""
    with tarfile.open(fileobj=archive) as tar:
        index = json.load(tar.extractfile("snapshots") or archive)
        snapshots = {part: Snapshot(**each) for part, each in index.items()}
        parts = {part: each.files for part, each in snapshots.items()}
        parts["set-aside"] = snapshots["work"].aside
        members, files = {member.name: member for member in tar}, {}
        for part, kept in parts.items():
            for path, name in portable(kept).items():
                file = File(
                    original=legible(path), sha256=kept[path]["sha256"], size=kept[path]["size"]
                )
                (target := folder / part / name).parent.mkdir(parents=True, exist_ok=True)
                with target.open("xb") as copy:
                    shutil.copyfileobj(tar.extractfile(members[file.sha256]) or archive, copy)
                if checksum(target) != file.sha256:
                    raise OlympiadError(f"{file.original} is damaged on the share")
                files[f"{part}/{name}"] = file
    return files, list(flags(snapshots["work"], required))


def flags(work: Snapshot, required: Sequence[str]) -> Iterator[str]:
    for pattern in required:
        found = [file for path, file in work.files.items() if fnmatchcase(path, pattern)]
        if not any(file["size"] and file.get("good", True) for file in found):
            yield f"{pattern}: required, but {'empty or damaged' if found else 'missing'}"
    for path, note in sorted(work.notes.items()):
        kept = "an earlier version was taken" if path in work.files else "not collected"
        yield f"{legible(path) or 'the home'}: {_MEANINGS.get(note, f'{note}; {kept}')}"
