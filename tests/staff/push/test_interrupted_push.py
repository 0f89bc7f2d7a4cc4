"""A push that dies while it puts files in place, and two pushes at once."""

import io
import shutil
import subprocess
import sys
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from olympiad.marshal.errors import Refused
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.tasks import manifest, push_lock
from olympiad.marshal.tasks.model.packs import PACK_BYTES, Piece, write_push
from olympiad.marshal.tasks.model.pushed import Changes
from olympiad.marshal.tasks.release import Tasks
from olympiad.staff.push import compare
from tests.staff.push.conftest import read, write
from tests.waiting import eventually

GOOD = {"tasks/day/a/statement.md": "Sort.", "tasks/day/a/data/x": "1", "datasets/x": "1"}
OOPS = {"tasks/day/a/data/oops.csv": "secret", "datasets/oops.csv": "secret"}
SEEN = {"day/a/statement.md": "Sort.", "day/a/data/x": "1"}


def die_at(step, hall):
    """Push, and die before the rename of that number. Returns whether it got so far."""
    steps, replace = count(), Path.replace

    def dying(source, target):
        if next(steps) == step:
            raise Refused("killed")
        return replace(source, target)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Path, "replace", dying)
        return "killed" in hall("push").err


@pytest.mark.parametrize("has_begun", [False, True])
def test_wherever_a_push_dies_the_next_leaves_only_what_the_folder_has(hall, has_begun):
    hall.push(GOOD)
    if has_begun:
        hall.start("day")
    seats_see = hall.released if has_begun else hall.share / "marshal/staged"
    for step in count():
        write(hall.folder, OOPS | {"tasks/day/a/data/x": "2"})
        died = die_at(step, hall)
        Tasks(hall.share / "marshal").prepare(hall.contest.state)
        for path in OOPS:
            (hall.folder / path).unlink()
        hall.push(GOOD)
        assert not list(hall.share.rglob("oops.csv")), step
        assert {p: text for p, text in read(seats_see).items() if "/." not in p} == SEEN, step
        assert (set(manifest.read()), "matches" in hall.push()) == (set(GOOD), True)
        if not died:
            break
    assert step > 5


@pytest.fixture
def half_placed(hall):
    """A push has moved all its files, and died before it wrote the manifest."""
    hall.push(GOOD)
    write(hall.folder, OOPS)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(manifest, "update", lambda *_: sys.exit())
        assert hall("push").status == 1
    assert (hall.share / "marshal/tasks/day/a/data/oops.csv").exists()
    return hall


def test_a_round_that_starts_meanwhile_gets_the_last_whole_push(half_placed):
    half_placed.tasks.prepare(half_placed.contest.state)
    half_placed.start("day")
    assert read(half_placed.released) == SEEN
    half_placed.push()
    assert read(half_placed.released)["day/a/data/oops.csv"] == "secret"


def test_it_is_removed_though_the_round_has_ended_and_the_laptop_has_no_datasets(half_placed):
    half_placed.contest.ran("day", ended=30)
    (half_placed.folder / "tasks/day/a/data/oops.csv").unlink()
    shutil.rmtree(half_placed.folder / "datasets")
    half_placed.push()
    assert not list(half_placed.share.rglob("oops.csv"))
    assert read(half_placed.share / "datasets") == {"x": "1"}


def test_one_that_died_under_the_last_release_is_cleared_up_too(half_placed):
    """That release left only its log of what had arrived, and staged whatever was there."""
    shutil.rmtree(half_placed.share / "marshal/pushed/unfinished")
    half_placed.tasks.prepare(half_placed.contest.state)
    for path in OOPS:
        (half_placed.folder / path).unlink()
    half_placed.in_transit = lambda data: data[:300]
    assert "cut off" in half_placed("push").err
    half_placed.start("day")
    assert read(half_placed.released) == SEEN


def test_a_push_that_was_worked_out_before_another_ended_is_refused(hall, monkeypatch):
    async def overtaken(*asked, read=compare.Share.read):
        share = await read(*asked)
        manifest.update({}, Changes())
        return share

    hall.push(GOOD)
    monkeypatch.setattr(compare.Share, "read", overtaken)
    write(hall.folder, {"datasets/x": "2"})
    assert "another push has changed the share" in hall("push").err
    assert read(hall.share / "datasets") == {"x": "1"}


STEWARD = """
import signal, sys
from pathlib import Path
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.storage import share
from olympiad.marshal.tasks.model.requests import Push
from olympiad.marshal.tasks.receive import receive_push
journal_queue.SCRATCH, share.OWN = Path(sys.argv.pop()), Path(sys.argv.pop())
signal.signal(signal.SIGTERM, lambda *_: sys.exit())
receive_push(Push(revision="", by="staff", reason=""), sys.stdin.buffer)
"""


def test_a_push_whose_laptop_is_silent_gives_way_and_is_told_so(hall):
    command = [sys.executable, "-c", STEWARD, hall.share / "marshal", journal_queue.SCRATCH]
    starts = range(0, 4 * PACK_BYTES, PACK_BYTES)
    pieces = [Piece("datasets/big", start, PACK_BYTES, 2**30, 1, False, "") for start in starts]
    packs = [([piece], bytes(PACK_BYTES)) for piece in pieces]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as first:
        write_push(body := io.BytesIO(), Changes(["datasets/big"]), packs)
        first.stdin.write(body.getvalue()[: 3 * PACK_BYTES])
        first.stdin.flush()
        eventually(lambda: list((hall.share / "datasets").rglob("big")), seconds=60)
        hall.push(GOOD)
        assert first.wait(60) == 1
        assert b"stopped, since another began" in first.stderr.read()
    assert read(hall.share / "datasets") == {"x": "1"}


def test_a_push_that_is_putting_files_in_place_is_waited_for(hall, monkeypatch):
    monkeypatch.setattr(push_lock.os, "kill", lambda *_: pytest.fail("it was stopped"))
    first, pauses = ExitStack(), []

    def sleep(seconds):
        pauses.append(seconds)
        if len(pauses) == 3:
            first.close()

    monkeypatch.setattr(push_lock, "time", SimpleNamespace(sleep=sleep))
    received = first.enter_context(push_lock.latest_push())
    received()
    with push_lock.latest_push():
        assert len(pauses) == 3
