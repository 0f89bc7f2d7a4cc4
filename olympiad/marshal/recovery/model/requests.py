"""The requests about the second copy, and about wiping the share."""

from dataclasses import dataclass

from olympiad.marshal.api.model.request import HeavyRequest, Request


@dataclass(frozen=True)
class BackupStatus:
    age: float | None
    """The age of the second copy in seconds, if there is one."""
    trouble: str


class ReadBackupStatus(Request[BackupStatus]):
    """Ask for the second copy's age. It is answered from memory, even while the share hangs."""


@dataclass(frozen=True)
class RestoredHome:
    snapshot: float | None
    """When the snapshot that it was filled from was taken."""
    files: int
    renamed: list[str]
    """The new names of files that were written since the loss, and were in the way."""
    missing: dict[str, str]
    """By path, why a file is not back."""


@dataclass(frozen=True)
class RestoredShare:
    made: float
    """When the copy was made."""
    seats: dict[str, RestoredHome]
    dropped: int
    """How many orders were given to the new share's clock, and are now void."""


class RestoreBackup(HeavyRequest[RestoredShare]):
    staff_only = True
    by: str
    reason: str


class IsRetired(Request[bool]):
    """Whether a wipe has begun. The steward then has no duties."""


class Wipe(HeavyRequest[list[str]]):
    """Empty the share for good. The reply says what was emptied."""

    staff_only = True
    former: list[str]
    """The homes of people who have left the roster."""
