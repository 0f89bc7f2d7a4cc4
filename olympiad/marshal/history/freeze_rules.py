"""The rules for late and damaged files, which turn a home as it was found into a snapshot. Pure.

Lateness goes by ctime, which no contestant can set. A file's ctime moves when the file is written
or renamed. A folder's ctime moves when the folder is renamed, and when an entry comes or goes. Only
the latter moves its mtime too, which tells the two apart.
"""

from collections.abc import Container, Iterator, Mapping
from math import inf

from olympiad.marshal.history.capture import Found
from olympiad.marshal.history.model.snapshot import File, Snapshot, changed_at

_NOT_SEEN = ("unreadable", "no room", "not yet copied", "gone before there was room")


def judge(found: Found, last: Snapshot | None, now: Snapshot, cutoff: float = inf) -> Snapshot:
    """Fill the empty snapshot `now` with the files that count, and return it.

    Where a file changed after `cutoff`, is damaged or could not be read, its version in the `last`
    snapshot stands in for it.
    """
    before = last.files if last else {}
    now.files, now.notes = dict(found.files), dict(found.notes)
    late = {path for path, (ctime, _) in found.folders.items() if ctime > cutoff}
    moved = _moved(now, found, late)
    for path, file in found.files.items():
        old = before.get(path)
        in_moved = bool(moved) and _is_within(path, moved)
        if changed_at(file) > cutoff or in_moved:
            if old and old["sha256"] == file["sha256"]:
                now.files[path], now.doubts[path] = old, "touched late"
            else:
                now.aside[path] = now.files.pop(path)
                now.notes |= {} if in_moved and not old else {path: "changed late"}
        elif old and old.get("good") and not file.get("good"):
            now.files[path], now.aside[path], now.notes[path] = old, file, "damaged"

    unseen = {path for path, note in now.notes.items() if note in _NOT_SEEN}
    unsure = moved | {path for path, doubt in now.doubts.items() if doubt == "perhaps moved late"}
    stand_ins: dict[str, File] = {}
    for path in before.keys() - now.files.keys():
        old, note = before[path], now.notes.get(path)
        if note == "too large":
            stand_ins |= {path: old} if "good" in old or cutoff < inf else {}
        elif path in now.aside or _is_within(path, unseen):
            stand_ins[path] = old
        elif _nearest(path, found.folders) in late or _is_within(path, unsure):
            stand_ins[path] = old
            now.notes.setdefault(path, "perhaps deleted late")
    for path in _clashing(stand_ins, now.files):
        del stand_ins[path]
        if now.notes.get(path) == "perhaps deleted late":
            del now.notes[path]
    now.files |= stand_ins
    return now


def _moved(now: Snapshot, found: Found, late: set[str]) -> set[str]:
    """Return the folders that were renamed after the deadline, and note them in `now`.

    The other `late` folders are added to its `doubts`.
    """
    for path in late:
        ctime, mtime = found.folders[path]
        if not path or path.rpartition("/")[0] not in late:
            now.doubts[path] = "entries changed late"
        elif ctime == mtime:
            now.doubts[path] = "perhaps moved late"
        else:
            now.notes[path] = "moved late"
    return late - now.doubts.keys()


def _clashing(stand_ins: Mapping[str, File], files: Mapping[str, File]) -> list[str]:
    """The stand-ins that cannot be used, because a file has become a folder or the reverse."""
    folders = {above for path in files for above in _above(path)} if stand_ins else set()
    return [path for path in stand_ins if path in folders or _is_within(path, files)]


def _above(path: str) -> Iterator[str]:
    """The folders that contain a path, the nearest first."""
    while path:
        yield (path := path.rpartition("/")[0])


def _is_within(path: str, places: Container[str]) -> bool:
    return path in places or any(above in places for above in _above(path))


def _nearest(path: str, folders: Container[str]) -> str:
    return next((above for above in _above(path) if above in folders), "")
