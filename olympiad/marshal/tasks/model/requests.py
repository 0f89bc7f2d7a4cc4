"""What `olympiad push` and `status` ask of the steward about tasks, datasets and models."""

from dataclasses import dataclass

from olympiad.marshal.api.model.request import HeavyRequest, Upload
from olympiad.marshal.tasks.model.pushed import Pushed


@dataclass(frozen=True)
class Survey:
    """What the laptop must know about the share to work out a push."""

    matching: set[str]
    """The folders whose files are on the share exactly as the laptop has them."""
    files: dict[str, Pushed]
    """The pushed files of all other folders. One that was lost or changed there has no hash."""
    damaged: dict[str, str]
    """The hashes that the lost or changed files were pushed with."""
    arrived: dict[str, tuple[Pushed, int]]
    """The files that an interrupted push has left, with the number of bytes of each."""
    free: int
    """The bytes that are free on the share."""
    ended: list[str]
    """The rounds that have ended."""
    is_unfinished: bool
    """Whether a push died while it put files in place."""
    held_back: list[str]
    """Sentences about the files in the rounds' folders that seats do not get."""
    revision: str
    """Names the state of the share's manifest. Every push gives it a new one."""


class SurveyShare(HeavyRequest[Survey]):
    staff_only = True
    areas: set[str]
    """The areas to tell of. The files of any other are left out."""
    folders: dict[str, str]
    """The fingerprint of each folder that the laptop has."""


class ListHeldBack(HeavyRequest[list[str]]):
    """Asks for `Survey.held_back` alone, which is quick however many files the share has."""

    staff_only = True


class Push(Upload[dict[str, list[str]]]):
    """Send a push, in the form that packs.py describes.

    The reply has the files that it corrected, by round.
    """

    revision: str
    """The revision of the survey that the push was worked out from."""
    by: str
    reason: str
