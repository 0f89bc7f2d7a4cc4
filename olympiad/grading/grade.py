"""Grading a round with the whole hall."""

from collections.abc import Callable
from typing import Any

from olympiad.cluster.kube import Access
from olympiad.grading import requests

Progress = dict[str, Any]


async def grade(
    access: Access, round: str, reason: str, show: Callable[[Progress], None], *, wait: bool = True
) -> Progress:
    """Returns when it has ended, or was stopped. It goes on whatever becomes of this process."""
    progress: Progress = await requests.order(access, "grade", reason, round=round)
    news = requests.watch(access, "progress", round=progress["round"])
    while wait and progress["isGrading"]:
        show(progress)
        progress = await anext(news)
    return progress
