"""A round's tasks: copied out of sight beforehand, and moved into every seat's view in one step."""

import os
import shutil
from contextlib import suppress
from pathlib import Path


class Tasks:
    def __init__(self, own: Path) -> None:
        self._given, self._staged, self._released = (
            own / n for n in ("tasks", "staged", "released")
        )
        self._copied: dict[str, object] = {}

    def stage(self, round: str) -> bool:
        """Whether it has any."""
        source, copy = self._given / round, self._staged / round
        if not source.is_dir():
            return False
        if self._copied.get(round) != (files := _listing(source)) or not copy.exists():
            shutil.rmtree(copy, ignore_errors=True)
            shutil.copytree(source, copy, copy_function=shutil.copyfile)
            for folder, _, _ in os.walk(copy):
                Path(folder).chmod(0o755)
            self._copied[round] = files
        return True

    def release(self, round: str) -> bool:
        """Whether they appeared just now."""
        if (self._released / round).exists() or not self.stage(round):
            return False
        (self._staged / round).rename(self._released / round)
        return True

    def withdraw_all_but(self, rounds: set[str]) -> None:
        for folder in self._released.iterdir():
            if folder.name not in rounds:
                with suppress(OSError):
                    shutil.rmtree(folder)


def _listing(folder: Path) -> list[tuple[Path, int, int]]:
    return sorted(
        (path, (facts := path.stat()).st_size, facts.st_ctime_ns) for path in folder.rglob("*")
    )
