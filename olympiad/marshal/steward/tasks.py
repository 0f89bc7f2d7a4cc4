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
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from olympiad.marshal import journal_queue
from olympiad.marshal.model.entries import TasksCorrected, TasksReleased
from olympiad.marshal.model.push import ROUND_MODELS, is_the_jurys
from olympiad.marshal.model.state import State
from olympiad.marshal.steward import disk, fresh
from olympiad.marshal.steward.mirror import Listing, listing, mirror

CORRECTIONS = ".corrections.json"
"""In a round's folder, the paths that each correction changed. Seats watch it."""


class Tasks:
    def __init__(self, own: Path) -> None:
        self._given, self._staged, self._released, self._preview, self._drafts, self._withdrawn = (
            own / name for name in ("tasks", "staged", "released", "preview", "drafts", "withdrawn")
        )
        self._pushed = own / "pushed/rounds"
        self._seen: dict[Path, Listing] = {}
        self._next_look = 0.0

    def hand_out(self, state: State) -> None:
        """Release the rounds that have begun, and withdraw what is over."""
        now = time.time()
        clock = state.clock(now)
        begun = [run.name for run in clock.runs[clock.cleared :] if run.start <= now]
        for name in begun:
            if self.release(name):
                journal_queue.submit(TasksReleased(round=name))
        self.withdraw_all_but(set(begun))
        for name in begun[:-1]:
            self._withdraw(self._released / name / ROUND_MODELS)

    def prepare(self, state: State) -> None:
        """Take up what was put on the share by hand, and delete what was withdrawn."""
        if (now := time.time()) < self._next_look:
            return
        clock = state.clock(now)
        over = {run.name for run in clock.runs if run.start <= now}
        for name in {each.name for each in clock.rounds} | {run.name for run in clock.runs}:
            if name not in over:
                self.stage(name)
            if state.spec.has_a_jury:
                self._follow(name, self._preview)
        for folder in self._withdrawn.glob("*"):
            shutil.rmtree(folder, ignore_errors=True)
        self._next_look = time.time() + 4 * (time.time() - now)  # Each file is a question.

    def stage(self, round: str) -> bool:
        """Whether it has any."""
        return self._follow(round, self._staged)

    def release(self, round: str) -> bool:
        """Whether they appeared just now. Those that were pushed are ready, and only renamed."""
        staged, released = self._staged / round, self._released / round
        if fresh.path(released).exists():
            return False
        is_ready = fresh.path(self._pushed / round).exists() and fresh.path(staged).exists()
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

    def publish(self, round: str, state: State, **why: str) -> list[str]:
        """Pass a push on to the seats, while `locked`. Returns what it corrected in their sight."""
        wanted = self._public(round)
        disk.write_whole({self._pushed / round: b""})
        if state.spec.has_a_jury:
            self._correct(round, wanted, self._preview)
        if not fresh.path(self._released / round).exists():
            self._mirror(round, wanted, self._staged)
            return []
        if (run := state.clock(time.time()).run) and run.name != round:
            wanted = {path: file for path, file in wanted.items() if not _is_a_model(path)}
        if changed := self._correct(round, wanted, self._released):
            files = ", ".join(changed[:20]) + f" and {len(changed) - 20} more" * (len(changed) > 20)
            journal_queue.submit(TasksCorrected(round=round, files=files, **why))
        return changed

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keeps a release from meeting a push that is half in place."""
        with (journal_queue.SCRATCH / "tasks.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _follow(self, round: str, into: Path) -> bool:
        """The lock is taken only if there is something to do, so that no release waits for it."""
        target, wanted = into / round, self._public(round)
        if wanted != self._seen.get(target) or not fresh.path(target).exists():
            self._seen[target] = listing(target, lambda path: path == CORRECTIONS)
        if wanted != self._seen[target]:
            with self.locked():
                if into == self._preview or not fresh.path(self._released / round).exists():
                    self._mirror(round, wanted := self._public(round), into)
            self._seen[target] = wanted
        return bool(wanted)

    def _public(self, round: str) -> Listing:
        return listing(self._given / round, is_the_jurys)

    def _mirror(self, round: str, wanted: Listing, into: Path) -> list[str]:
        into.mkdir(exist_ok=True)
        changed = mirror(self._given / round, wanted, into / round, self._drafts, CORRECTIONS)
        if not wanted and into == self._staged:
            self._withdraw(into / round)
        return changed

    def _correct(self, round: str, wanted: Listing, into: Path) -> list[str]:
        file, is_first = into / round / CORRECTIONS, not fresh.path(into / round).exists()
        if (changed := self._mirror(round, wanted, into)) and not is_first:
            earlier = json.loads(file.read_text()) if fresh.path(file).exists() else []
            disk.write_whole({file: json.dumps([*earlier, changed]).encode()})
        return changed

    def _withdraw(self, folder: Path) -> None:
        """It goes at once, and is deleted at leisure."""
        if folder.exists():
            self._withdrawn.mkdir(exist_ok=True)
            folder.rename(self._withdrawn / uuid.uuid4().hex)


def _is_a_model(path: str) -> bool:
    return path.startswith(f"{ROUND_MODELS}/")
