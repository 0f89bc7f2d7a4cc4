"""Whether a home has the files that its round requires, and what comes near if it has not. Pure."""

import re
import unicodedata
from collections.abc import Callable, Container, Iterator, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from posixpath import basename, splitext

from olympiad.marshal.history.model.snapshot import File, Snapshot
from olympiad.marshal.tasks.model.task_rules import is_hidden, matches
from olympiad.prose import listed
from olympiad.staff.collect.manifest import ASIDE
from olympiad.staff.collect.names import legible

_COPY_MARKS = re.compile(r"(\.(restored|edited)-\w+|-checkpoint|-copy\d+| ?\(\d+\)| )+(?=\.|$)")
"""What the staff, the page, Jupyter and a browser's download add to a name, in lower case."""
_MOST_NEAR = 3


def unmet(
    work: Snapshot,
    required: Sequence[str],
    is_older: Callable[[File], bool],
    untouched: Container[str] = (),
) -> Iterator[str]:
    """A flag for each required pattern that none of the contestant's own work matches.

    A starter that is still `untouched` does not count as their work.
    """
    found = {pattern: [p for p in work.files if matches(p, pattern)] for pattern in required}
    answers = {path for paths in found.values() for path in paths}
    for pattern, paths in found.items():
        own = [work.files[path] for path in paths if path not in untouched]
        good = [file for file in own if file["size"] and file.get("good", True)]
        if all(map(is_older, good)):
            why = "older than the round" if good else "empty or damaged" if own else "missing"
            why = "only the starter" if paths and not own else why
            others = [p for p, file in work.files.items() if file["size"] and p not in answers]
            late = [f"{ASIDE}/{p}" for p in work.aside if not paths and matches(p, pattern)]
            near = _near(pattern, others) + late
            hint = f"; near matches: {listed(map(legible, near), _MOST_NEAR)}" if near else ""
            yield f"{pattern}: required, but {why}{hint}"


def _near(pattern: str, paths: Sequence[str]) -> list[str]:
    """The paths that differ only in case, folder, a copy's mark, a second suffix or a letter or
    two.
    """
    wanted, names = _plain(pattern), {path: _plain(path) for path in paths}
    close = set()
    if not re.search(r"[*?[]", wanted):
        suffix = splitext(wanted)[1]
        alike = {name for name in names.values() if name.endswith(suffix)}
        close = set(get_close_matches(wanted, alike, _MOST_NEAR, cutoff=0.9))
    near = [
        path
        for path, name in names.items()
        if (not is_hidden(path) or ".ipynb_checkpoints/" in path)
        and (wanted != "*" or fnmatchcase(path.casefold(), pattern.casefold()))
        and (name in close or fnmatchcase(name, wanted) or fnmatchcase(splitext(name)[0], wanted))
    ]
    return sorted(near, key=lambda path: (is_hidden(path), path.count("/"), path))


def _plain(path: str) -> str:
    return _COPY_MARKS.sub("", unicodedata.normalize("NFKC", basename(path)).casefold())
