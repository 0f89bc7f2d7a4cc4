"""Following the steward's grading over time."""

import asyncio
import time
from collections.abc import AsyncIterator

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.errors import OlympiadError
from olympiad.marshal.api.model.request import Reply, Request

POLL_SECONDS, PATIENCE_SECONDS = 2.0, 300


async def watch(access: Access, request: Request[Reply]) -> AsyncIterator[Reply]:
    """The reply to a request, again and again. A steward that is being replaced is waited for."""
    heard = time.monotonic()
    while True:
        try:
            told = await marshal.ask(access, request)
        except OlympiadError as error:
            if isinstance(error, marshal.Refusal) or time.monotonic() > heard + PATIENCE_SECONDS:
                raise
        else:
            heard = time.monotonic()
            yield told
        await asyncio.sleep(POLL_SECONDS)
