"""A round's tasks: copied out of sight beforehand, and moved into every seat's view in one step."""

import os
import shutil
import time
from contextlib import suppress
from pathlib import Path

from olympiad.marshal.journal_queue import submit
from olympiad.marshal.model.entries import TasksReleased
from olympiad.marshal.model.state import State
from olympiad.marshal.steward import fresh, share
from olympiad.marshal.steward.homes import TASKS_LINK


class Tasks:
    def __init__(self, own: Path) -> None:
        self._given, self._staged, self._released = (
            own / n for n in ("tasks", "staged", "released")
        )
        self._copied: dict[str, object] = {}
        self._next_look = 0.0

    def hand_out(self, state: State) -> None:
        now = time.time()
        clock = state.clock(now)
        begun = {run.name for run in clock.runs[clock.cleared :] if run.start <= now}
        for name in begun:
            if self.release(name):
                submit(TasksReleased(round=name))
                for place in state.spec.places.values():
                    with suppress(OSError):  # JupyterLab shows only the home.
                        (share.HOMES / place.home / TASKS_LINK).symlink_to("/tasks")
        self.withdraw_all_but(begun)
        if now > self._next_look:
            self._next_look = now + 2
            over = {run.name for run in clock.runs if run.start <= now}
            names = {each.name for each in clock.rounds} | {run.name for run in clock.runs}
            for name in names - over:
                self.stage(name)
            self._next_look += 4 * (time.time() - now)  # Each file costs a question to the server.

    def stage(self, round: str) -> bool:
        """Whether it has any."""
        source, copy = self._given / round, self._staged / round
        if not fresh.path(source).is_dir():
            return False
        if self._copied.get(round) != (files := _listing(source)) or not fresh.path(copy).exists():
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(source, copy, copy_function=shutil.copyfile)
            for folder, _, _ in os.walk(copy):
                Path(folder).chmod(0o755)
            self._copied[round] = files
        return True

    def release(self, round: str) -> bool:
        """Whether they appeared just now."""
        if fresh.path(self._released / round).exists() or not self.stage(round):
            return False
        (self._staged / round).rename(self._released / round)
        return True

    def withdraw_all_but(self, rounds: set[str]) -> None:
        for folder in self._released.iterdir():
            if folder.name not in rounds:
                with suppress(OSError):
                    shutil.rmtree(folder)


def _listing(folder: Path) -> list[tuple[Path, int, int]]:
    facts = {path: fresh.stat(path) for path in folder.rglob("*")}
    return sorted((path, each.st_size, each.st_ctime_ns) for path, each in facts.items())
