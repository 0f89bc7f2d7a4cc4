"""Asking the steward about grading. marshal/steward/grading/jury.py answers."""

import asyncio
import time
from collections.abc import AsyncIterator
from typing import Any

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.errors import OlympiadError
from olympiad.marshal.grading.model.gradebook import Gradebook
from olympiad.marshal.tasks.model.task_rules import TaskKey

POLL_SECONDS, PATIENCE_SECONDS = 2.0, 300


async def ask(access: Access, request: str, **arguments: object) -> Any:
    return await marshal.ask_steward(access, "grading", None, request=request, **arguments)


async def order(access: Access, request: str, reason: str, **arguments: object) -> Any:
    return await ask(access, request, **arguments, **marshal.signed(reason))


async def watch(access: Access, request: str, **arguments: object) -> AsyncIterator[Any]:
    """Its answer, again and again. A steward that is being replaced is waited for."""
    heard = time.monotonic()
    while True:
        try:
            told = await ask(access, request, **arguments)
        except OlympiadError as error:
            if isinstance(error, marshal.Refusal) or time.monotonic() > heard + PATIENCE_SECONDS:
                raise
        else:
            heard = time.monotonic()
            yield told
        await asyncio.sleep(POLL_SECONDS)


async def read_gradebook(access: Access) -> tuple[Gradebook, set[TaskKey]]:
    """The steward's gradebook, and the graded tasks that the share has."""
    told = await ask(access, "gradebook")
    return Gradebook(told["entries"]), {(round, name) for round, name in told["pushed"]}
