"""The files of a folder on the organiser's laptop, as they are to be on the share."""

import hashlib
import io
import os
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from operator import attrgetter
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast

from olympiad.errors import BadInput
from olympiad.marshal.tasks.model.public_files import is_clutter

MOST_FILES = 2_000_000

Guard = Callable[[str, Path], None]
"""Is given a path and where it really is, and raises if a link has led where it must not."""


class Zipped(NamedTuple):
    """A file inside a zip. `place` is what messages call the zip."""

    archive: zipfile.ZipFile
    entry: zipfile.ZipInfo
    place: str

    def as_file(self) -> "LocalFile":
        """Its stamp comes from its checksum, so it keeps that in the next version of the zip."""
        return LocalFile(self, self.entry.file_size, self.entry.CRC + 1)

    def read(self) -> bytes:
        with suppress(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError):
            with self.archive.open(self.entry) as file:
                content = file.read(self.entry.file_size)
            if len(content) == self.entry.file_size:
                return content
        raise BadInput(f"{self.place} is damaged at {self.entry.filename!r}; download it again")


class LocalFile(NamedTuple):
    source: str | bytes | Zipped
    """Its path on the laptop up to `rest`, the content of a generated file, or a part of a zip."""
    size: int
    stamp: int
    executable: bool = False
    rest: str = ""
    """The end of the path. It is the file's name in the push, and so takes no memory of its own."""


def files_in(folder: Path, prefix: str, guard: Guard = lambda *_: None) -> dict[str, LocalFile]:
    """Every file below a folder, named `<prefix>/<its path>`. A link counts as what it leads to."""
    found: dict[str, LocalFile] = {}
    start = str(folder).removesuffix(prefix)
    is_named_alike = start != str(folder)

    def walk(inner: Path, prefix: str, above: tuple[Path, ...]) -> None:
        guard(prefix, above[-1])
        with os.scandir(inner) as listing:
            entries = sorted(listing, key=attrgetter("name"), reverse=True)
        # Popping frees each entry, which would otherwise keep its attributes in memory.
        while entries:
            if is_clutter((entry := entries.pop()).name):
                continue
            path = f"{prefix}/{entry.name}"
            real = _target(entry, path, above) if entry.is_symlink() else None
            if entry.is_file():
                if real:
                    guard(path, real)
                source, rest = (start, path) if is_named_alike else (entry.path, "")
                found[path] = local_file(source, entry.stat(), rest)
                if len(found) > MOST_FILES:
                    raise BadInput(f"{folder} has over {MOST_FILES:,} files, which is the limit")
            elif entry.is_dir():
                walk(Path(entry), path, (*above, real or above[-1] / entry.name))

    with reading():
        walk(folder, prefix, (folder.resolve(),))
    return found


def local_file(source: str, facts: os.stat_result, rest: str = "") -> LocalFile:
    is_executable = bool(facts.st_mode & stat.S_IXUSR)
    return LocalFile(source, facts.st_size, stamp_of(facts), is_executable, rest)


def stamp_of(facts: os.stat_result) -> int:
    """A number that changes whenever a file does.

    It includes the ctime, since unpacking an archive can change a file and keep its mtime.
    """
    return facts.st_mtime_ns + facts.st_ctime_ns


def opened(file: LocalFile, buffering: int = -1) -> BinaryIO:
    if isinstance(file.source, bytes):
        return io.BytesIO(file.source)
    if isinstance(file.source, Zipped):
        return io.BytesIO(file.source.read())
    return open(file.source + file.rest, "rb", buffering)  # noqa: PTH123 (A Path is slow.)


def sha256_of(file: LocalFile) -> str:
    with reading(), opened(file) as content:
        return hashlib.file_digest(cast(io.FileIO, content), "sha256").hexdigest()


@contextmanager
def reading() -> Iterator[None]:
    """Turns a failure to read the event folder into an error for the user."""
    try:
        yield
    except OSError as error:
        raise BadInput(f"cannot read {error.filename or 'a file'}: {error.strerror}") from None


def _target(link: os.DirEntry[str], path: str, above: tuple[Path, ...]) -> Path:
    """Where a link leads. A broken one is refused, since its disk may not be plugged in."""
    if not Path(link).exists():
        raise BadInput(f"{path} is a link to {Path(link).readlink()}, which does not exist")
    if any(each.is_relative_to(real := Path(link).resolve()) for each in above):
        raise BadInput(f"{path} is a link to a folder that it is in")
    return real
