"""`DIR.part`: a collection in the making, which a later run can take up."""

import errno
import hashlib
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import BaseModel, ValidationError

from olympiad.deploy.downloads.bundle import checksum
from olympiad.errors import BadInput, OlympiadError
from olympiad.marshal.assistant.model import exchange
from olympiad.staff.collect.manifest import MANIFEST, SUMS, WORK, Entrant, Manifest

FULL = (errno.ENOSPC, errno.EDQUOT)


class _Fetched(BaseModel):
    fingerprint: str
    entrant: Entrant


@dataclass(frozen=True)
class Draft:
    root: Path

    @property
    def collection(self) -> Path:
        return self.root / "collection"

    @property
    def records(self) -> Path:
        """A file for each entrant that has been fetched."""
        return self.root / "fetched"

    def recall(self, called: str, fingerprint: str) -> Entrant | None:
        """What an earlier run fetched on the same terms, if its files are as it left them."""
        with suppress(OSError, ValidationError):
            record = _Fetched.model_validate_json((self.records / called).read_bytes())
            files, folder = record.entrant.files, self.collection / called
            (folder / exchange.FILE).unlink(missing_ok=True)  # Every run fetches these anew.
            if record.fingerprint == fingerprint and _count(folder) == len(files):
                is_sound = all(checksum(folder / path) == files[path].sha256 for path in files)
                return record.entrant if is_sound else None
        return None

    def remember(self, called: str, fingerprint: str, entrant: Entrant) -> None:
        record = _Fetched(fingerprint=fingerprint, entrant=entrant)
        (self.records / called).write_bytes(record.model_dump_json().encode())

    def forget(self, called: str) -> None:
        (self.records / called).unlink(missing_ok=True)
        with suppress(FileNotFoundError):
            shutil.rmtree(self.collection / called)

    def seal(self, manifest: Manifest, own: Mapping[str, bytes]) -> str:
        """Add the manifest, `own` files and the checksums. Returns the receipt."""
        for path in list(self.collection.iterdir()):  # An earlier run may have had other seats.
            if path.name not in manifest.entrants:
                shutil.rmtree(path) if path.is_dir() else path.unlink()
        sums: dict[str, str] = {}
        for called, entrant in manifest.entrants.items():
            (self.collection / called / WORK).mkdir(parents=True, exist_ok=True)
            sums |= {f"{called}/{path}": file.sha256 for path, file in entrant.files.items()}
        for name, data in {MANIFEST: manifest.model_dump_json(indent=1).encode(), **own}.items():
            (self.collection / name).write_bytes(data)
            sums[name] = hashlib.sha256(data).hexdigest()
        listing = "".join(f"{sha256}  {path}\n" for path, sha256 in sorted(sums.items())).encode()
        (self.collection / SUMS).write_bytes(listing)
        return hashlib.sha256(listing).hexdigest()


@contextmanager
def drafting(folder: Path) -> Iterator[Draft]:
    """A collection's draft.

    It is removed afterwards, unless it holds seats that a later run need not fetch again.
    """
    draft = Draft(folder.with_name(f"{folder.name}.part"))
    lock, is_kept = FileLock(draft.root / "lock", timeout=0), False
    try:
        if draft.root.exists() and not draft.records.is_dir() and any(draft.root.iterdir()):
            raise BadInput(f"{draft.root} is in the way, and is not an unfinished collection")
        draft.root.mkdir(mode=0o700, parents=True, exist_ok=True)
        for inner in (draft.records, draft.collection):
            inner.mkdir(mode=0o700, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise OlympiadError(f"another `olympiad collect` is writing {folder}") from None
    except OSError as error:
        if error.errno in FULL:
            shutil.rmtree(draft.root, ignore_errors=True)
        raise BadInput(f"cannot make {folder}: {error.strerror}") from None
    try:
        yield draft
    except BaseException as error:
        is_full = isinstance(error, OSError) and error.errno in FULL
        is_kept = not is_full and any(draft.records.iterdir())
        if not isinstance(error, OSError | OlympiadError):
            raise
        why = f"cannot write {folder}: {error.strerror}" if isinstance(error, OSError) else error
        then = f"\n{draft.root} has what was fetched. Run the same command to go on." * is_kept
        then += ". Nothing was kept; make room, or choose another disk" * is_full
        raise OlympiadError(f"{why}{then}") from None
    finally:
        lock.release()
        if not is_kept:
            shutil.rmtree(draft.root, ignore_errors=True)


def _count(folder: Path) -> int:
    return sum(not path.is_dir() for path in folder.rglob("*"))
