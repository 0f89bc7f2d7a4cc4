"""An event folder, and a share in a folder of this machine with the steward's own code on it."""

import io
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

from olympiad.cluster import marshal
from olympiad.marshal.clock.model.clock import start_order
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.hall_spec import Round
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.storage import share
from olympiad.marshal.tasks.release import Tasks
from tests.staff.rounds.conftest import Contest, contest, fake_api  # noqa: F401


def write(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())


def read(folder):
    files = (each for each in sorted(folder.rglob("*")) if each.is_file())
    return {str(each.relative_to(folder)): each.read_text() for each in files}


@dataclass
class Hall:
    contest: Contest
    share: Path
    tasks: Tasks
    journal: list
    sent: int = 0
    """Bytes, by the last push."""
    in_transit: object = None
    """What the network does to a push's bytes."""

    def __call__(self, *arguments):
        return self.contest(*arguments)

    @property
    def folder(self):
        return self.contest.folder

    @property
    def released(self):
        return self.share / "marshal/released"

    def push(self, files=None):
        write(self.folder, files or {})
        self.sent, done = 0, self("push")
        assert done.status == 0, done.err
        return done.out

    def start(self, name):
        order = start_order(Round(name, 3600), time.time(), lead=0) | {"by": "staff"}
        record.give(lambda *_: order)
        self.tasks.hand_out(self.contest.state)


@pytest.fixture
def hall(contest, tmp_path_factory, monkeypatch):
    root = tmp_path_factory.mktemp("share")
    for folder in ("datasets", "models", "marshal/tasks", "marshal/released", "marshal/software"):
        (root / folder).mkdir(parents=True)
    hall = Hall(contest, root, Tasks(root / "marshal"), [])

    async def upload(access, request, write, upload=marshal.upload):
        write(body := io.BytesIO())
        hall.sent = len(data := body.getvalue())
        data = hall.in_transit(data) if hall.in_transit else data
        return await upload(access, request, lambda file: file.write(data))

    monkeypatch.setattr(share, "OWN", root / "marshal")
    monkeypatch.setattr(marshal, "upload", upload)
    monkeypatch.setattr(journal_queue, "submit", lambda entry: hall.journal.append(entry.stored()))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
    return hall
