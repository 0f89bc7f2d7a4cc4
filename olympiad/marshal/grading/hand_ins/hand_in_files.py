"""Storing a hand-in's files and making its journal entry, wherever the files come from."""

import hashlib
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any, BinaryIO

from olympiad.marshal.errors import Declined
from olympiad.marshal.grading import folders
from olympiad.marshal.grading.model.grading_entries import HandedIn
from olympiad.marshal.tasks.model.task_rules import MOST_FILES, TaskRules, hash_of_files

Opener = Callable[[], AbstractContextManager[BinaryIO]]
_CHUNK = 2**20


def require_complete(rules: TaskRules, sources: Mapping[str, Opener]) -> Mapping[str, Opener]:
    """Return the sources, or decline them if a file that the task requires is missing."""
    if (missing := rules.missing(sources)) or not sources:
        raise Declined("hand-in missing", ", ".join(missing))
    return sources


def store_files(id: str, rules: TaskRules, sources: Mapping[str, Opener]) -> tuple[str, int]:
    """Copy the files to the hand-in's folder. Returns their hash and their size."""
    if len(sources) > MOST_FILES:
        raise Declined("hand-in too many", f"{MOST_FILES}")
    if odd := next((path for path in sources if not path.isprintable() or "\\" in path), None):
        raise Declined("hand-in odd name", ascii(odd))
    sums, size = {}, 0
    with folders.whole(folders.of_hand_in(id)) as draft:
        for path, opened in sources.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            digest = hashlib.sha256()
            with opened() as source, (draft / path).open("wb") as copy:
                while chunk := source.read(_CHUNK):
                    if (size := size + len(chunk)) > rules.size:
                        raise Declined("hand-in too large", f"{rules.size / 2**20:g} MiB")
                    digest.update(chunk)
                    copy.write(chunk)
            sums[path] = digest.hexdigest()
    return hash_of_files(sums), size


def receipt_entry(
    rules: TaskRules, seat: str, home: str, number: int, sha256: str, size: int, **trial: Any
) -> HandedIn:
    """The journal's entry for a hand-in whose files `store_files` has stored."""
    about: dict[str, Any] = {"seat": seat, "home": home, "round": rules.round, "task": rules.name}
    return HandedIn(**about, number=number, sha256=sha256, size=size, **trial)


def hand_in_id(*parts: object) -> str:
    """An id that is the same whenever the parts are, so that a repeated request is taken once."""
    return f"hand-in-{hashlib.sha256(repr(parts).encode()).hexdigest()[:20]}"
