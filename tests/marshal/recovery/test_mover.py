"""Renewing the home of a seat that moves. tests/lab/storage shows what that does on NFS."""

import errno
import os
import shutil
import time
from contextlib import suppress
from itertools import count
from unittest.mock import Mock

import pytest

from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.kube_objects import SEAT_PODS
from olympiad.marshal.history import freeze, snapshots
from olympiad.marshal.history.model.snapshot import changed_at
from olympiad.marshal.recovery import inodes
from olympiad.marshal.recovery.model.marks import FENCED, MOVING, SINCE, marks_on
from olympiad.marshal.recovery.mover import Mover, renew_home
from olympiad.marshal.recovery.rescue import Rescue
from olympiad.marshal.storage import disk, share
from tests.marshal.homes import MUCH, moment, spec, started, texts, write
from tests.waiting import eventually

LARGE = "x" * 2**19
FILES = {"a.py": "a", "task/b.ipynb": "b", "task/out/model.pt": LARGE, "task/out/log": ""}


@pytest.fixture
def home(fake_api, tmp_path, monkeypatch):
    monkeypatch.setattr(share, "HOMES", tmp_path / "homes")
    monkeypatch.setattr(share, "OWN", tmp_path / "marshal")
    fake_api.deploy(spec(), [started()])
    write(home := tmp_path / "homes/home-1", FILES)
    return home


def renew():
    return renew_home(record.fetch()[0], "seat-01")


def described(home):
    """All that a contestant can see, and whatever is left beside the home."""

    def of(path):
        facts = path.lstat()
        if path.is_symlink():
            return path.readlink()
        more = () if path.is_dir() else (path.read_text(), facts.st_mtime_ns, facts.st_nlink)
        return facts.st_mode, *more

    return {path: of(path) for path in home.parent.rglob("*")}


@pytest.fixture
def handles():
    """Holds files and folders open as a lost worker does. Gives those that still have a name."""
    held = {}

    def hold(home):
        for path in (home, *home.rglob("*")):
            if not path.is_symlink():
                held[str(path.relative_to(home))] = os.open(path, os.O_RDONLY)
        return lambda: {path for path, each in held.items() if os.fstat(each).st_nlink}

    yield hold
    for descriptor in held.values():
        os.close(descriptor)


def with_room(monkeypatch, free):
    monkeypatch.setattr(inodes.Renewal, "_free", lambda _: free)


def test_no_old_handle_leads_anywhere_and_nothing_else_changes(home, handles, tmp_path):
    (secret := tmp_path / "outside").mkdir()
    (home / "link").symlink_to(secret)
    (home / "twin.pt").hardlink_to(home / "task/out/model.pt")
    (home / "empty").mkdir(mode=0o750)
    (home / "a.py").chmod(0o555)
    before, alive, outside = described(home), handles(home), secret.stat()
    assert renew() == ""
    assert (described(home), alive(), secret.stat()) == (before, set(), outside)


def test_the_old_inode_of_a_large_file_gives_its_room_back_while_it_is_still_open(home):
    with (home / "task/out/model.pt").open() as old:
        renew()
        assert old.read() == ""


@pytest.mark.parametrize("room", [2**30, inodes.SLACK + 100], ids=["roomy", "no room for two"])
def test_a_steward_that_dies_at_any_step_loses_nothing(home, monkeypatch, handles, room):
    class Death(BaseException):
        pass

    def dying(call):
        def step(*arguments, **options):
            if next(steps) >= last:
                raise Death
            return call(*arguments, **options)

        return step

    with_room(monkeypatch, room)
    (home / "twin.pt").hardlink_to(home / "task/out/model.pt")
    before, store = described(home), share.store_of("home-1")
    for last in count():
        steps, alive = count(), handles(home)
        with monkeypatch.context() as patch, suppress(Death):
            for name in ("mkdir", "rename", "replace", "link", "unlink", "fchmod"):
                patch.setattr(os, name, dying(getattr(os, name)))
            renew()
            break
        assert renew() == ""
        assert (described(home), alive()) == (before, set()), last
        assert not [*store.folder.glob("parked*")]
    assert last > 20


def test_a_folder_that_cannot_be_moved_whole_is_put_back_and_named(home, monkeypatch):
    def rename(old, *arguments, **options):
        if old == "out":
            raise OSError(errno.EBUSY, "busy")
        real(old, *arguments, **options)

    before, real = described(home), os.rename
    monkeypatch.setattr(os, "rename", rename)
    assert (renew(), described(home)) == ("'~/task'", before)


def test_a_full_home_or_share_is_left_as_it_is_and_that_is_said(home, monkeypatch):
    before = described(home)
    with_room(monkeypatch, 0)
    assert renew().startswith("'~/', '~/task', ")
    monkeypatch.setattr(disk, "write_whole", Mock(side_effect=OSError(errno.ENOSPC, "full")))
    assert (renew(), described(home)) == ("all of its home, as the share is full", before)


def test_an_unpacked_dataset_holds_nobody_up_and_crowds_nothing_out(home, handles, monkeypatch):
    monkeypatch.setattr(inodes, "MOST_FILES", 8)
    monkeypatch.setattr(inodes, "MOST_NAMES", 20)
    write(home, {f"images/{number}.png": "" for number in range(30)})
    alive = handles(home)
    assert renew() == "25 files and folders"
    assert {path.partition("/")[0] for path in alive()} == {"images"}


@pytest.mark.parametrize("when", ["before", "during"])
def test_a_deadline_before_or_during_a_move_finds_nothing_late(home, fake_api, monkeypatch, when):
    def end_the_round():
        orders = [{"id": kind, "kind": kind, "at": moment()} for kind in ("pause", "end")]
        fake_api.deploy(spec(), [*fake_api.orders, *orders])
        moment()

    def carry_out(self):
        if when == "during":
            end_the_round()
            with pytest.raises(BlockingIOError, match="its seat is moving"):
                freeze.await_cuts()
        return real(self)

    real = inodes.Renewal.carry_out
    monkeypatch.setattr(inodes.Renewal, "carry_out", carry_out)
    for module in ("freeze", "cutter", "snapshots"):
        monkeypatch.setattr(f"olympiad.marshal.history.{module}.GRACE_SECONDS", 0)
    if when == "before":
        end_the_round()
    renew()
    if when == "during":
        moment()
        time.sleep(0.02)
        write(home, {"late.py": "late"})
    state = record.fetch()[0]
    work = freeze.frozen(state, "seat-01", state.clock(time.time()).current)["work"]
    assert texts(share.store_of("home-1"), work.files) == FILES
    assert [*work.aside] == ["late.py"] * (when == "during")


def test_a_file_that_is_renewed_in_a_moves_last_tick_is_not_later_than_the_move(tmp_path):
    """The move's end is an `st_ctime`, and a file's change time is kept in nanoseconds."""
    (file := tmp_path / "file").touch()
    for step in range(100):
        os.utime(file, ns=(0, 1_800_000_000 * 10**9 + step * 9_999_991))
        facts = file.stat()
        assert changed_at({"stamp": [0, 0, facts.st_mtime_ns]}) == facts.st_mtime


def test_history_takes_no_snapshot_of_a_home_that_is_half_moved(home):
    (store := share.store_of("home-1")).moves.begin(time.time(), inodes.plan_for(home))
    with pytest.raises(BlockingIOError):
        snapshots.Snapshotter("seat-01", home, store).take(MUCH, MUCH)
    assert not store.latest()


def marked(fake_api, marks, **metadata):
    pod = fake_api.seat("seat-01")
    pod["metadata"] |= {"annotations": dict.fromkeys(marks, "1"), **metadata}
    return fake_api.put(SEAT_PODS, pod)


def test_a_warden_leaves_the_pod_to_the_steward_which_deletes_it_after_the_renewal(
    home, fake_api, handles
):
    pod, alive = marked(fake_api, [SINCE, MOVING]), handles(home)
    Rescue(Mock())._move(pod, vouched=False, quorate=True)
    assert FENCED not in marks_on(fake_api.get(SEAT_PODS, "seat-01-0"))
    Rescue(Mock())._move(pod, vouched=True, quorate=True)
    assert FENCED in marks_on(fake_api.get(SEAT_PODS, "seat-01-0"))
    Mover().start()
    eventually(lambda: not fake_api.items(SEAT_PODS))
    assert (alive(), fake_api.entries) == (set(), [])


def test_a_stranded_seat_is_renewed_only_once_its_pod_is_deleted(home, fake_api, handles):
    alive, pod = handles(home), marked(fake_api, [SINCE])
    (mover := Mover())._hear({"seat-01-0": pod})
    mover.look()
    assert not mover._under_way
    marked(fake_api, [SINCE], deletionTimestamp="2027-01-01T00:00:00Z")
    mover.start()
    eventually(lambda: not fake_api.items(SEAT_PODS))
    assert not alive()


def test_a_new_steward_ends_a_move_and_replaces_a_pod_that_came_too_soon(
    home, fake_api, handles, monkeypatch
):
    monkeypatch.setattr(inodes, "MOST_FILES", 1)
    share.store_of("home-1").moves.begin(time.time(), inodes.plan_for(home))
    alive = handles(home)
    fake_api.seat("seat-01")
    Mover().start()
    eventually(lambda: not fake_api.items(SEAT_PODS) and fake_api.entries)
    assert len(alive()) == 2
    assert [(e["kind"], e["why"]) for e in fake_api.entries] == [
        ("home exposed", "2 files and folders")
    ]


def test_a_seat_with_no_home_moves_all_the_same(home):
    shutil.rmtree(home)
    assert renew() == ""


def test_an_earlier_steward_cannot_write_to_the_journal_or_through_its_draft(tmp_path):
    (journal := tmp_path / "journal").write_text("first")
    with journal.open("a") as old, (tmp_path / "journal.part").open("w") as draft:
        inodes.renew_own_file(journal)
        old.write("stale")
        draft.write("stale")
    assert journal.read_text() == "first"
