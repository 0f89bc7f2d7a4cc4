"""What the staff and the gates can ask about the homes and their history."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypedDict

from olympiad.marshal.api.model.request import Download, HeavyRequest, Request

INDEX = "snapshots"
"""The name of the first member of an export's tar."""
TAR_BUFFER = 2**16
"""`tarfile` copies each piece several times, which is quickest while it fits the CPU's cache."""


class Version(TypedDict):
    """One saved state of a file. `seat restore --json` prints it as it is."""

    id: str
    """The first eight digits of its SHA-256."""
    taken: float
    """The time of a snapshot that has it."""
    size: int
    saved: float
    round: str | None
    """The last round that had begun when it was saved."""
    blank: bool
    """Whether it is a notebook that is empty or damaged."""
    deleted: bool
    """Whether it is the last version of a file that has gone from the home."""


class RecentFile(TypedDict):
    path: str
    versions: list[Version]
    """The newest is first."""


@dataclass(frozen=True)
class Entrants:
    """Who took part in one round or, in an event without rounds, who has a home."""

    round: str | None
    practice: bool
    seats: dict[str, str]
    """The seat that each had, by home."""
    starters: frozenset[str] = frozenset()
    """The fingerprints of the files that were handed out."""


class ClearHomes(Request[None]):
    """Reset the hall: archive the contestants' homes, and then empty them."""

    discard: bool
    """Whether to go on even if some file cannot be archived."""
    resets: int | None = None
    """How many resets the sender knew of. If there has been another since, nothing is done."""
    by: str
    reason: str


class ListEntrants(Request[list[Entrants]]):
    """The entrants of each round that has begun. An event without rounds has one item."""

    staff_only = True


class ListChangedSeats(HeavyRequest[list[str]]):
    """The contestants' seats whose homes hold a file that has changed since a time."""

    staff_only = True
    since: float


class ListVersions(HeavyRequest[dict[str, list[Version]]]):
    """The versions of every file in a seat's history, by path, with the newest last."""

    seat: str


class ListRecentFiles(HeavyRequest[list[RecentFile]]):
    """The files that a seat saved last, the newest first, for the panel and the desk."""

    seat: str
    since: float = 0
    """Versions that were saved earlier are left out."""


class RestoreFile(HeavyRequest[str]):
    """Write an old version beside the original. The reply is its path, as `a.restored-1.ipynb`."""

    seat: str
    path: str
    version: str
    since: float = 0
    """A version that was saved earlier is refused."""
    by: str
    reason: str = ""


class ReadFrozen(Request[str | None]):
    """Read a file or folder of a seat's frozen work, for an appeal.

    The reply is the JSON text of a model of Jupyter's contents API, or None if there is no such
    path. The last three fields are that API's parameters.
    """

    seat: str
    round: str
    path: str
    content: bool
    type: str
    format: str


class ExportWork(Download):
    """A seat's frozen work, as a tar.

    Its first member is `INDEX`: the snapshots as JSON, by part. Each other member holds one large
    content or many small ones, end to end, because `tarfile` takes longer over a member than it
    takes to copy a small file. The member's name lists them, as `SHA256:SIZE SHA256:SIZE`. A
    content that the share has lost is left out.
    """

    seat: str
    home: str
    """The home of whoever had the seat in that round."""
    round: str | None
    """The round whose frozen work is wanted. With None, the home is taken as it is now."""
    also: Sequence[str] = ()
    """The SHA-256 of more contents to send from the home's history."""
    hand_ins: Mapping[str, str] | None = None
    """The ids of the hand-ins to add as a further part, by the folder that each is to have."""
