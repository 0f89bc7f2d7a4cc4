"""What a task with very many data files costs: to push it, correct it and translate it.

usage: .venv/bin/python -m benchmarks.correcting [FILES]

There is no cluster. The laptop's side of a push, the steward's side and the making of grading's
views each run in a process of their own, over the loopback. The round's runs wait while views are
being made. The default is a million files, for which the disk needs 9 GiB.
"""

import multiprocessing
import os
import resource
import socket
import sys
import time
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from rich.console import Console

from olympiad.cluster import marshal
from olympiad.marshal.api.client import Client, Link
from olympiad.marshal.api.server import Api, ApiServer, serve_in_thread
from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.grading.rules import read_rules
from olympiad.marshal.grading.runs.views import ViewMaker
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Round
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.storage import share
from olympiad.marshal.tasks.release import Tasks
from olympiad.marshal.tasks.routes import ROUTES
from olympiad.staff.push.send import Materials
from tests.events import event

TASK = {
    "statement.md": "Sort.",
    "task.yaml": "{run: a.ipynb, output: out.csv}",
    "starter/a.ipynb": "{}",
    "jury/score.py": "def score(): ...",
    "jury/answers/labels.csv": "the answers",
}
TRANSLATIONS = 74
FORK = multiprocessing.get_context("fork")


def fill(task: Path, files: int) -> None:
    for path, text in TASK.items():
        (task / path).parent.mkdir(parents=True, exist_ok=True)
        (task / path).write_text(text)
    for number in range(files):
        if not number % 1000:
            (folder := task / f"data/train/{number // 1000}").mkdir(parents=True)
        (folder / f"{number:07}.png").write_bytes(os.urandom(1100))


def measured(name: str, work: Callable[[], object]) -> multiprocessing.process.BaseProcess:
    """Start the work in a new process, which prints what it took."""

    def run() -> None:
        start = time.perf_counter()
        work()
        used, seconds = resource.getrusage(resource.RUSAGE_SELF), time.perf_counter() - start
        cpu = f"{used.ru_utime + used.ru_stime:5.1f} s of CPU"
        print(f"  {name:12} {seconds:5.1f} s, {cpu}, {used.ru_maxrss / 1024:4.0f} MiB", flush=True)

    (process := FORK.Process(target=run)).start()
    return process


def push(folder: Path) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    is_up, is_done = FORK.Event(), FORK.Event()

    def steward() -> None:
        serve_in_thread(ApiServer(Api(ROUTES)), port, "127.0.0.1")
        is_up.set()
        is_done.wait()

    async def connect(_request: object) -> Link:
        return Link(socket.create_connection(("127.0.0.1", port)))

    def laptop() -> None:
        rounds = [{"name": "day", "duration": "5h"}]
        materials = Materials(event({"rounds": rounds}), folder / "Pulumi.venue.yaml")
        with patch.object(marshal, "client", lambda _: Client(connect)):
            materials.push(None, "", Console(), lambda _: nullcontext(int))  # type: ignore[arg-type]

    serving = measured("the steward", steward)
    is_up.wait()
    (pushing := measured("the laptop", laptop)).join()
    is_done.set()
    serving.join()
    (making := measured("the views", lambda: ViewMaker().make(read_rules().values()))).join()
    if pushing.exitcode or making.exitcode:
        sys.exit(1)


def main(files: int = 1_000_000) -> None:
    spec = HallSpec("benchmark", "example.org", 443, {}, (), Keeping(3600, 2**30, 2**26))
    state = State(spec, ())
    with (
        TemporaryDirectory() as root,
        patch.object(share, "OWN", Path(root, "share/marshal")),
        patch.multiple(journal_queue, SCRATCH=Path(root), submit=lambda _: None),
        patch.object(record, "fetch", lambda: (state, {})),
    ):
        (share.OWN / "released").mkdir(parents=True)
        fill(task := Path(root, "event/tasks/day/one"), files)
        pushing = partial(push, Path(root, "event"))
        print(f"The first push, of {files:,} files", flush=True)
        pushing()
        state = State(spec, (start_order(Round("day", 18_000), time.time(), lead=0),))
        Tasks(share.OWN).hand_out(state)
        for path in ("statement.md", "jury/score.py"):
            (task / path).write_text("# Corrected")
            print(f"A correction of {path}, in mid-round", flush=True)
            pushing()
        for number in range(TRANSLATIONS):
            (folder := task / f"translations/Team {number}").mkdir(parents=True)
            (folder / "statement.md").write_text(f"Сортируй {number}. " * 500)
        print(f"{TRANSLATIONS} translations, in mid-round", flush=True)
        pushing()
        assert len([*share.OWN.glob("released/day/one/translations/*/*")]) == TRANSLATIONS
        assert (share.OWN / "released/day/one/statement.md").read_text() == "# Corrected"


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
