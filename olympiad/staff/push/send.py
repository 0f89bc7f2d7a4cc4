"""Making the share match the event folder."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from rich.console import Console

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.config.plan.seat_plan import Plan
from olympiad.config.references.folder import references_among
from olympiad.config.stack.event import Event
from olympiad.config.stack.values.quantities import GIB, rounded_size
from olympiad.config.tasks.local_files import LocalFile
from olympiad.config.tasks.task_folders import areas_in
from olympiad.config.tasks.task_layout import ADVICE, refuse_leaks
from olympiad.errors import OlympiadError
from olympiad.marshal.tasks.model.ended_rounds import Spared, path_of
from olympiad.marshal.tasks.model.packs import write_push
from olympiad.marshal.tasks.model.pushed import ASSISTANT, HUB, PACKAGES, REFERENCES, TASKS, Changes
from olympiad.marshal.tasks.model.requests import ListHeldBack, Push
from olympiad.prose import counted, listed, printable
from olympiad.staff.push.compare import Share, Wanted, changes
from olympiad.staff.push.earlier_tasks import keep_meanings, require_answers
from olympiad.staff.push.references import left_on_the_share, other_versions, with_the_image
from olympiad.staff.push.software import event_software
from olympiad.staff.push.software.lock import Lock, lock_file
from olympiad.staff.push.software.supply import Supply
from olympiad.staff.push.software.task_software import tasks_in
from olympiad.staff.push.stream import offsets_to_send, packs

RESERVE = GIB
"""A push leaves this much of the share free, for the homes and the journal."""

Meter = Callable[[int], AbstractContextManager[Callable[[int], None]]]
"""Is given the number of bytes to send, shows progress, and gives a function to advance it."""


@dataclass
class Difference:
    """How the share differs from the event folder, and what a push would do about it."""

    share: Share
    wanted: Wanted
    spared: Spared
    """The changes, and the tasks of ended rounds that are left out of them."""
    pending: list[Supply]
    """The packages and models that the share lacks, while they are not among the `changes`."""
    is_locked: bool
    """Whether the lock has all the packages and models that the event folder names."""
    corrected: dict[str, list[str]] = field(default_factory=dict)
    """After a push, the files that it changed in each round that had started."""

    def __bool__(self) -> bool:
        return bool(self.changes or self.pending or self.share.is_unfinished)

    @property
    def changes(self) -> Changes:
        return self.spared.changes

    @property
    def withheld(self) -> str:
        """The tasks whose correction waits for a reason."""
        return listed(map(path_of, self.spared.withheld))

    @property
    def size(self) -> int:
        return sum(self.wanted.files[path].size for path in self.changes.put)

    @property
    def lag(self) -> str | None:
        """In words, how the share is behind the event folder. None if it is not."""
        paths = [*self.changes.put, *self.changes.remove]
        parts = [f"{counted(len(paths), 'file')} ({listed(paths, most=3)})"] if paths else []
        parts += [each.label for each in self.pending]
        parts += [] if self.is_locked else ["new packages or models"]
        parts += ["a push that did not end"] * self.share.is_unfinished
        if self.withheld:
            parts.append(f"a change to the points of an ended round, in {self.withheld}")
            parts[-1] += ", which only `push --reason` makes"
        return f"the share is behind the event folder by {', '.join(parts)}" if parts else None


@dataclass(frozen=True)
class Materials:
    """All that an event has to push."""

    event: Event
    stack_file: Path

    @property
    def folder(self) -> Path:
        return self.stack_file.parent

    @property
    def exist(self) -> bool:
        """Whether there is anything to push. A lock file counts: it may mean a removal."""
        named = self.event.seats.packages or event_software.all_models(self.event)
        return bool(named or areas_in(self.folder) or lock_file(self.stack_file).exists())

    def lock(self, access: Access | None, *, save: bool = True) -> Lock:
        """The lock, brought up to date."""
        lock = event_software.locked(Lock.read(self.stack_file), self.event, self.folder, access)
        if access and REFERENCES in areas_in(self.folder):
            lock = with_the_image(lock, self.event.seats.image, access)
        if save:
            lock.save(self.stack_file)
        return lock

    async def compare(
        self, access: Access, lock: Lock, reason: str = "", *, by_content: bool = False
    ) -> Difference:
        """Work out a push, without downloading or changing anything.

        With `by_content` it also opens the files that changed, and refuses what `plan` would.
        """
        wanted = await asyncio.to_thread(Wanted.read, self.event, self.folder)
        areas = wanted.areas | {TASKS, PACKAGES, HUB, REFERENCES, ASSISTANT}
        share = await Share.read(access, areas, wanted.files)
        pushed = partial(share.paths, wanted.files)
        wanted.doubts += keep_meanings(wanted.tasks, wanted.files, pushed)
        supplies = list(event_software.supplies(lock, self.event, self.folder))
        wanted.doubts += filter(None, (task.doubt(lock) for task in tasks_in(self.folder)))
        references = references_among(wanted.files)
        wanted.doubts += other_versions(references, lock, self.event.seats.image)
        wanted.doubts += left_on_the_share(wanted, share)
        found = await asyncio.to_thread(changes, wanted, share, supplies, reason)
        if by_content and found.changes:
            refuse_leaks(wanted.files, [*found.changes.put, *found.changes.remove])
            require_answers(wanted.tasks, wanted.files, found.changes)
        pending = [each for each in supplies if not share.has(each)]
        is_locked = event_software.is_locked(lock, self.event, self.folder)
        return Difference(share, wanted, found, pending, is_locked)

    async def warning(self, access: Access, seconds: float) -> str | None:
        """A warning if the share is behind, holds files back, or cannot be compared in time."""
        if not self.exist:
            with suppress(OlympiadError):  # Tasks may have been put there by hand.
                if self.event.rounds:
                    return _of_held_files(await marshal.ask(access, ListHeldBack(), seconds))
            return None
        try:
            found = await asyncio.wait_for(
                self.compare(access, Lock.read(self.stack_file)), seconds
            )
        except (OlympiadError, TimeoutError) as error:
            why = str(error) or "that takes long; `olympiad push --dry-run` waits for it"
            return f"The share was not compared with the event folder: {why}"
        if lag := found.lag:
            return f"{lag[0].upper()}{lag[1:]}. Run `olympiad push`."
        return held_back(found.share)

    def prepare(self, plan: Plan) -> None:
        """Refuse what is wrong with the event's files, as far as can be told with no hall."""
        refuse_leaks(Wanted.read(self.event, self.folder).files, None)
        event_software.require_room_for_the_model(self.lock(None), plan)

    def push(self, access: Access, reason: str, console: Console, meter: Meter) -> Difference:
        lock = self.lock(access)
        found = asyncio.run(self.compare(access, lock, reason, by_content=True))
        if found.pending:
            for each in found.pending:
                marker = {each.marker: LocalFile(each.text, len(each.text), 0)}
                found.wanted.files |= each.fetch(console) | marker
            there = filter(found.share.has, event_software.supplies(lock, self.event, self.folder))
            found.spared, found.pending = changes(found.wanted, found.share, there, reason), []
        if found or found.changes.restamp or found.share.arrived:
            found.corrected = _send(access, found, reason, meter)
        return found


def held_back(share: Share) -> str | None:
    """A warning of the files that the steward keeps from the seats."""
    return _of_held_files(share.held_back)


def _of_held_files(sentences: list[str]) -> str | None:
    if not sentences:
        return None
    files = "; ".join(map(printable, sentences[:5]))
    return f"In marshal/ on the share, {files}. So they are held back. {ADVICE}"


def _send(access: Access, found: Difference, reason: str, meter: Meter) -> dict[str, list[str]]:
    files, share = found.wanted.files, found.share
    offsets = offsets_to_send(found.changes.put, files, share.arrived)
    size = sum(files[path].size - offset for path, offset in offsets.items())
    if size > max(share.free - RESERVE, share.free // 2):
        raise OlympiadError(
            f"{rounded_size(size)} are to be pushed, and the share has {rounded_size(share.free)} "
            "free, which would leave too little for the homes. Nothing was pushed"
        )
    with meter(size) as sent:
        write = partial(write_push, changes=found.changes, packs=packs(offsets, files, sent))
        request = Push(revision=share.revision, **marshal.signed(reason))
        return asyncio.run(marshal.upload(access, request, write))
