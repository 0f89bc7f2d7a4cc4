"""A snapshot on the disk: a small JSON file that names pages, which snapshots share.

Each of its tables is split into pages at paths that a hash picks. So a change to one file makes
one new page, however many files the home holds. Format 1 had its tables in the file itself.
"""

import hashlib
import json
import os
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from olympiad.marshal.errors import Refused
from olympiad.marshal.history.model.snapshot import VERSION
from olympiad.marshal.storage import disk

TABLES = ("files", "aside", "notes", "doubts")
_ROWS_A_PAGE = 128
"""The average number of rows in a page."""

Table = dict[str, Any]
"""One of a snapshot's tables: a row for each path."""


class Damaged(OSError):
    """A snapshot's file, or one of its pages, is not what was written."""


@dataclass(frozen=True)
class Index:
    folder: Path
    """The folder of the pages. Each is named by its SHA-256."""

    def write(self, path: Path, taken: float, seat: str, tables: Mapping[str, Table]) -> None:
        pages = {
            name: {hashlib.sha256(page).hexdigest(): page for page in _paginate(table)}
            for name, table in tables.items()
        }
        every = {self.folder / name: page for each in pages.values() for name, page in each.items()}
        disk.write_whole({at: page for at, page in every.items() if _bytes(at) != page})
        names = {name: list(each) for name, each in pages.items()}
        head = {"version": VERSION, "taken": taken, "seat": seat, "pages": names}
        disk.write_whole({path: json.dumps(head).encode()})

    def read(self, path: Path) -> dict[str, Any]:
        """Read a snapshot's fields, and put each table together from its pages."""
        head = self.head(path)
        for name, pages in head.pop("pages").items():
            head[name] = {key: row for page in pages for key, row in self.page(page).items()}
        return head

    def head(self, path: Path) -> dict[str, Any]:
        """A snapshot's `version`, `taken`, `seat` and `pages`. In format 1, its tables too."""
        try:
            head = {"pages": {}, **json.loads(_bytes(path))}
        except (ValueError, TypeError):
            raise Damaged(f"the snapshot {path.name} is damaged") from None
        if head["version"] > VERSION:
            raise Refused(f"the snapshot {path.name} is from a later release")
        return head

    def page(self, name: str) -> Table:
        if hashlib.sha256(data := _bytes(self.folder / name)).hexdigest() != name:
            raise Damaged(f"the page {name} of the history is damaged")
        return dict(json.loads(data))


def _paginate(table: Table) -> Iterator[bytes]:
    page = {}
    for number, path in enumerate(sorted(table), 1):
        page[path] = table[path]
        if number == len(table) or zlib.crc32(os.fsencode(path)) % _ROWS_A_PAGE == 0:
            yield json.dumps(page, sort_keys=True).encode()
            page = {}


def _bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""
