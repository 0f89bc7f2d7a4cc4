"""Trying each task's starter and reference solutions, by the path that a hand-in takes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from olympiad.cluster.kube import Access
from olympiad.grading import requests
from olympiad.marshal.model.grading_entries import Verdict
from olympiad.marshal.model.hall_spec import from_json

STARTER = "starter"
NOT_TRIED, DECLINED = "not tried", "declined"


@dataclass(frozen=True)
class Trial:
    round: str
    task: str
    trial: str
    verdict: str
    live: float | None = None
    final: float | None = None
    seconds: float | None = None
    limit: float | None = None
    cell: int | None = None
    detail: str | None = None

    @property
    def has_failed(self) -> bool:
        return self.verdict not in (Verdict.SCORED, NOT_TRIED)


async def check_tasks(
    access: Access, round: str, task: str, show: Callable[[int, int, str], None]
) -> list[Trial]:
    """`show` is told how many are done, of how many, and why the rest wait."""
    queued = await requests.ask(access, "check_tasks", round=round, task=task)
    ids = [each["id"] for each in queued if "id" in each]
    news = requests.watch(access, "trials", ids=ids)
    while (told := await anext(news))["left"]:
        show(len(ids) - told["left"], len(ids), told["holdup"])
    return [from_json(Trial, each | _result(each, told["trials"])) for each in queued]


def _result(queued: dict[str, Any], results: dict[str, dict[str, Any]]) -> dict[str, Any]:
    if "id" in queued:
        return results[queued["id"]]
    detail = f"{queued['declined']}: {queued['what']}"
    if queued["trial"] == STARTER and queued["declined"] == "missing" and not queued["runs"]:
        return {"verdict": NOT_TRIED, "detail": "the task runs nothing, and it holds no answer"}
    return {"verdict": DECLINED, "detail": detail}
