"""Fetching the seats' work from the steward, a few at a time, into a draft."""

import asyncio
import tarfile
from collections.abc import Callable, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from typing import BinaryIO

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.errors import OlympiadError
from olympiad.marshal.clock.model.started_round import StartedRound
from olympiad.marshal.history.model.requests import ExportWork
from olympiad.staff.collect.draft import FULL, Draft
from olympiad.staff.collect.findings import Brief
from olympiad.staff.collect.manifest import Entrant
from olympiad.staff.collect.names import legible
from olympiad.staff.collect.participants import Participant
from olympiad.staff.collect.unpack import unpack

AT_ONCE = 4


@dataclass(frozen=True)
class Job:
    who: Participant
    started: StartedRound | None
    brief: Brief

    @property
    def fingerprint(self) -> str | None:
        """The terms on which the work is fetched. A later run on the same terms need not fetch it.

        A home that is taken as it is now has none, since it may have changed.
        """
        if not (started := self.started):
            return None
        home = self.who.home
        return repr((home, started.name, started.deadline(), started.deadline(home), self.brief))


@dataclass(frozen=True)
class Fetcher:
    access: Access
    draft: Draft
    done: Callable[[], None]
    received: Callable[[int], None]

    async def fetch(self, jobs: Mapping[str, Job], *, last_try: bool) -> dict[str, Entrant]:
        """Fetch the seats. Those that fail are left out or, at the last try, come with an error."""
        waiting, entrants = iter(jobs.items()), {}

        async def work(threads: Executor) -> None:
            for called, job in waiting:
                try:
                    entrants[called] = await self._one(called, job, threads)
                except (OlympiadError, OSError, tarfile.TarError) as error:
                    if isinstance(error, OSError) and error.errno in FULL:
                        raise
                    self.draft.forget(called)
                    if not last_try:
                        continue
                    why = "it could not be collected" if job.brief.anonymous else str(error)
                    entrants[called] = Entrant(error="\n".join(map(legible, why.splitlines())))
                self.done()

        # Leaving this block waits for the threads, so none writes to the draft afterwards.
        with ThreadPoolExecutor(AT_ONCE) as threads:
            try:
                async with asyncio.TaskGroup() as workers:
                    for _ in range(AT_ONCE):
                        workers.create_task(work(threads))
            except ExceptionGroup as errors:
                raise errors.exceptions[0] from None
        return entrants

    async def _one(self, called: str, job: Job, threads: Executor) -> Entrant:
        aside, draft = asyncio.get_running_loop().run_in_executor, self.draft
        if job.fingerprint and (
            known := await aside(threads, draft.recall, called, job.fingerprint)
        ):
            return known
        await aside(threads, draft.forget, called)
        request = ExportWork(
            seat=job.who.seat,
            home=job.who.home,
            round=job.started.name if job.started else None,
            also=[entry["sha256"] for entry in job.brief.restores if "sha256" in entry],
            hand_ins={folder: entry["id"] for folder, entry in job.brief.hand_ins.items()},
        )

        def read(stream: BinaryIO) -> Entrant:
            folder = draft.collection / called
            return threads.submit(unpack, stream, folder, job.brief, self.received).result()

        entrant = await marshal.download(self.access, request, read)
        if job.fingerprint and not entrant.error:
            await aside(threads, draft.remember, called, job.fingerprint, entrant)
        return entrant
