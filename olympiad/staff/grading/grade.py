"""Grading with the whole hall."""

from collections.abc import Callable

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.jury_entries import Finding
from olympiad.marshal.grading.model.replies import Progress
from olympiad.marshal.grading.model.requests import GetProgress, ListRoundsToGrade, StartGrading
from olympiad.staff.grading import requests


async def grade(
    access: Access, round: str, reason: str, show: Callable[[Progress], None], *, wait: bool = True
) -> list[Progress]:
    """Grade that round or, if none is named, every round that still needs it.

    Returns when grading has ended or was stopped. The steward goes on even if this process ends.
    """
    rounds = [round] if round else await marshal.ask(access, ListRoundsToGrade())
    signed = marshal.signed(reason)
    begun = [await marshal.ask(access, StartGrading(round=each, **signed)) for each in rounds]
    return [await _followed(access, each, show) for each in begun] if wait else begun


def is_done(progress: Progress) -> bool:
    """Whether nothing of the round waits, to be run or for the jury."""
    is_lost = any(each["found"] == Finding.LOST for each in progress["notTaken"])
    unfinished = {"running", Verdict.WAITING, Verdict.LIVE_ONLY, Verdict.FAULT}
    return not is_lost and unfinished.isdisjoint(progress["verdicts"])


async def _followed(
    access: Access, progress: Progress, show: Callable[[Progress], None]
) -> Progress:
    news = requests.watch(access, GetProgress(round=progress["round"]))
    while progress["isGrading"]:
        show(progress)
        progress = await anext(news)
    return progress
