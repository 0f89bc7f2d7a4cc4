"""Waiting for the one worker that pulls the seats' image from its registry, and reporting its
progress.
"""

import asyncio
from collections.abc import Callable
from time import monotonic

from olympiad.cluster.kube import Access, ClusterAway
from olympiad.cluster.readiness.diagnosis import PULLING, Holdup
from olympiad.cluster.readiness.survey import look
from olympiad.cluster.readiness.traffic import Traffic
from olympiad.cluster.readiness.wait import POLL_SECONDS, Lookout, describe
from olympiad.errors import OlympiadError
from olympiad.names import FIRST_PULL, SYSTEM_NAMESPACE

_JOB = f"/apis/batch/v1/namespaces/{SYSTEM_NAMESPACE}/jobs/{FIRST_PULL}"
_WHO = "the first pull of the seats' image"


async def wait_for_first_pull(
    access: Access, patience: float, progress: Callable[[str], None], trouble: Callable[[str], None]
) -> None:
    """Wait for the first pull. The pull's own time does not count against `patience`, since
    containerd ends a pull that stalls.
    """
    traffic, lookout, said, before = Traffic(access), Lookout(), None, monotonic()
    while True:
        try:
            if (await access.read(_JOB))["status"].get("succeeded"):
                return
            hall = await look(access)
            holdup, received = hall.first_pull(), await traffic.news(hall.pulling())
        except ClusterAway as error:
            holdup, received = Holdup("waiting for the API server", str(error)), ""
        summary = "one worker pulls the seats' image for all" + (received and f"; {received}")
        if summary != said:
            progress(said := summary)
        patience -= 0 if holdup == PULLING else monotonic() - before
        before = monotonic()
        if patience < 0:
            raise OlympiadError(
                f"seats.readyTimeout has passed with {next(describe({_WHO: holdup}))}\n"
                "  No seat was changed. Mend the cause and deploy again."
            )
        for line in describe(lookout.newly_stuck({_WHO: holdup}, monotonic())):
            trouble(line)
        await asyncio.sleep(POLL_SECONDS)
