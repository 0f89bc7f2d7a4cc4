"""Saving a notebook from what has changed in it. This file runs in the seat's image.

The page sends all cells' text, but only the bulk that has changed: see seat_notebook_file.py. So a
keystroke costs one small request, however large the outputs. Saves do not wait for each other, and
none replaces a later one. marshal/web/seat/lab/notebook_saver.js is the other end.
"""

import asyncio
import hashlib
import json
import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path
from typing import Any

import seat_files
from seat_notebook_file import Bulk, is_trusted, pieces

_MOST_NOTEBOOKS = 8
_LEAN_BYTES = 2**20
"""The most bulk that a lean version holds. One is written only when the deadline leaves no time."""
_WHOLE_SECONDS = 0.5
"""For how long after a deadline the whole file is waited for, before a lean version is written."""
_LARGE_SECONDS = 1.5
"""Later than this after a deadline, a large file is given up, since it might count as late."""

trusted: deque[seat_files.Stamp] = deque(maxlen=1000)
"""The saved files whose outputs may run scripts when they are opened again."""
_notebooks: dict[tuple[str, Path], "OpenNotebook"] = {}
_placing = threading.Lock()


class ChangedError(Exception):
    """The file on disk is not the one that this tab last saw. The argument is its content."""


class _OvertakenError(Exception):
    """A later save has been written, or the time is up."""


@dataclass(frozen=True)
class _Version:
    rank: tuple[int, bool]
    """Of two versions, the higher one stays. A whole one ranks above its own lean one."""
    notebook: dict[str, Any]
    bulks: list[Bulk]

    @property
    def is_large(self) -> bool:
        return sum(each.size for each in self.bulks) > _LEAN_BYTES


async def save(path: Path, given: dict[str, Any]) -> dict[str, Any]:
    """Carry out one request of the page.

    The answer has the saved file's `hash`, or the cells whose bulk is `lacking` and must be sent,
    or the hash and cells of a `newer` file, which is left alone.
    """
    key = given["editor"], path
    known = _notebooks.pop(key, None)
    notebook = _notebooks[key] = known or OpenNotebook(path)
    for oldest in list(_notebooks)[:-_MOST_NOTEBOOKS]:
        del _notebooks[oldest]
    try:
        lacking, version = await asyncio.to_thread(notebook.take, given)
        if lacking and not given["hurry"]:
            return {"lacking": lacking}
        sha256 = await _write_in_time(notebook, version, hurry=given["hurry"])
    except ChangedError as changed:
        return {"newer": await asyncio.to_thread(_describe, changed.args[0])}
    except _OvertakenError:
        return {"lacking": []}
    for stale in [each for each in _notebooks if each[1] == path and each != key]:
        del _notebooks[stale]
    seat_files.saved_at = time.time()
    return {"hash": sha256}


async def _write_in_time(notebook: "OpenNotebook", version: _Version, *, hurry: bool) -> str:
    whole = asyncio.create_task(asyncio.to_thread(notebook.write, version))
    if hurry and version.is_large and (deadline := seat_files.deadline) < time.time() + 1:
        await asyncio.wait([whole], timeout=max(0, deadline + _WHOLE_SECONDS - time.time()))
        if not whole.done() or whole.exception():
            # The whole file goes on being written, and may yet be in time.
            whole.add_done_callback(asyncio.Task.exception)
            with suppress(_OvertakenError):
                return await asyncio.to_thread(notebook.write, notebook.lean(version))
    return await whole


class OpenNotebook:
    """What one tab has sent of one notebook."""

    def __init__(self, path: Path) -> None:
        self._path, self._lock = path, threading.Lock()
        self._earlier = path.parent / ".ipynb_checkpoints" / f"{path.stem[:50]}-outputs.ipynb"
        self._latest: dict[str, Any] = {"serial": -1}
        self._bulks: dict[str, tuple[int, Bulk]] = {}
        """By the page's key for a cell, with the serial number of the request that brought it."""
        self._turns, self._written = 0, (0, True)
        self._stamp: seat_files.Stamp | None = None
        self._sha256: str | None = None

    def take(self, given: dict[str, Any]) -> tuple[list[str], _Version]:
        """Add a request to what is known. Returns the cells that lack bulk, and what to write."""
        serial, brought = given["serial"], {key: Bulk.of(it) for key, it in given["bulk"].items()}
        with self._lock:
            with _placing:
                content = self._unless_ours()
            if content is not None:
                self._start_from(content, given["base"])
            if serial > self._latest["serial"]:
                self._latest = {each: given[each] for each in ("serial", "keys", "notebook")}
            for key, bulk in brought.items():
                if serial > self._bulks.get(key, (-1,))[0]:
                    self._bulks[key] = serial, bulk
            keys, self._turns = self._latest["keys"], self._turns + 1
            self._bulks = {key: self._bulks[key] for key in keys if key in self._bulks}
            bulks = [self._bulks.get(key, (-1, Bulk()))[1] for key in keys]
            version = _Version((self._turns, True), self._latest["notebook"], bulks)
            return [key for key in keys if key not in self._bulks], version

    def lean(self, version: _Version) -> _Version:
        """All of a version's text, with a note in the place of its largest outputs."""
        where = self._earlier.relative_to(self._path.parent)
        text = f"[There was no time to save this output. The save before is in {where}.]\n"
        note = Bulk.of({"outputs": [{"output_type": "stream", "name": "stderr", "text": text}]})
        bulks, room = list(version.bulks), _LEAN_BYTES
        for number, bulk in sorted(enumerate(bulks), key=lambda each: each[1].size):
            if bulk.size > room - len(bulks) * note.size and bulk.size > note.size:
                bulks[number] = replace(note, execution_count=bulk.execution_count)
            else:
                room -= bulk.size
        return _Version((version.rank[0], False), version.notebook, bulks)

    def write(self, version: _Version) -> str:
        """Replace the file, and return its hash."""
        digest, is_whole = hashlib.sha256(), version.rank[1]
        until = _LARGE_SECONDS if is_whole and version.is_large else inf

        def require_its_turn() -> None:
            if self._written > version.rank or time.time() > seat_files.deadline + until:
                raise _OvertakenError

        @contextmanager
        def placing(draft: Path) -> Iterator[None]:
            with _placing:
                require_its_turn()
                if (content := self._unless_ours()) is not None:
                    raise ChangedError(content)
                stamp, was_whole = seat_files.stamp(draft.stat()), self._written[1]
                if was_whole and not is_whole:
                    self._keep_earlier()
                yield
                self._written, self._stamp, self._sha256 = version.rank, stamp, digest.hexdigest()
                if is_whole and not was_whole:
                    self._earlier.unlink(missing_ok=True)
                if is_trusted(version.notebook, version.bulks):
                    trusted.append(stamp)

        with seat_files.replacing(str(self._path), text=False, placing=placing) as file:
            for piece in pieces(version.notebook, version.bulks):
                require_its_turn()
                file.write(piece)
                digest.update(piece)
        return digest.hexdigest()

    def _unless_ours(self) -> bytes | None:
        """The file's content, unless it is gone or is what this tab last loaded or saved."""
        with suppress(FileNotFoundError):
            if (stamp := seat_files.stamp(self._path.stat())) != self._stamp:
                if _hash(content := self._path.read_bytes()) != self._sha256:
                    return content
                self._stamp = stamp
        return None

    def _start_from(self, content: bytes, base: dict[str, Any]) -> None:
        """Take the bulk from the file, if the page has seen it and can say which cell is which."""
        if _hash(content) != base["hash"]:
            raise ChangedError(content)
        cells = _cells(content) or []
        if len(cells) == len(base["keys"]):
            found = zip(base["keys"], cells, strict=True)
            self._bulks = {key: (-1, Bulk.of(cell)) for key, cell in found} | self._bulks
        self._sha256 = base["hash"]

    def _keep_earlier(self) -> None:
        with suppress(OSError):  # Saving the new text matters more than keeping the earlier file.
            self._earlier.parent.mkdir(exist_ok=True)
            self._earlier.unlink(missing_ok=True)
            os.link(self._path.resolve(), self._earlier)


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _cells(content: bytes) -> list[dict[str, Any]] | None:
    """A file's cells, each with its source as one text, or None if it is not a notebook."""
    with suppress(KeyError, RecursionError, TypeError, ValueError):
        cells = json.loads(content)["cells"]
        return [
            {**it, "cell_type": it["cell_type"], "source": "".join(it["source"])} for it in cells
        ]
    return None


def _describe(content: bytes) -> dict[str, Any]:
    cells = _cells(content)
    text = cells and [{each: cell[each] for each in ("cell_type", "source")} for cell in cells]
    return {"hash": _hash(content), "cells": text}
