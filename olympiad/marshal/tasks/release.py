"""A round's tasks: made ready out of sight, and moved into every seat's view in one step.

tasks/      as they were pushed, or put there by hand; no seat mounts it
staged/     what contestants may see of each round that has yet to start
released/   every seat's /tasks
preview/    the jury's /tasks, with every round
"""

import fcntl
import json
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.journal.model.entries import TasksCorrected, TasksReleased
from olympiad.marshal.storage import disk, fresh
from olympiad.marshal.tasks.mirror import is_linked, listing, mirror, remove
from olympiad.marshal.tasks.model.public_files import described
from olympiad.marshal.tasks.model.pushed import (
    ROUND_MODELS,
    TASK_SOFTWARE,
    TASKS,
    is_a_tasks_software,
    within,
)
from olympiad.marshal.tasks.public import Selection, select

CORRECTIONS = ".corrections.json"
"""A file in a released round that lists the paths of each correction. Seats watch it."""


class Tasks:
    def __init__(self, own: Path) -> None:
        self._given, self._staged, self._released, self._preview, self._drafts, self._withdrawn = (
            own / name for name in ("tasks", "staged", "released", "preview", "drafts", "withdrawn")
        )
        # Each of these folders has a file for a round. A round is `ready` once a push has judged
        # its files. One that an earlier release staged is not.
        self._ready, self._unfinished, self._held = (
            own / "pushed" / name for name in ("ready", "unfinished", "held-back")
        )
        self._vetted: set[str] = set()
        self._next_look = 0.0

    def hand_out(self, state: State) -> None:
        """Release the rounds that have begun, and withdraw what is over."""
        now = time.time()
        clock = state.clock(now)
        begun = [
            started.name
            for started in clock.started_rounds[clock.cleared :]
            if started.start <= now
        ]
        for name in begun:
            if self.release(name):
                journal_queue.submit(TasksReleased(round=name))
        self.withdraw_all_but(set(begun))
        for name in begun[:-1]:
            earlier = self._released / name
            for folder in (earlier / ROUND_MODELS, *earlier.glob(f"*/{TASK_SOFTWARE}")):
                self._withdraw(folder)

    def prepare(self, state: State) -> None:
        """Take up what was put on the share by hand, and delete what was withdrawn."""
        if (now := time.time()) < self._next_look:
            return
        clock = state.clock(now)
        over = {started.name for started in clock.started_rounds if started.start <= now}
        for name in {each.name for each in clock.rounds} | {
            started.name for started in clock.started_rounds
        }:
            if name not in over:
                self.stage(name)
            elif name not in self._vetted:
                self._vet(name)
            if state.spec.has_a_jury:
                self._follow(name, self._preview)
        for folder in self._withdrawn.glob("*"):
            shutil.rmtree(folder, ignore_errors=True)
        # Rest for four times as long as this took, since each file costs an NFS request.
        self._next_look = time.time() + 4 * (time.time() - now)

    def stage(self, round: str) -> bool:
        """Make a round's tasks ready for their release. Returns whether it has any."""
        return self._follow(round, self._staged)

    def release(self, round: str) -> bool:
        """Show a round's tasks to the seats. Returns whether they appeared just now.

        Tasks that were pushed are staged already, and only their folder is renamed.
        """
        staged, released = self._staged / round, self._released / round
        if fresh.path(released).exists():
            return False
        is_ready = fresh.path(self._ready / round).exists() and fresh.path(staged).exists()
        if not (is_ready or self.stage(round)):
            return False
        with self.locked():
            if released.exists() or not staged.exists():
                return False
            staged.rename(released)
        return True

    def withdraw_all_but(self, rounds: set[str]) -> None:
        for folder in self._released.iterdir():
            if folder.name not in rounds:
                self._withdraw(folder)

    def begin_push(self, rounds: Iterable[str], reason: str) -> None:
        """Mark rounds as unfinished. Seats get no more of one until it is published."""
        earlier = self.unfinished()
        reasons = {self._unfinished / name: reason or earlier.get(name, "") for name in rounds}
        disk.write_whole({file: json.dumps(text).encode() for file, text in reasons.items()})

    def unfinished(self) -> dict[str, str]:
        """The rounds that a push has begun to change and not published, with its reason."""
        return _by_round(self._unfinished)

    def held_back(self, rounds: Iterable[str]) -> list[str]:
        """Sentences about the files that seats do not get, as the last look found them."""
        found = _by_round(self._held)
        return [sentence for name in rounds for sentence in found.get(name, ())]

    def take_back(self, paths: list[str]) -> None:
        """Take files, named with their round, out of every seat's view. Hold `locked`."""
        for folder in (self._staged, self._released, self._preview):
            remove(folder, paths)

    def publish(self, round: str, state: State, **why: str) -> list[str]:
        """Pass a push on to the seats. Returns the released files that changed. Hold `locked`."""
        changed = self._publish(round, state, why)
        disk.write_whole({self._ready / round: b""})
        (self._unfinished / round).unlink(missing_ok=True)
        return changed

    def _publish(self, round: str, state: State, why: dict[str, str]) -> list[str]:
        if state.spec.has_a_jury:
            self._correct(round, self._select(round, self._preview), self._preview)
        if not fresh.path(self._released / round).exists():
            self._mirror(round, self._select(round, self._staged), self._staged)
            return []
        wanted = self._select(round, self._released)
        if (started := state.clock(time.time()).current) and started.name != round:
            public = {path: file for path, file in wanted.public.items() if not _is_software(path)}
            wanted = wanted._replace(public=public)
        if changed := self._correct(round, wanted, self._released):
            files = ", ".join(changed[:20]) + f" and {len(changed) - 20} more" * (len(changed) > 20)
            journal_queue.submit(TasksCorrected(round=round, files=files, **why))
        return changed

    @contextmanager
    def locked(self) -> Iterator[None]:
        """A lock that keeps a round from being released while a push is half in place."""
        with (journal_queue.SCRATCH / "tasks.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _follow(self, round: str, into: Path) -> bool:
        """Mirror a round's public files into a folder. Returns whether there are any.

        The lock is taken only if there is something to do, so that no release waits for it.
        """
        if self._is_unfinished(round):
            return False
        wanted = self._select(round, into)
        if wanted.public != listing(into / round, {CORRECTIONS, *wanted.skipped}.__contains__):
            with self.locked():
                if self._is_unfinished(round):
                    return False
                if into == self._preview or not fresh.path(self._released / round).exists():
                    self._mirror(round, wanted := self._select(round, into), into)
        return bool(wanted.public or wanted.skipped)

    def _select(self, round: str, into: Path) -> Selection:
        """The round's public files, less the data and software that `into` has as they are."""
        given, is_ready = self._given / round, fresh.path(self._ready / round).exists()
        tasks = fresh.path(given).glob("*/") if is_ready else ()
        data = [f"{task.name}/{name}" for task in tasks for name in ("data", TASK_SOFTWARE)]
        found = select(given, [it for it in data if is_linked(given / it, into / round / it)])
        file, told = self._held / round, described(found.held)[:20]
        if told != (json.loads(file.read_text()) if fresh.path(file).exists() else []):
            with suppress(OSError):  # A full share must not stop a release.
                disk.write_whole({file: json.dumps(told).encode()})
        return found

    def _vet(self, round: str) -> None:
        """Take back any file that an earlier release of olympiad let out and this one would not."""
        if self._select(round, self._released).held:
            with self.locked():
                remove(self._released, within(TASKS, self._select(round, self._released).held))
        self._vetted.add(round)

    def _is_unfinished(self, round: str) -> bool:
        return fresh.path(self._unfinished / round).exists()

    def _mirror(self, round: str, wanted: Selection, into: Path) -> list[str]:
        into.mkdir(exist_ok=True)
        spared = {CORRECTIONS, *wanted.skipped}
        changed = mirror(self._given / round, wanted.public, into / round, self._drafts, spared)
        if not (wanted.public or wanted.skipped) and into == self._staged:
            self._withdraw(into / round)
        return changed

    def _correct(self, round: str, wanted: Selection, into: Path) -> list[str]:
        file, is_first = into / round / CORRECTIONS, not fresh.path(into / round).exists()
        changed = sorted({*map(_as_told, self._mirror(round, wanted, into))})
        if changed and not is_first:
            earlier = json.loads(file.read_text()) if fresh.path(file).exists() else []
            disk.write_whole({file: json.dumps([*earlier, changed]).encode()})
        return changed

    def _withdraw(self, folder: Path) -> None:
        """Move a folder out of sight in one step. `prepare` deletes it later."""
        if folder.exists():
            self._withdrawn.mkdir(exist_ok=True)
            folder.rename(self._withdrawn / uuid.uuid4().hex)


def _by_round(folder: Path) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for file in sorted(fresh.path(folder).glob("*")):
        with suppress(FileNotFoundError):
            found |= {} if file.suffix == ".part" else {file.name: json.loads(file.read_text())}
    return found


def _as_told(path: str) -> str:
    """A corrected file's name for contestants. A task's software counts as one file."""
    return "/".join(path.split("/")[:2]) if is_a_tasks_software(path) else path


def _is_software(path: str) -> bool:
    return path.startswith(f"{ROUND_MODELS}/") or is_a_tasks_software(path)
