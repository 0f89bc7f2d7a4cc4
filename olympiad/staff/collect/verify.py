"""Checking a collection, with nothing but its own files."""

import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from olympiad.deploy.downloads.bundle import checksum
from olympiad.errors import BadInput, OlympiadError, file_errors
from olympiad.marshal.journal.model import journal
from olympiad.marshal.journal.model.chain import Harm
from olympiad.staff.collect.hand_ins import receipts, unlike_their_receipts
from olympiad.staff.collect.manifest import JOURNAL, MANIFEST, SUMS, Manifest
from olympiad.staff.collect.names import legible

_LITTER = re.compile(r"(^|/)(\.DS_Store|\._[^/]*|Thumbs\.db|[dD]esktop\.ini|\.directory)$")
"""What macOS, Windows and KDE leave in a folder that they show or copy."""
_SUM = re.compile(r"([0-9a-f]{64})  (.+)")
_ADDED = ": was not collected"
_FEWEST_DIGITS = 12


@dataclass(frozen=True)
class Verification:
    receipt: str
    files: int
    faults: list[str]
    damage: list[str] = field(default_factory=list)
    """Lines of the journal that could not be read when it was collected."""
    litter: list[str] = field(default_factory=list)
    digits: int = 0
    """How many digits of the receipt were compared."""

    @property
    def is_intact(self) -> bool:
        """Whether all that was collected is as it was, whatever has been added."""
        return all(fault.endswith(_ADDED) for fault in self.faults)


def verify(folder: Path, receipt: str | None = None) -> Verification:
    """Check a collection against its own checksums, and those against the receipt if one is given.

    Without the receipt, someone who changed both a file and its checksum goes unnoticed.
    """
    digits = "" if receipt is None else _digits(receipt)
    lines = _lines_of_sums(folder)
    parsed = [*map(_SUM.fullmatch, lines)]
    sums, own = {_same(match[2]): match[1] for match in parsed if match}, checksum(folder / SUMS)
    faults = [] if own.startswith(digits) else [f"{SUMS}: does not match the receipt"]
    if any("\r" in line for line in lines):
        cause = "its line ends were changed, as by git or an editor; take the original folder"
        return Verification(own, len(sums), [*faults, f"{SUMS}: {cause}"], digits=len(digits))
    faults += (f"{SUMS}, line {n}: is damaged" for n, match in enumerate(parsed, 1) if not match)

    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    found = {_same(path.relative_to(folder).as_posix()): path for path in paths}
    faults += _of_files(found, sums)
    damage: list[str] = []
    if not faults:
        faults, damage = _of_contents(folder, sums)
    added = sorted(found.keys() - sums.keys() - {SUMS}) if all(parsed) else []
    faults += (f"{legible(name)}{_ADDED}" for name in added if not _LITTER.search(name))
    litter = [legible(name) for name in added if _LITTER.search(name)]
    return Verification(own, len(sums), faults, damage, litter, len(digits))


def faults_of(folder: Path, names: Collection[str]) -> Iterator[str]:
    """Check only some of a collection's files, which takes far less time than `verify`."""
    parsed = filter(None, (_SUM.fullmatch(line.rstrip("\r")) for line in _lines_of_sums(folder)))
    sums = dict.fromkeys(names, "") | {match[2]: match[1] for match in parsed if match[2] in names}
    return _of_files({name: folder / name for name in names if (folder / name).exists()}, sums)


def named_manifest(folder: Path) -> Manifest:
    """The manifest of a collection that is intact, and says whose work it holds."""
    if not (checked := verify(folder)).is_intact:
        raise OlympiadError(f"{folder} does not verify: {checked.faults[0]}")
    if (manifest := Manifest.read(folder)).anonymous:
        lack = "is anonymous, and so has no journal or names"
        raise BadInput(f"{folder} {lack}; collect again without --anonymous")
    return manifest


def require_outside_collections(place: Path) -> None:
    """Refuse to write in a collection, since whatever is added to one makes it fail `verify`."""
    for folder in (real := place.resolve(), *real.parents):
        if (folder / SUMS).is_file() and (folder / MANIFEST).is_file():
            raise BadInput(
                f"{folder} is a collection, and anything written inside the collection would make "
                "it fail `verify`; choose another folder"
            )


def _lines_of_sums(folder: Path) -> list[str]:
    with file_errors(f"{folder} is not a collection: {SUMS}"):
        return (folder / SUMS).read_bytes().decode(errors="replace").removesuffix("\n").split("\n")


def _digits(receipt: str) -> str:
    """A receipt's digits. It may be pasted from a page, or typed from paper in groups."""
    digits = "".join(receipt.split()).rstrip(".…").lower()
    if not re.fullmatch(rf"[0-9a-f]{{{_FEWEST_DIGITS},64}}", digits):
        raise BadInput(
            f"--receipt: {receipt!r} is not one; give the 64 hexadecimal digits that `collect` "
            f"printed, or at least the first {_FEWEST_DIGITS}"
        )
    return digits


def _of_files(found: Mapping[str, Path], sums: Mapping[str, str]) -> Iterator[str]:
    for name, sha256 in sorted(sums.items()):
        try:
            if not (path := found.get(name)):
                yield f"{legible(name)}: is missing"
            elif path.is_symlink() or not path.is_file() or checksum(path) != sha256:
                yield f"{legible(name)}: has changed"
        except OSError as error:
            yield f"{legible(name)}: cannot be read: {error.strerror}"


def _of_contents(folder: Path, sums: Mapping[str, str]) -> tuple[list[str], list[str]]:
    """Check the manifest, the journal and the hand-ins. Returns the faults, and the lines of the
    journal that were damaged.
    """
    manifest, faults, damage = Manifest.read(folder), [], list[str]()
    listed = {
        _same(f"{called}/{path}"): file.sha256
        for called, entrant in manifest.entrants.items()
        for path, file in entrant.files.items()
    }
    own = {MANIFEST} if manifest.anonymous else {MANIFEST, JOURNAL}
    if not own <= sums.keys() or listed != {p: each for p, each in sums.items() if p not in own}:
        faults.append(f"{MANIFEST}: does not agree with {SUMS}")
    elif not manifest.anonymous:
        try:
            chain = journal.examine((folder / JOURNAL).read_bytes())
        except journal.Broken as error:
            return [f"{JOURNAL}: {error}"], []
        for flaw in chain.flaws:
            (faults if flaw.harm is Harm.FORGED else damage).append(f"{JOURNAL}: {flaw}")
        handed_in = receipts(chain.entries, manifest.round)
        for called, entrant in manifest.entrants.items():
            wanted = handed_in.get(entrant.home or "", {}) if not entrant.error else {}
            faults += (f"{called}/{each}" for each in unlike_their_receipts(wanted, entrant.files))
    return faults, damage


def _same(path: str) -> str:
    """One spelling of a path's accents, because a Mac may change that as it copies."""
    return unicodedata.normalize("NFC", path)
