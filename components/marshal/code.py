"""The marshal's code and its libraries, packed for a ConfigMap so that no image need be built.

Each pod unpacks the archive when it starts: see start.sh.
"""

import bz2
import hashlib
import io
import tarfile
from collections.abc import Iterator, Mapping
from functools import cache
from importlib.metadata import distribution
from importlib.resources import files
from pathlib import Path

ARCHIVE = "marshal.tar.bz2"
LIBRARIES = ("attrs", "cattrs", "tornado", "typing-extensions")
"""The distributions that the marshal imports. Each must be pure Python. Each is pinned to one
version in pyproject.toml, since two laptops with the same release must send the same code."""
_SOURCE_SUFFIXES = (".css", ".html", ".js", ".json", ".py")
_LICENCE_NAMES = ("COPYING", "LICENCE", "LICENSE", "NOTICE")


def sources() -> dict[str, Path]:
    """The files that are shipped, by their path in the archive."""
    found = dict(own_files(Path(str(files("olympiad.marshal")))))
    for library in LIBRARIES:
        found.update(_library_files(library))
    return found


def own_files(marshal: Path) -> Iterator[tuple[str, Path]]:
    """The marshal's files, less those that Python, an editor or a file manager leaves there."""
    for file in marshal.rglob("*"):
        if file.suffix in _SOURCE_SUFFIXES and not file.name.startswith("."):
            yield f"olympiad/marshal/{file.relative_to(marshal).as_posix()}", file


def _library_files(library: str) -> Iterator[tuple[str, Path]]:
    for file in distribution(library).files or ():
        is_code = file.suffix == ".py" and not {"..", "test", "tests"} & set(file.parts)
        if is_code or file.name.startswith(_LICENCE_NAMES):
            yield file.as_posix(), Path(file.locate())


def tar_of(by_path: Mapping[str, Path]) -> bytes:
    """A tar of the files, with no dates, owners or Windows line ends: the same on every laptop."""
    with tarfile.open(fileobj=(plain := io.BytesIO()), mode="w") as tar:
        for path, file in sorted(by_path.items()):
            content, member = file.read_text("utf-8").encode(), tarfile.TarInfo(path)
            member.size = len(content)
            tar.addfile(member, io.BytesIO(content))
    return plain.getvalue()


def compress(tar: bytes) -> bytes:
    """Compress with bzip2, which gives the same bytes on every laptop. gzip would not: it is zlib
    in one Python and zlib-ng in another.
    """
    return bz2.compress(tar)


@cache
def _tar() -> bytes:
    return tar_of(sources())


@cache
def archive() -> bytes:
    return compress(_tar())


def revision() -> str:
    return hashlib.sha256(_tar()).hexdigest()[:8]


def config_map_name() -> str:
    """Each revision has its own ConfigMap, so an update never changes the code of a running pod."""
    return f"marshal-{revision()}"
