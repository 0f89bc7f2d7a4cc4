"""What seats may see of a round's folder on the share. model/public_files.py has the rules."""

import os
from collections.abc import Collection
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from olympiad.marshal.tasks import manifest
from olympiad.marshal.tasks.mirror import Listing, listing
from olympiad.marshal.tasks.model.jury_copies import Files
from olympiad.marshal.tasks.model.public_files import held_back, is_clutter
from olympiad.marshal.tasks.model.pushed import (
    TASKS,
    Pushed,
    folder_of,
    is_a_tasks_software,
    is_the_jurys,
)

_judged: dict[tuple[Path, frozenset[str]], tuple[int, dict[str, str] | None]] = {}
"""The last result of `_judge`, with a hash of its listing. Files are read only after a change."""


class Selection(NamedTuple):
    public: Listing
    held: dict[str, str]
    """Why each other file outside `jury/` is held back. These paths are as in a push."""
    skipped: frozenset[str]
    """The folders that were not looked into."""


def select(round: Path, skipped: Collection[str] = ()) -> Selection:
    """Sort a round's files into those that seats get and those that are held back.

    `skipped` are tasks' folders of data or software that the caller need not hear of. They are
    passed over if all the rest is as it was pushed and none of it is held back. Otherwise they are
    looked into as well, since a jury's file that was added by hand may have a copy there.
    """

    def is_left_out(path: str) -> bool:
        is_closed = is_the_jurys(path) and not os.access(round / path, os.R_OK)
        is_stray = is_clutter(path.rpartition("/")[2]) and not is_a_tasks_software(path)
        return is_closed or path in skipped or is_stray

    there = listing(round, is_left_out, start := f"{TASKS}/{round.name}/")
    # A task's software is what its task.yaml names, with the bytecode that the steward added.
    own = [path for path in there if is_a_tasks_software(path[len(start) :])]
    public = {path.removeprefix(start): there.pop(path) for path in own}
    key, seen = (round, frozenset(skipped)), sum(map(hash, there.items()))
    if key not in _judged or _judged[key][0] != seen:
        _judged[key] = seen, _judge(round, there, is_partial=bool(skipped))
    if (held := _judged[key][1]) is None:
        return select(round)
    while there:  # Each path is let go as its shorter form is made.
        path, facts = there.popitem()
        if path not in held and not is_the_jurys(inside := path.removeprefix(start)):
            public[inside] = facts
    return Selection(public, held, key[1])


def _judge(round: Path, there: Listing, *, is_partial: bool) -> dict[str, str] | None:
    """The files to hold back, or None if a partial listing does not suffice to tell."""
    written = manifest.written()

    @cache
    def folders() -> dict[str, manifest.Folder]:
        listed = {*map(folder_of, there)}
        return {each.path: each for each in manifest.folders() if each.path in listed}

    @lru_cache(16)
    def pushed_in(folder: str) -> dict[str, Pushed]:
        return folders()[folder].files() if folder in folders() else {}

    def known_sha256(path: str) -> str:
        file, (size, mtime) = pushed_in(folder_of(path)).get(path), there[path]
        return file.sha256 if file and file.size == size and mtime <= written else ""

    if is_partial and not all(map(known_sha256, there)):
        return None
    held = held_back(Files(there, lambda it: (round.parent.parent / it).open("rb"), known_sha256))
    return None if is_partial and held else held
