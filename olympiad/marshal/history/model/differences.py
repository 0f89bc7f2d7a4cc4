"""How a snapshot differs from the home that it was taken of, in words for a jury. Pure."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from olympiad.marshal.history.model.snapshot import LOSSES, Snapshot

RECOVERED = "from the second copy"
_MEANINGS = {
    "unreadable": "could not be read, so its last snapshot was taken, if it has one",
    "changed late": "changed after the deadline; that version is in set-aside",
    "damaged": "was empty or damaged, so its last good version was taken; see set-aside",
    "moved late": "was moved or renamed after the deadline; what it held is in set-aside",
    "being written": "was being written as it was copied, so it may be incomplete",
    "too many files": "holds too many files; some were not collected",
    RECOVERED: "the share was lost; this is the last snapshot that the second copy held",
    "touched late": "was written after the deadline, and is the same as in its last snapshot",
    "entries changed late": (
        "something in it was made, renamed or deleted after the deadline, so a file that is"
        " newer than the last snapshot may be missing"
    ),
    "perhaps moved late": (
        "changed after the deadline, as did the folder above it, so it may have been moved here"
        " late, and a file that is newer than the last snapshot may be missing"
    ),
}
_MOST_NAMED = 20
"""When more files of one folder than this have the same note, they are counted and not named."""


class Difference(NamedTuple):
    path: str
    """The path of a file or a folder. It is empty for the home itself."""
    words: str
    is_loss: bool
    """Whether the snapshot lacks something that was saved in time, or may lack it."""


def differences(snapshot: Snapshot) -> Iterator[Difference]:
    alike = defaultdict(list)
    for path, note in sorted([*snapshot.notes.items(), *snapshot.doubts.items()]):
        kept = "an earlier version was taken" if path in snapshot.files else "not collected"
        found = Difference(
            path, _MEANINGS.get(note, f"{note}; {kept}"), note in (*LOSSES, RECOVERED)
        )
        alike[path.rpartition("/")[0], found.words].append(found)
    for (folder, words), found_alike in alike.items():
        if len(found_alike) <= _MOST_NAMED:
            yield from found_alike
        else:
            yield Difference(
                folder, f"{len(found_alike)} entries, each: {words}", found_alike[0].is_loss
            )
