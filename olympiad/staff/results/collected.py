"""Opening the collections that results are made from, and finding their latest journal."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from olympiad.errors import BadInput, OlympiadError, file_errors
from olympiad.marshal.journal.model import journal
from olympiad.marshal.journal.model.chain import Chain, Harm
from olympiad.staff.collect.manifest import JOURNAL, MANIFEST, Manifest
from olympiad.staff.collect.verify import faults_of

KEPT_JOURNALS = "*.journal-*.jsonl"
"""The journals that `olympiad wipe` leaves in the event folder."""


@dataclass(frozen=True)
class Collection:
    folder: Path
    manifest: Manifest

    @classmethod
    def at(cls, folder: Path) -> "Collection":
        """Open a collection. Only its manifest and journal are verified: a table needs no more."""
        manifest = Manifest.read(folder)
        if manifest.anonymous:
            raise BadInput(f"{folder} is anonymous, and so has no journal; name one that is not")
        if manifest.partial:
            raise BadInput(f"{folder} has only some seats; name the collection of the whole round")
        if fault := next(faults_of(folder, (MANIFEST, JOURNAL)), None):
            raise OlympiadError(f"{folder} does not verify: {fault}")
        return cls(folder, manifest)


@dataclass(frozen=True)
class Collected:
    collections: Sequence[Collection]
    """The collections, the earliest first."""
    chain: Chain
    journal: Path
    """The file that has that chain."""

    @classmethod
    def open(cls, paths: Iterable[Path], event: Path) -> "Collected":
        """`paths` are collections, and perhaps later journals of the same hall.

        A journal that `wipe` kept in the `event` folder is used too, if it continues theirs. It
        has the rulings that were given after the last collection.
        """
        given = [*dict.fromkeys(paths)]
        with file_errors("--from"):
            journals = [each for each in given if each.is_file()]
        found = [Collection.at(each) for each in given if each not in journals]
        if not found:
            raise BadInput("--from: name the folders that `olympiad collect` wrote")
        found.sort(key=lambda each: each.manifest.collected)
        files = [*(each.folder / JOURNAL for each in found), *journals]
        *earlier, latest = sorted(files, key=lambda file: file.stat().st_size)
        chain = None
        for file in (each for each in earlier if not _begins(each, latest)):
            chain = chain or _chain(latest)
            if not _ids(_chain(file)) <= _ids(chain):
                raise BadInput(
                    f"{latest} does not continue {file}, so they are not of one hall; rank each "
                    "apart"
                )
        for kept in sorted(event.glob(KEPT_JOURNALS)):
            if kept.stat().st_size > latest.stat().st_size and _begins(latest, kept):
                latest, chain = kept, None
        return cls(found, chain or _chain(latest), latest)

    @property
    def until(self) -> float:
        """The time up to which it is known what happened."""
        last = max(entry["at"] for entry in self.chain.entries)
        return max(self.collections[-1].manifest.collected, float(last))

    def damage(self) -> Iterator[str]:
        """Where the journal may have lost entries."""
        return (f"{self.journal}: {flaw}" for flaw in self.chain.flaws if flaw.harm is Harm.GAP)


def _begins(file: Path, longer: Path) -> bool:
    """Whether `longer` starts with the bytes of `file`. That is quicker than parsing both."""
    with file_errors(f"cannot read {file}"), file.open("rb") as one, longer.open("rb") as other:
        return all(other.read(len(piece)) == piece for piece in iter(lambda: one.read(2**20), b""))


def _chain(file: Path) -> Chain:
    try:
        with file_errors(f"cannot read {file}"), file.open("rb") as lines:
            chain = journal.examine(lines)
    except journal.Broken as error:
        raise BadInput(f"{file} cannot be read: {error}") from None
    if not chain.entries:
        raise BadInput(f"{file} is neither a collection nor a journal")
    if forged := next((each for each in chain.flaws if each.harm is Harm.FORGED), None):
        raise OlympiadError(f"{file} does not verify: {forged}")
    return chain


def _ids(chain: Chain) -> set[str]:
    return {entry["id"] for entry in chain.entries}
