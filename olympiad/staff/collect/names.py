"""Turning any path that Linux allows into one that every jury's laptop can hold. Pure."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from pathlib import PurePosixPath

_UNSAFE = re.compile(r'[<>:"\\|?*%]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).', re.I)
_LONGEST_NAME, _LONGEST_PATH = 100, 400


def legible(path: str) -> str:
    if path.isprintable():
        return path
    return "".join(
        each if each.isprintable() else "".join(f"\\x{byte:02x}" for byte in _bytes(each))
        for each in path
    )


def portable(paths: Iterable[str]) -> dict[str, str]:
    """A safe name for each path. An ordinary path, such as `data/a.csv`, stays as it is.

    No two names clash, even on a disk that ignores case. Nor do a file `out` and a folder `out/`,
    which one snapshot can both have when an earlier version stands in for a late one.
    """
    files, owners = set(paths), dict[str, str]()

    @cache
    def folder(path: str) -> str:
        return place(path, f"/{path}" + "/" * (path in files)) if path else ""

    def place(path: str, owner: str) -> str:
        parent, _, name = path.rpartition("/")
        within, safe = folder(parent), _safe(name)
        if owners.setdefault(_folded(f"{within}/{safe}"), owner) != owner:
            safe = _marked(safe, owner)
        return f"{within}/{safe}"

    chosen = {}
    for path in sorted(files):
        stored = place(path, f"/{path}")
        too_long = len(stored.encode()) > _LONGEST_PATH
        chosen[path] = _marked(stored.rpartition("/")[2], path) if too_long else stored[1:]
    return chosen


def _safe(name: str) -> str:
    def escaped(text: str) -> str:
        return "".join(f"%{byte:02X}" for byte in _bytes(text))

    safe = _UNSAFE.sub(lambda match: escaped(match[0]), name)
    if not safe.isprintable():
        safe = "".join(each if each.isprintable() else escaped(each) for each in safe)
    return _marked(safe, name) if len(safe.encode()) > _LONGEST_NAME else safe


def _marked(safe: str, original: str) -> str:
    """A short name with a hash of the original in it. No other name has `%~`, so none clashes."""
    path = PurePosixPath(safe)
    mark = hashlib.sha256(_bytes(original)).hexdigest()[:16]
    return f"{path.stem[:20]}%~{mark}{path.suffix[:8]}".rstrip(". ")


def _folded(path: str) -> str:
    return unicodedata.normalize("NFKC", path).casefold()


def _bytes(text: str) -> bytes:
    try:
        return text.encode("utf-8", "surrogateescape")
    # The text has half of a surrogate pair, which a Windows terminal can pass on.
    except UnicodeEncodeError:
        return text.encode("utf-8", "surrogatepass")
