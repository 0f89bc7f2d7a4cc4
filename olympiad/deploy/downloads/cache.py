"""The download cache: folders that are made once and kept."""

import hashlib
import os
import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from rich.console import Console
from rich.progress import Progress, SpinnerColumn, TimeElapsedColumn


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache").resolve() / "olympiad"


@dataclass(frozen=True)
class Item:
    path: Path
    made: Future[None]

    def wait(self) -> Path:
        self.made.result()
        return self.path


@dataclass(frozen=True)
class DownloadCache:
    folder: Path
    threads: ThreadPoolExecutor
    progress: Progress

    def stock(self, name: str, label: str, recipe: object, make: Callable[[Path], None]) -> Item:
        """Have `make` fill a folder in the background, unless this `recipe` already has."""
        path = self.folder / f"{name}-{hashlib.sha256(repr(recipe).encode()).hexdigest()[:10]}"
        return Item(path, self.threads.submit(self._make_once, path, label, make))

    def _make_once(self, path: Path, label: str, make: Callable[[Path], None]) -> None:
        whole = path / ".whole"
        if whole.exists():
            return
        task = self.progress.add_task(label, total=1)
        if not self.progress.console.is_terminal:
            self.progress.console.print(f"Getting {label}")
        with FileLock(path.with_suffix(".lock")):
            if not whole.exists():
                shutil.rmtree(path, ignore_errors=True)  # What an interrupted run left.
                path.mkdir()
                make(path)
                whole.touch()
        self.progress.advance(task)


@contextmanager
def open_cache(console: Console) -> Iterator[DownloadCache]:
    folder = cache_folder() / "supplies"
    folder.mkdir(parents=True, exist_ok=True)
    columns = (SpinnerColumn(finished_text="✓"), "{task.description}", TimeElapsedColumn())
    with (
        Progress(*columns, console=console, disable=not console.is_terminal) as progress,
        ThreadPoolExecutor(max_workers=16) as threads,
    ):
        yield DownloadCache(folder, threads, progress)
