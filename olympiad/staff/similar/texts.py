"""The code and prose in a file that was handed in."""

import json
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple
from unicodedata import normalize

NOTEBOOK = ".ipynb"
_LANGUAGES = {".py": "python", ".sh": "bash", ".jl": "julia", ".r": "r"}
_LANGUAGES |= dict.fromkeys((".c", ".cc", ".cpp", ".cu", ".h", ".hpp"), "cpp")
_PROSE = (".md", ".tex", ".txt")


class Text(NamedTuple):
    """A file, or one cell of a notebook."""

    place: str
    """Where a reader finds it, like `solution.ipynb, cell 4`."""
    source: str
    language: str | None
    """Its programming language, as Pygments calls it, or None for prose."""


def has_code(name: str) -> bool:
    return _suffix(name) in (NOTEBOOK, *_LANGUAGES)


def has_text(name: str) -> bool:
    return has_code(name) or _suffix(name) in _PROSE


def texts_in(name: str, content: bytes) -> list[Text]:
    """The texts in a file: one for each cell of a notebook, or else the whole file.

    A notebook's outputs are left out. Raises ValueError if it is damaged.
    """
    source = content.decode("utf-8-sig", "replace")
    if _suffix(name) != NOTEBOOK:
        return [Text(name, _tidy(source), _LANGUAGES.get(_suffix(name)))]
    try:
        return [*_cells(name, json.loads(source)["cells"])]
    except (KeyError, RecursionError, TypeError) as error:
        raise ValueError(f"{name} is not a notebook") from error


def _cells(name: str, cells: list[dict[str, str]]) -> Iterator[Text]:
    for number, cell in enumerate(cells, 1):
        language = "python" if cell["cell_type"] == "code" else None
        yield Text(f"{name}, cell {number}", _tidy("".join(cell["source"])), language)


def _tidy(source: str) -> str:
    return "\n".join(normalize("NFC", source).splitlines())


def _suffix(name: str) -> str:
    return PurePosixPath(name).suffix.lower()
