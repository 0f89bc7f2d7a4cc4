"""Thinning a home's history: which snapshots go, and the pages and contents that go with them."""

import os
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from olympiad.marshal.history.index import Damaged, Index


class _Usage:
    """The room that some snapshots take between them, by counting references."""

    def __init__(self, index: Index, sizes: dict[str, int]) -> None:
        self._index, self._sizes = index, sizes
        self._named_by: dict[str, list[str]] = {}
        self.references: Counter[str] = Counter()
        self.size = 0

    def add(self, snapshot: Path) -> None:
        head = self._index.head(snapshot)
        named = _contents(
            row for table in ("files", "aside") for row in head.get(table, {}).values()
        )
        for table, pages in head["pages"].items():
            named += pages
            for page in set(pages) - self._named_by.keys() if table in ("files", "aside") else ():
                self._named_by[page] = _contents(self._index.page(page).values())
        self._named_by[str(snapshot)] = named
        self._count(str(snapshot), +1)

    def remove(self, snapshot: Path) -> None:
        self._count(str(snapshot), -1)

    def _count(self, name: str, step: int) -> None:
        self.references[name] += step
        if self.references[name] == max(step, 0):  # The first reference came, or the last went.
            self.size += step * self._sizes.get(name, 0)
            for each in self._named_by.get(name, ()):
                self._count(each, step)


def thin(
    index: Index,
    contents: Path,
    take: Sequence[Path],
    pinned: Sequence[Path],
    budget: int,
    most: int,
) -> None:
    """Delete snapshots until at most `most` are left, within `budget` bytes.

    Pinned snapshots stay. Each step deletes the snapshot whose loss leaves the shortest gap
    relative to its age, so recent history stays denser than old.
    """
    folders = {contents: _sizes(contents), index.folder: _sizes(index.folder)}
    sizes = {str(path): path.stat().st_size for path in take}
    sizes |= folders[contents] | folders[index.folder]
    if len(take) <= most and sum(sizes.values()) <= budget:
        return
    usage, kept = _Usage(index, sizes), []
    try:
        for path in pinned:
            usage.add(path)
    # A damaged pinned snapshot might name any content, so nothing can be deleted safely.
    except Damaged:
        return
    frozen = usage.size
    for path in take:
        with suppress(Damaged):
            usage.add(path)
            kept.append(path)
    if len(kept) > most or usage.size - frozen > budget:
        while len(kept) > 1 and (len(kept) > most * 0.9 or usage.size - frozen > budget * 0.9):
            kept.remove(least := _least_missed(kept))
            usage.remove(least)
    for path in set(take) - set(kept):
        path.unlink()
    for folder, names in folders.items():
        for name in names:
            if not usage.references[name]:
                (folder / name).unlink(missing_ok=True)


def _least_missed(paths: Sequence[Path]) -> Path:
    """The snapshot to drop next. It is never the last."""
    times = [float(path.stem) for path in paths]
    gaps = {
        path: (after - before) / (time.time() - at + 60)
        for path, before, at, after in zip(paths, [0, *times], times, times[1:], strict=False)
    }
    return min(gaps, key=gaps.__getitem__)


def _contents(files: Iterable[dict[str, str]]) -> list[str]:
    return [file["sha256"] for file in files]


def _sizes(folder: Path) -> dict[str, int]:
    """The size of each file in a folder. Names that begin with a dot are left out: NFS gives one to
    a deleted file that is still being read.
    """
    if not folder.exists():
        return {}
    with os.scandir(folder) as entries:
        return {each.name: each.stat().st_size for each in entries if each.name[0] != "."}
