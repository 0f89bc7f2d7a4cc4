"""Checking a collection, with nothing but its own files."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from olympiad.bundle.contents import checksum
from olympiad.errors import BadInput
from olympiad.evidence.manifest import JOURNAL, MANIFEST, SUMS, Manifest
from olympiad.evidence.names import legible
from olympiad.marshal import journal

_LITTER = (".DS_Store", "Thumbs.db", "desktop.ini")
"""What looking at a folder leaves in it."""


@dataclass(frozen=True)
class Verification:
    receipt: str
    files: int
    faults: list[str]


def verify(folder: Path, receipt: str | None = None) -> Verification:
    """Whoever changed a file could have changed its checksum too. The receipt rules that out."""
    try:
        lines = (folder / SUMS).read_bytes().decode(errors="replace").removesuffix("\n").split("\n")
    except OSError as error:
        raise BadInput(f"{folder} is not a collection: {SUMS}: {error.strerror}") from None
    parsed = [re.fullmatch(r"([0-9a-f]{64})  (.+)", line) for line in lines]
    sums, own = {_same(match[2]): match[1] for match in parsed if match}, checksum(folder / SUMS)
    faults = [f"{SUMS}, line {n}: is damaged" for n, match in enumerate(parsed, 1) if not match]
    if receipt and receipt.lower() != own:
        faults.append(f"{SUMS}: does not match the receipt")
    faults += _of_files(folder, sums)
    return Verification(own, len(sums), faults or list(_of_contents(folder, sums)))


def _of_files(folder: Path, sums: dict[str, str]) -> Iterator[str]:
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    found = {_same(path.relative_to(folder).as_posix()): path for path in paths}
    for name in sorted(sums.keys() | found.keys() - {SUMS}):
        if not (path := found.get(name)):
            yield f"{legible(name)}: is missing"
        elif name not in sums:
            if path.name not in _LITTER:
                yield f"{legible(name)}: was not collected"
        elif path.is_symlink() or not path.is_file() or checksum(path) != sums[name]:
            yield f"{legible(name)}: has changed"


def _of_contents(folder: Path, sums: dict[str, str]) -> Iterator[str]:
    manifest = Manifest.read(folder)
    listed = {
        _same(f"{called}/{path}"): file.sha256
        for called, entrant in manifest.entrants.items()
        for path, file in entrant.files.items()
    }
    if listed != {path: sha256 for path, sha256 in sums.items() if path not in (MANIFEST, JOURNAL)}:
        yield f"{MANIFEST}: does not agree with {SUMS}"
    if not manifest.anonymous:
        try:
            journal.read((folder / JOURNAL).read_bytes())
        except (journal.Broken, OSError) as error:
            yield f"{JOURNAL}: {error}"


def _same(path: str) -> str:
    """A Mac may respell accents as it copies."""
    return unicodedata.normalize("NFC", path)
