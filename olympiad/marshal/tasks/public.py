"""What seats may see of a round's folder on the share. model/public_files.py has the rules."""

import os
from functools import cache
from pathlib import Path

from olympiad.marshal.tasks import manifest
from olympiad.marshal.tasks.mirror import Listing, listing
from olympiad.marshal.tasks.model.jury_copies import Files
from olympiad.marshal.tasks.model.public_files import held_back, is_clutter
from olympiad.marshal.tasks.model.pushed import TASKS, is_the_jurys

_judged: dict[Path, tuple[Listing, dict[str, str]]] = {}
"""Files are read again only when the folder has changed."""


def public_listing(round: Path) -> Listing:
    return sorted_out(round)[0]


def sorted_out(round: Path) -> tuple[Listing, dict[str, str]]:
    """The public files, and why each other one outside `jury/` is held back.

    The latter are named as in a push.
    """

    def is_left_out(path: str) -> bool:
        is_closed = is_the_jurys(path) and not os.access(round / path, os.R_OK)
        return is_closed or is_clutter(path.rpartition("/")[2])

    there, start = listing(round, is_left_out), f"{TASKS}/{round.name}/"
    seen, held = _judged.get(round, (None, {}))
    if seen != there:
        _judged[round] = there, (held := held_back(_files(round, start, there)))
    public = (path for path in there if not is_the_jurys(path) and start + path not in held)
    return {path: there[path] for path in public}, held


def _files(round: Path, start: str, there: Listing) -> Files:
    pushed, written = cache(manifest.read), manifest.written()

    def known_sha256(path: str) -> str:
        file, (size, mtime) = pushed().get(path), there[path.removeprefix(start)]
        return file.sha256 if file and file.size == size and mtime <= written else ""

    sizes = {start + path: size for path, (size, _) in there.items()}
    return Files(sizes, lambda path: (round / path.removeprefix(start)).open("rb"), known_sha256)
