"""Making the share match the event folder."""

import asyncio
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path

from rich.console import Console

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access
from olympiad.config.event import Event
from olympiad.config.local_files import LocalFile
from olympiad.config.quantities import GIB, rounded_size
from olympiad.errors import OlympiadError
from olympiad.marshal.model.push import Changes
from olympiad.materials import software
from olympiad.materials.compare import Share, Wanted, areas_in, changes
from olympiad.materials.lock import Lock, lock_file
from olympiad.materials.stream import parts_to_send, stream
from olympiad.prose import counted, listed

RESERVE = GIB
"""A push leaves this much of the share free, for the homes and the journal."""

Meter = Callable[[int], AbstractContextManager[Callable[[int], None]]]
"""Given the bytes to send, shows progress, and gives what moves that on."""


@dataclass
class Difference:
    share: Share
    wanted: Wanted
    changes: Changes
    pending: list[software.Supply]
    """The packages and models that the share lacks, while they are not among the `changes`."""
    is_locked: bool
    """Whether the lock has all the packages and models that the stack file names."""
    corrected: dict[str, list[str]] = field(default_factory=dict)
    """After a push, what it changed of rounds that had started."""

    def __bool__(self) -> bool:
        return bool(self.changes or self.pending)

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
        """With a lock, there may be something to take off the share."""
        named = self.event.seats.packages or software.all_models(self.event)
        return bool(named or areas_in(self.folder) or lock_file(self.stack_file).exists())

    def lock(self, access: Access | None, *, save: bool = True) -> Lock:
        """The lock, brought up to date."""
        lock = software.locked(Lock.read(self.stack_file), self.event, self.folder, access)
        if save:
            lock.save(self.stack_file)
        return lock

    async def compare(self, access: Access, lock: Lock) -> Difference:
        """It downloads nothing, and changes nothing."""
        share, wanted = await asyncio.gather(
            Share.read(access), asyncio.to_thread(Wanted.read, self.event, self.folder)
        )
        supplies = list(software.supplies(lock, self.event, self.folder))
        found = await asyncio.to_thread(changes, wanted, share, supplies)
        pending = [each for each in supplies if not share.has(each)]
        is_locked = software.is_locked(lock, self.event, self.folder)
        return Difference(share, wanted, found, pending, is_locked)

    async def warning(self, access: Access, seconds: float) -> str | None:
        """That the share is behind, or could not be compared in time."""
        if not self.exist:
            return None
        try:
            comparing = self.compare(access, Lock.read(self.stack_file))
            lag = (await asyncio.wait_for(comparing, seconds)).lag
        except (OlympiadError, TimeoutError) as error:
            why = str(error) or "that takes long; `olympiad push --dry-run` waits for it"
            return f"The share was not compared with the event folder: {why}"
        return lag and f"{lag[0].upper()}{lag[1:]}. Run `olympiad push`."

    def prepare(self) -> None:
        """Refuse what is wrong with them, as far as can be told with no hall."""
        Wanted.read(self.event, self.folder)
        self.lock(None)

    def push(self, access: Access, reason: str, console: Console, meter: Meter) -> Difference:
        lock = self.lock(access)
        found = asyncio.run(self.compare(access, lock))
        if found.pending:
            for each in found.pending:
                marker = {each.marker: LocalFile(each.text, len(each.text), 0)}
                found.wanted.files |= each.fetch(console) | marker
            there = filter(found.share.has, software.supplies(lock, self.event, self.folder))
            found.changes, found.pending = changes(found.wanted, found.share, there), []
        if found.changes or found.changes.restamp or found.share.arrived:
            found.corrected = _send(access, found, reason, meter)
        return found


def _send(access: Access, found: Difference, reason: str, meter: Meter) -> dict[str, list[str]]:
    files, share = found.wanted.files, found.share
    parts = list(parts_to_send(found.changes, files, share.arrived))
    size = sum(part.size - part.offset for part in parts)
    if size > max(share.free - RESERVE, share.free // 2):
        raise OlympiadError(
            f"{rounded_size(size)} are to be pushed, and the share has {rounded_size(share.free)} "
            "free, which would leave too little for the homes. Nothing was pushed"
        )
    with meter(size) as sent:
        pieces = stream(found.changes, parts, files, sent)
        sending = marshal.feed_steward(access, "receive_push", pieces, **marshal.signed(reason))
        return dict(asyncio.run(sending))
