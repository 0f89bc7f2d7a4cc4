"""A snapshot: the files of one home at one time, each named by its SHA-256."""

from dataclasses import dataclass, field
from typing import Any

VERSION = 2

GRACE_SECONDS = 2
"""What was written by a deadline may take this long to reach the share."""
NOT_COPIED = "the share was lost, and the second copy did not hold it"
LOSSES = (
    "too large",
    "too many files",
    "too deep",
    "unreadable",
    "gone before there was room",
    NOT_COPIED,
)
"""The notes that mean that some of a contestant's data was not kept."""
File = dict[str, Any]
"""A file's `sha256`, `size` and `mtime`, and its `stamp`: the inode, size and ctime. Any change to
the file changes the stamp.
"""


def changed_at(file: File) -> float:
    """When a file last changed, by the share's clock. No contestant can set that.

    It is rounded as `st_ctime` is, so that a change in the same tick as another is never later.
    """
    seconds, nanoseconds = divmod(file["stamp"][2], 10**9)
    return float(seconds + nanoseconds * 1e-9)


@dataclass
class Snapshot:
    taken: float
    """When the snapshot was finished."""
    seat: str
    files: dict[str, File] = field(default_factory=dict)
    aside: dict[str, File] = field(default_factory=dict)
    """The late files and damaged notebooks, which an earlier version replaces in `files`."""
    notes: dict[str, str] = field(default_factory=dict)
    """By path, how the snapshot differs from the home as found. See `differences.py`."""
    version: int = VERSION
    doubts: dict[str, str] = field(default_factory=dict)
    """By path, how the snapshot may differ from the home as it was at the deadline."""

    @property
    def contents(self) -> set[str]:
        return {file["sha256"] for file in (*self.files.values(), *self.aside.values())}
