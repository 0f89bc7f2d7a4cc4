"""Turning any path that Linux allows into one that every jury's laptop can hold. Pure."""

import hashlib
import re
import unicodedata
from collections.abc import Iterable
from pathlib import PurePosixPath

_UNSAFE = re.compile(r'[<>:"\\|?*%]|[. ]$|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$)).', re.I)
_LONGEST_NAME, _LONGEST_PATH = 100, 400


def legible(path: str) -> str:
    return "".join(
        each if each.isprintable() else "".join(f"\\x{byte:02x}" for byte in _bytes(each))
        for each in path
    )


def portable(paths: Iterable[str]) -> dict[str, str]:
    """Ordinary ones stay as they are. No two clash, even where case does not count."""
    owners: dict[str, str] = {}
    chosen = {}
    for path in sorted(paths):
        stored = original = ""
        for name in path.split("/"):
            original, safe = f"{original}/{name}", _safe(name)
            if owners.setdefault(_folded(f"{stored}/{safe}"), original) != original:
                safe = _marked(safe, original)
            stored = f"{stored}/{safe}"
        too_long = len(stored.encode()) > _LONGEST_PATH
        chosen[path] = _marked(safe, path) if too_long else stored[1:]
    return chosen


def _safe(name: str) -> str:
    def escaped(text: str) -> str:
        return "".join(f"%{byte:02X}" for byte in _bytes(text))

    safe = _UNSAFE.sub(lambda match: escaped(match[0]), name)
    safe = "".join(each if each.isprintable() else escaped(each) for each in safe)
    return _marked(safe, name) if len(safe.encode()) > _LONGEST_NAME else safe


def _marked(safe: str, original: str) -> str:
    """No safe name has `%~`, so this one is nobody else's."""
    path = PurePosixPath(safe)
    mark = hashlib.sha256(_bytes(original)).hexdigest()[:16]
    return f"{path.stem[:20]}%~{mark}{path.suffix[:8]}".rstrip(". ")


def _folded(path: str) -> str:
    return unicodedata.normalize("NFKC", path).casefold()


def _bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
