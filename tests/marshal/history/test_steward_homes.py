"""The steward's duties and errands for the homes, with the clock of a real record."""

import errno
import hashlib
import time
from types import SimpleNamespace

import pytest

from olympiad.marshal.errors import Refused
from olympiad.marshal.hall import record
from olympiad.marshal.history import cutter, freeze, restore, snapshots, store
from olympiad.marshal.history.historian import Historian
from olympiad.marshal.history.model.differences import differences
from olympiad.marshal.history.model.requests import RestoreFile
from olympiad.marshal.storage import disk, share
from olympiad.views.history import describe, is_checkpoint
from tests.marshal.homes import moment, notebook, spec, started, texts, write
from tests.waiting import eventually


class Hall:
    def __init__(self, fake_api, seats):
        self.api, self.spec, self.orders = fake_api, spec(seats), []
        for place in self.spec.places.values():
            (share.HOMES / place.home).mkdir(parents=True)
        self.home, self.store = share.HOMES / "home-1", share.store_of("home-1")
        self.give(started())
        self.historian = Historian(self)

    def give(self, order):
        self.orders.append({"id": str(len(self.orders)), "at": moment(), **order})
        self.api.deploy(self.spec, self.orders)
        self.state = record.fetch()[0]

    def end(self):
        self.give({"kind": "pause"})
        self.give({"kind": "end"})

    def save(self, files):
        write(self.home, files)
        moment()
        self.historian.snapshot("seat-01", self.spec.places["seat-01"])

    def is_frozen(self):
        self.historian.cutter.cut_what_is_due()
        self.historian.cutter.seal_what_is_cut()
        return self.store.latest_pinned()


@pytest.fixture
def hall(fake_api, tmp_path, monkeypatch):
    for module in (cutter, freeze, snapshots):
        monkeypatch.setattr(module, "GRACE_SECONDS", 0)
    monkeypatch.setattr(share, "HOMES", tmp_path / "homes")
    monkeypatch.setattr(share, "OWN", tmp_path / "marshal")
    return Hall(fake_api, seats=3)


def restored(path, version):
    return restore.restore(RestoreFile(seat="seat-01", path=path, version=version, by="anna"))


def test_a_freeze_that_fails_is_journalled_once_and_tried_again(hall, monkeypatch):
    def sync(_):
        tries.append(time.time())
        if len(tries) < 10:
            raise OSError(errno.EIO, "broken")

    tries = []
    write(hall.home, {"answer": "1"})
    hall.end()
    monkeypatch.setattr(cutter, "RETRY_SECONDS", 0)
    monkeypatch.setattr(disk, "sync", sync)
    assert texts(hall.store, eventually(hall.is_frozen).files) == {"answer": "1"}
    eventually(lambda: len(hall.api.entries) == 3)
    assert {each["why"] for each in hall.api.entries} == {"at its deadline, [Errno 5] broken"}


def test_a_home_with_extra_time_waits_neither_for_other_homes_nor_for_a_snapshot(hall, monkeypatch):
    monkeypatch.setattr(cutter, "AT_ONCE", 1)
    hall.end()
    hall.give({"kind": "extend", "home": "home-3", "seconds": 1000})
    first, _, last = (it for it in cutter.deadlines_of(hall.state, time.time()) if it.at < moment())
    name = share.pin_name(first.started, first.at)
    with share.lock(f"home-1.{name}"), share.snapshotter(last.seat, last.place):
        cutter.Cutter(hall).cut_what_is_due()
        eventually(lambda: cutter.cut.unsealed(share.store_of("home-3")))
        assert not cutter.cut.unsealed(share.store_of("home-2"))
    eventually(lambda: cutter.cut.unsealed(share.store_of("home-2")))


@pytest.mark.parametrize("room", [0, 2**24 + 1000])
def test_an_intact_home_is_collected_from_a_full_share_but_not_cleared(hall, monkeypatch, room):
    write(hall.home, work := {"model.pt": "0" * 5000, "a.ipynb": notebook("1")})
    hall.end()
    monkeypatch.setattr(disk, "clone", lambda *_: False)
    monkeypatch.setattr(store.shutil, "disk_usage", lambda _: SimpleNamespace(free=room))
    freeze.await_cuts()
    kept, read = freeze.frozen(hall.state, "seat-01", hall.state.recorded.current)["work"], {}
    for path, file in kept.files.items():
        with share.open_content("home-1", file) as content:
            read[path] = content.read().decode()
        assert hashlib.sha256(read[path].encode()).hexdigest() == file["sha256"]
    assert (read, list(differences(kept))) == (work, [])
    lost = freeze.archive(hall.state, "seat-01", time.time())
    assert lost == ["seat-01: the share is too full to archive it"]


def test_versions_are_listed_as_they_were_saved_with_their_round_and_fate(hall):
    for text in "ABA":
        hall.save({"a": text, "old": "1"} if text == "B" else {"a": text})
    hall.end()
    hall.give(started("day-2"))
    moment()
    (hall.home / "old").unlink()
    hall.save({"a": "C"})
    history = restore.versions("seat-01")
    saves = [(hashlib.sha256(text.encode()).hexdigest()[:8], "day-1") for text in "ABA"]
    assert [(each["id"], each["round"]) for each in history["a"]][:3] == saves
    assert describe(history["a"][3], "UTC").endswith(" 1 bytes  day-2")
    assert describe(history["old"][0], "UTC", "old").endswith(" 1 bytes  old  day-1, deleted")
    assert [*map(is_checkpoint, ["a/.ipynb_checkpoints/b", "checkpoints/b"])] == [True, False]


def test_a_version_is_restored_again_only_if_its_copy_has_changed(hall):
    hall.save({"out/a.csv": "good"})
    version = restore.versions("seat-01")["out/a.csv"][0]["id"]
    (first,) = {restored("out/a.csv", version) for _ in range(2)}
    (hall.home / first).write_text("edited")
    copies = [first, restored("out/a.csv", version)]
    assert copies == ["out/a.restored-1.csv", "out/a.restored-2.csv"]
    assert [(hall.home / copy).read_text() for copy in copies] == ["edited", "good"]
    eventually(lambda: sorted(each["copy"] for each in hall.api.entries) == copies)
    with pytest.raises(Refused, match="has no version 0"):
        restored("out/a.csv", "0")


def test_a_restore_after_the_deadline_leaves_the_frozen_work_as_it_was(hall):
    hall.save({"a": "good"})
    hall.end()
    restored("a", restore.versions("seat-01")["a"][0]["id"])
    kept = eventually(hall.is_frozen)
    assert (texts(hall.store, kept.files), list(differences(kept))) == ({"a": "good"}, [])


def test_what_a_program_writes_does_not_crowd_the_notebook_out_of_the_recent_files(hall):
    hall.save({"a.ipynb": notebook("mine"), "a.py": "mine"})
    hall.save({f"crops/{number}.png": "crop" for number in range(120)})
    paths = [each["path"] for each in restore.recent_files("seat-01", 0)]
    assert (paths[:2], len(paths)) == (["a.ipynb", "a.py"], 102)
