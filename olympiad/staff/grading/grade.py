"""Grading with the whole hall."""

from collections.abc import Callable
from typing import Any

from olympiad.cluster.kube import Access
from olympiad.marshal.grading.model.grading_entries import Verdict
from olympiad.marshal.grading.model.jury_entries import Finding
from olympiad.staff.grading import requests

Progress = dict[str, Any]


async def grade(
    access: Access, round: str, reason: str, show: Callable[[Progress], None], *, wait: bool = True
) -> list[Progress]:
    """Grade that round or, if none is named, every round that still needs it.

    Returns when it has ended, or was stopped. It goes on whatever becomes of this process.
    """
    rounds = [round] if round else await requests.ask(access, "ungraded")
    begun = [await requests.order(access, "grade", reason, round=each) for each in rounds]
    return [await _followed(access, each, show) for each in begun] if wait else begun


def is_done(progress: Progress) -> bool:
    """Whether nothing of the round waits, to be run or for the jury."""
    is_lost = any(each["found"] == Finding.LOST for each in progress["notTaken"])
    return not is_lost and not {"running", Verdict.WAITING, Verdict.FAULT} & {*progress["verdicts"]}


async def _followed(
    access: Access, progress: Progress, show: Callable[[Progress], None]
) -> Progress:
    news = requests.watch(access, "progress", round=progress["round"])
    while progress["isGrading"]:
        show(progress)
        progress = await anext(news)
    return progress
