"""A new share is made of a copy, in the steward's own process."""

import shutil
import time
from dataclasses import asdict

import pytest

from olympiad.marshal.assistant import exchange_files
from olympiad.marshal.assistant.model.requests import KeepExchanges, ReadAccount
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping, Place
from olympiad.marshal.hall.model.kube_objects import SEAT_PODS
from olympiad.marshal.hall.record import fetch
from olympiad.marshal.history import freeze
from olympiad.marshal.history.model import differences
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.journal.model import journal
from olympiad.marshal.recovery import second_copy
from olympiad.marshal.recovery.model.requests import BackupStatus, ReadBackupStatus, RestoreBackup
from olympiad.marshal.storage import share
from tests.marshal.assistant.test_account import made
from tests.marshal.floor import start_the_real_steward
from tests.waiting import eventually

DRILL = RestoreBackup(by="organiser", reason="drill")
PLACES = {"seat-01": Place("ann", True, 2**20), "jury-01": Place("jury", False, 2**20)}
HALL_SPEC = HallSpec("Final", "hall.invalid", 443, PLACES, (), Keeping(1, 2**20, 100))


def start(ago, seconds=3600, name="final"):
    at = time.time() - ago
    times = {"at": at, "start": at, "seconds": seconds, "review": 0}
    return {"id": f"start-{name}-{at}", "kind": "start", "round": name, **times}


def order(kind, **more):
    return {"id": kind, "kind": kind, "at": time.time(), **more}


class Hall:
    def __init__(self, root, cluster):
        self.root, self.cluster, self.home = root, cluster, share.HOMES / "ann"
        self.new_share()

    def new_share(self):
        shutil.rmtree(share.OWN.parent, ignore_errors=True)
        for folder in ("homes/ann", "homes/jury", "marshal/tasks", "marshal/released"):
            (share.OWN.parent / folder).mkdir(parents=True)
        self.journal = Journal(share.JOURNAL)

    def give(self, *orders):
        self.cluster.deploy(HALL_SPEC, orders)
        self.journal.add(orders)

    def save(self, files, seat="seat-01"):
        for path, text in files.items():
            (file := share.HOMES / PLACES[seat].home / path).parent.mkdir(exist_ok=True)
            file.write_text(text)
        with share.snapshotter(seat, PLACES[seat]) as snapshotter:
            snapshotter.take(2**20, 100)

    def lose_the_share(self):
        shutil.copytree(share.OWN, self.root / "copy")
        (self.root / "copy/complete").write_text(f"{time.time()}\n")
        self.new_share()

    def send_the_copy(self):
        shutil.rmtree(share.OWN / "incoming", ignore_errors=True)
        shutil.copytree(self.root / "copy", share.OWN / "incoming")

    def restore(self):
        self.send_the_copy()
        (journal_queue.SCRATCH / "standing-by").touch()
        self.done = asdict(second_copy.restore_backup(DRILL))
        return self.done["seats"]["seat-01"]

    def files(self, home="ann"):
        top = share.HOMES / home
        return {str(p.relative_to(top)): p.read_text() for p in top.rglob("*") if p.is_file()}

    def kinds(self):
        return [entry["kind"] for entry in journal.read(share.JOURNAL.read_bytes())]

    def collected(self):
        state = fetch()[0]
        work = freeze.frozen(state, "seat-01", state.clock(time.time()).started_rounds[-1])["work"]
        content = share.store_of("ann").content
        return work, {path: content(f["sha256"]).read_text() for path, f in work.files.items()}


@pytest.fixture
def hall(fake_api, tmp_path, monkeypatch):
    monkeypatch.setattr(share, "HOMES", tmp_path / "share/homes")
    monkeypatch.setattr(share, "OWN", tmp_path / "share/marshal")
    monkeypatch.setattr(share, "JOURNAL", share.OWN / "journal.jsonl")
    hall = Hall(tmp_path, fake_api)
    hall.begun = start(ago=100)
    hall.give(hall.begun)
    fake_api.seat("seat-01")
    return hall


def test_the_last_work_is_back_and_the_cluster_keeps_its_newer_clock(hall):
    hall.save({"a.py": "old"})
    hall.save({"a.py": "last", "out/b.csv": "1"})
    written = (hall.home / "a.py").stat().st_mtime
    (share.OWN / "tasks/final").mkdir()
    first = share.JOURNAL.read_bytes()
    hall.lose_the_share()
    hall.give(hall.begun, paused := order("pause"))
    hall.journal.add([order("login")])
    hall.save({})  # The new share's steward has seen the empty home.

    assert hall.restore()["files"] == 2
    assert hall.files() == {"a.py": "last", "out/b.csv": "1"}
    assert (hall.home / "a.py").stat().st_mtime == pytest.approx(written, abs=0.001)
    assert len(list(share.store_of("ann").every())) == 2
    assert (share.OWN / "tasks/final").is_dir()
    assert hall.cluster.orders == [hall.begun, paused]
    assert share.JOURNAL.read_bytes().startswith(first)
    assert hall.kinds() == ["journal", "start", "pause", "login", "backup restore"]
    assert not hall.cluster.items(SEAT_PODS)


def test_the_copys_exchanges_join_those_made_since_and_none_counts_twice(hall):
    first, second, third = (made(at, home="ann", round="final") for at in (1, 2, 3))
    exchange_files.keep(KeepExchanges(exchanges=[first, second]))
    hall.lose_the_share()
    exchange_files.keep(KeepExchanges(exchanges=[second, third]))
    hall.restore()
    account = exchange_files.account(ReadAccount(round="final", home="ann"))
    assert (account.chat, len(account.used)) == ([first, second, third], 3)


def test_a_cluster_that_was_lost_too_gets_the_copys_clock(hall):
    hall.lose_the_share()
    hall.give(start(ago=0), order("pause"))
    hall.restore()
    assert [each["id"] for each in hall.cluster.orders] == [hall.begun["id"]]
    assert hall.done["dropped"] == 2
    assert hall.kinds() == ["journal", "start", "backup restore"]


def test_that_clock_is_paused_as_of_the_copy(hall):
    hall.lose_the_share()
    (hall.root / "copy/complete").write_text(f"{hall.begun['at'] + 40}\n")
    hall.give()
    hall.restore()
    run = fetch()[0].planned.current
    assert run.left(time.time() + 999) == pytest.approx(3560)
    assert hall.kinds() == ["journal", "start", "blackout", "backup restore"]


def test_what_was_written_on_the_new_share_is_kept_and_no_link_is_followed(hall):
    hall.save({"a.py": "old", "same.py": "same", "out/b.csv": "1", "c": "file"})
    hall.lose_the_share()
    hall.save({"a.py": "begun again", "same.py": "same", "new.py": "new", "c/d": "folder"})
    (hall.home / "out").symlink_to(share.HOMES / "jury")
    renamed = ["a.before-restore-1.py", "c.before-restore-1", "out.before-restore-1"]
    assert sorted(hall.restore()["renamed"]) == renamed
    assert hall.files() == {
        "a.py": "old",
        "same.py": "same",
        "out/b.csv": "1",
        "c": "file",
        "new.py": "new",
        "a.before-restore-1.py": "begun again",
        "c.before-restore-1/d": "folder",
    }
    assert hall.files("jury") == {}


def test_each_file_that_is_not_back_is_named(hall):
    hall.save({"a.py": "sound", "b.py": "rotten", "model.pt": "x" * 101})
    store = share.store_of("ann")
    store.content(store.latest().files["b.py"]["sha256"]).write_text("rottem")
    hall.lose_the_share()
    missing = {"b.py": "missing or damaged in the copy", "model.pt": "too large"}
    assert (hall.restore()["missing"], hall.files()) == (missing, {"a.py": "sound"})


def test_a_deadline_that_passed_without_a_share_gets_the_last_snapshot_and_says_so(hall):
    hall.save({"a.py": "in time"})
    hall.lose_the_share()
    hall.give(hall.begun, order("pause"), order("end"))
    assert not hall.collected()[1]  # The new share's steward has frozen the empty home.
    assert not hall.restore()["missing"]
    work, files = hall.collected()
    assert files == hall.files() == {"a.py": "in time"}
    assert [(each.path, each.is_loss) for each in differences.differences(work)] == [("", True)]


def test_frozen_work_comes_back_as_it_was_with_its_large_files(hall):
    hall.save({"a.py": "work", "model.pt": "x" * 101})
    hall.give(hall.begun, order("pause"), order("end"))
    before = hall.collected()
    hall.lose_the_share()
    hall.restore()
    assert (hall.collected(), hall.files()) == (before, before[1])


def test_practice_does_not_come_back_after_a_reset_that_the_copy_missed(hall):
    hall.save({"practice.py": "a"})
    hall.save({"notes.md": "b"}, "jury-01")
    hall.lose_the_share()
    hall.give(hall.begun, order("pause"), order("end"), order("reset"), start(0, name="day-1"))
    assert hall.restore()["snapshot"] is None
    assert (hall.files(), hall.files("jury")) == ({}, {"notes.md": "b"})


def test_one_that_failed_half_way_can_be_run_again(hall):
    hall.save({"a.py": "work"})
    hall.lose_the_share()
    (share.HOMES / "jury").rmdir()
    with pytest.raises(Refused, match="no home for jury-01"):
        hall.restore()
    (share.HOMES / "jury").mkdir()
    assert (hall.restore()["renamed"], hall.files()) == ([], {"a.py": "work"})
    assert hall.kinds().count("backup restore") == 1


def test_the_steward_stands_by_until_it_is_done_and_then_goes_on(hall, monkeypatch):
    hall.save({"a.py": "work"})
    hall.lose_the_share()
    hall.send_the_copy()
    with pytest.raises(Refused, match="does not have the new share"):
        second_copy.restore_backup(DRILL)
    api = start_the_real_steward(monkeypatch)
    eventually((journal_queue.SCRATCH / "ready").exists)
    status = api.routes[ReadBackupStatus.wire_name].handler(ReadBackupStatus())
    assert "waits for `olympiad backup restore`" in status.trouble
    assert not (share.OWN / "history").exists()
    second_copy.restore_backup(DRILL)
    eventually((share.OWN / "backup/heartbeat").exists)
    (hall.home / "b.py").write_text("more")
    eventually(lambda: share.store_of("ann").latest().files.keys() == {"a.py", "b.py"})
    assert api.routes[ReadBackupStatus.wire_name].handler(ReadBackupStatus()) == BackupStatus(
        None, ""
    )
