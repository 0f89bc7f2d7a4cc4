"""Finding the jury's files among the public ones: in a nested folder, as a copy, or in an archive.

Only exact copies are found. Files are read through the functions that the caller gives.
"""

import errno
import hashlib
import io
import re
import tarfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import IO, Any, NamedTuple, Protocol

from olympiad.marshal.tasks.model.data_sets import TWO_SETS
from olympiad.marshal.tasks.model.pushed import JURY_FOLDER, TASKS, is_the_jurys

PICTURE = re.compile(r"(?i)[^.].*\.(png|jpe?g|gif|svg|webp|avif|bmp)")
MOST_UNPACKED = 2**28
"""The largest compressed tar, which has no index, or nested archive that is looked into."""
_JURY = re.compile(r"(?i)(?<![a-z])jury(?![a-z])")
_ARCHIVE = re.compile(r"(?i)(?<!\.pth)\.(zip|tar|tar\.\w+|t[gx]z|tbz2?|7z|rar)$")
_LEAST_TELLING = 12
"""Files with fewer bytes are often alike by chance, and are copies only if named alike too."""
_START = 2**18
"""Larger files are first compared by so many bytes, since a data set's shards have one size."""
_Opener = Callable[[], Any]
_Member = tuple[str, int, _Opener]


class _Sized(Protocol):
    @property
    def size(self) -> int: ...


class Files(NamedTuple):
    by_path: Mapping[str, _Sized]
    open: Callable[[str], IO[bytes]]
    known_sha256: Callable[[str], str] = lambda _: ""
    """Gives a file's hash if that is known without reading it, and otherwise the empty string."""


def jury_folder_in(folder: str, is_for_a_picture: bool) -> str | None:
    """The folder, or one above it, that is named like `jury` or `jury copy`.

    A data set may have a class of pictures of that name.
    """
    parts = folder.split("/")
    first, last = 2 if parts[0] == TASKS else 0, len(parts) - is_for_a_picture
    ends = [end for end in range(first, last) if _JURY.search(parts[end])]
    return "/".join(parts[: ends[-1] + 1]) if ends else None


class JuryCopies:
    """Finds copies of the jury's files. It hashes only files with the size of one of those."""

    def __init__(self, files: Files) -> None:
        self._files, self._by_size = files, defaultdict[int, list[str]](list)
        self._sha256, self._secrets = cache(self._hash), cache(self._secrets_of)
        self._changes_nothing, self._starts = cache(self._repeats), cache(self._starts_of)
        for path in (each for each in files.by_path if JURY_FOLDER in each.lower()):
            size = files.by_path[path].size
            if size and path.startswith(f"{TASKS}/") and is_the_jurys(path.split("/", 2)[2]):
                self._by_size[size].append(path)

    def found_in(self, path: str, is_named: Callable[[str], bool]) -> str | None:
        """What is wrong with a file, if anything.

        Naming it in `public.txt` excuses everything but an archive with a jury's folder in it.
        """
        size = self._files.by_path[path].size
        if size in self._by_size:
            secret = self._twin(path, size, partial(self._files.open, path), self._sha256)
            if secret and not is_named(path):
                return f"is a copy of {secret}"
        if (
            not _ARCHIVE.search(path, path.rfind("/"))
            or not size
            or (size > MOST_UNPACKED and is_named(path))
        ):
            return None
        with self._files.open(path) as file:
            try:
                return self._in_archive(_members(path, size, file), is_named(path))
            # Each format, and each kind of damage, raises an exception of its own.
            except Exception as error:
                if getattr(error, "errno", None) in (errno.EIO, errno.ESTALE):
                    raise
                return None if is_named(path) else "is an archive that cannot be looked into"

    def _in_archive(self, members: Iterator[_Member], is_named: bool) -> str | None:
        for name, size, opened in members:
            folder, _, last = name.replace("\\", "/").rpartition("/")
            if jury_folder_in(f"/{folder}", bool(PICTURE.fullmatch(last))):
                return f"is an archive with a jury's folder in it: {name}"
            if not is_named and (secret := self._twin(name, size, opened)):
                return f"is an archive in which {name} is a copy of {secret}"
        return None

    def _twin(
        self, path: str, size: int, opened: _Opener, sha256: Callable[[str], str] | None = None
    ) -> str | None:
        if size not in self._by_size or (
            size > _START and _start(opened) not in self._starts(size)
        ):
            return None
        if not (secrets := self._secrets(size)):
            return None
        return secrets.get(_identity(path, size, sha256(path) if sha256 else _sha256_of(opened)))

    def _starts_of(self, size: int) -> set[int]:
        return {_start(partial(self._files.open, path)) for path in self._by_size[size]}

    def _secrets_of(self, size: int) -> dict[tuple[str, str], str]:
        paths = filter(self._is_secret, self._by_size[size])
        return {_identity(path, size, self._sha256(path)): path for path in paths}

    def _is_secret(self, path: str) -> bool:
        """Whether a copy of this file of the jury's must not be public.

        Hidden data may repeat some files of `data/`, and a solution some of the starter, but not
        all of them. The jury's other folders are for keeping things, like an author's originals.
        """
        parts = path.split("/")
        task, inside = "/".join(parts[:3]), parts[3 if is_the_jurys(parts[2]) else 4 :]
        match inside:
            case ["data", _, *_]:
                layer, under = "/".join(parts[:5]), f"{task}/data"
            case [data_set, "data", _, *_] if data_set.lower() in TWO_SETS:
                layer, under = "/".join(parts[:6]), f"{task}/data"
            case [data_set, _, *_] if data_set.lower() in TWO_SETS:
                return True
            case ["solutions", _, _, *_]:
                layer, under = "/".join(parts[:6]), f"{task}/starter"
            case _:
                return len(inside) <= 1 or inside[0] in ("answers", "solutions")
        is_repeated = self._is_same(path, under + path.removeprefix(layer))
        return not is_repeated or self._changes_nothing(layer, under)

    def _repeats(self, layer: str, under: str) -> bool:
        paths = (path for path in self._files.by_path if path.startswith(f"{layer}/"))
        return all(self._is_same(path, under + path.removeprefix(layer)) for path in paths)

    def _is_same(self, path: str, other: str) -> bool:
        files = self._files.by_path
        is_as_large = other in files and files[other].size == files[path].size
        return is_as_large and self._sha256(path) == self._sha256(other)

    def _hash(self, path: str) -> str:
        return self._files.known_sha256(path) or _sha256_of(partial(self._files.open, path))


def _identity(path: str, size: int, sha256: str) -> tuple[str, str]:
    return sha256, path.rpartition("/")[2] if size < _LEAST_TELLING else ""


def _start(opened: _Opener) -> int:
    with opened() as file:
        return hash(file.read(_START))


def _sha256_of(opened: _Opener) -> str:
    with opened() as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _members(name: str, size: int, file: IO[bytes], depth: int = 0) -> Iterator[_Member]:
    """The files of an archive, and of the archives in it. It raises if some cannot be read."""
    members: Iterator[_Member]
    is_zip = name.lower().endswith(".zip")
    if is_zip:
        whole = zipfile.ZipFile(file)
        entries = (each for each in whole.infolist() if not each.is_dir())
        members = ((it.filename, it.file_size, partial(whole.open, it)) for it in entries)
    else:
        tar = tarfile.TarFile.open(fileobj=file, mode="r" if size <= MOST_UNPACKED else "r:")
        members = ((it.name, it.size, partial(tar.extractfile, it)) for it in tar if it.isfile())
    for inner, size, opened in members:
        yield inner, size, opened
        if _ARCHIVE.search(inner) and "/._" not in f"/{inner}":
            if size > MOST_UNPACKED or depth == 2:
                raise ValueError(inner)
            content: Any = opened()
            yield from _members(inner, size, io.BytesIO(content.read()), depth + 1)
