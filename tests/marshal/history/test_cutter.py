"""When homes are cut and sealed, on a clock that only the test moves, and what commands get."""

import errno
import time
from concurrent.futures import Future
from dataclasses import replace
from types import SimpleNamespace

import pytest

from olympiad.marshal.errors import Refused
from olympiad.marshal.history import cutter, freeze
from olympiad.marshal.history.model import differences
from olympiad.marshal.history.model.snapshot import GRACE_SECONDS
from olympiad.marshal.recovery import last_work
from olympiad.marshal.storage import share
from tests.marshal.history.test_steward_homes import hall  # noqa: F401
from tests.marshal.homes import moment, texts, write

EVERY = ["home-1", "home-2", "home-3"]


class Duty:
    """A cutter whose cuts end when `finish` is called, in a hall whose round has just ended."""

    def __init__(self, hall, monkeypatch):
        hall.end()
        self.now = self.deadline = hall.state.recorded.current.deadline()
        self.begun, self.cuts, self.seals, self.broken, self.told = [], [], [], set(), []
        clock = SimpleNamespace(time=lambda: self.now, sleep=self._sleep)
        for module in (cutter, freeze):
            monkeypatch.setattr(module, "time", clock)
            monkeypatch.setattr(module, "GRACE_SECONDS", GRACE_SECONDS)
        monkeypatch.setattr(freeze, "AT_ONCE", 1)
        monkeypatch.setattr(cutter, "ThreadPoolExecutor", lambda _: self)
        monkeypatch.setattr(cutter, "submit", self.told.append)
        monkeypatch.setattr(share, "cut_deadline", lambda _, p, *__: self._do(self.cuts, p))
        monkeypatch.setattr(cutter, "seal_cuts", lambda _, place: self._do(self.seals, place))
        self.cutter = cutter.Cutter(hall)

    def submit(self, work, *arguments):
        self.begun.append((future := Future(), work, arguments))
        return future

    def finish(self):
        while self.begun:
            future, work, arguments = self.begun.pop(0)
            future.set_result(work(*arguments))

    def cut_at(self, seconds):
        """The homes that are cut so long after the deadline."""
        self.now, self.cuts = self.deadline + seconds, []
        self.cutter.cut_what_is_due()
        self.finish()
        return self.cuts

    def seal_at(self, seconds):
        self.now, self.seals = self.deadline + seconds, []
        self.cutter.seal_what_is_cut()
        self.finish()
        return self.seals

    def _do(self, done, place):
        done.append(place.home)
        if place.home in self.broken:
            raise OSError(errno.EIO, "broken")

    def _sleep(self, seconds):
        assert seconds >= 0
        self.now += seconds


@pytest.fixture
def duty(hall, monkeypatch):
    return Duty(hall, monkeypatch)


def test_a_home_is_cut_once_after_its_last_save_and_with_extra_time_at_once(duty, hall):
    hall.give({"kind": "extend", "home": "home-3", "seconds": 1000})
    times = -0.1, 0.1, GRACE_SECONDS - 0.1, GRACE_SECONDS + 0.1, 100, 1010
    assert [*map(duty.cut_at, times)] == [[], ["home-3"], [], EVERY[:2], [], ["home-3"]]


def test_a_cut_that_fails_is_tried_again_after_a_while_and_told_of_once(duty):
    duty.broken = {"home-2"}
    assert [*map(duty.cut_at, (3, 4, 9))] == [EVERY, [], ["home-2"]]
    duty.broken = set()
    assert [*map(duty.cut_at, (15, 21))] == [["home-2"], []]
    assert [each.home for each in duty.told] == ["home-2"]


def test_the_rest_gives_way_for_a_while_to_cuts_that_wait_but_not_to_one_that_has_begun(duty):
    duty.now += 3
    for _ in range(2):
        duty.cutter.cut_what_is_due()
    assert (len(duty.begun), duty.cutter.is_hurrying) == (3, True)
    duty.cutter.give_way()
    assert duty.now - duty.deadline == pytest.approx(18, abs=0.2)
    duty.now = duty.deadline + 4
    for future, _, _ in duty.begun:
        assert duty.cutter.is_hurrying
        future.set_running_or_notify_cancel()
    assert not duty.cutter.is_hurrying


def test_a_seal_follows_each_cut_at_once_and_each_home_is_looked_at_now_and_then(duty):
    assert [*map(duty.seal_at, (0, 1))] == [EVERY, []]
    duty.cut_at(3)
    assert [*map(duty.seal_at, (4, 5, 90))] == [EVERY, [], EVERY]


def test_seals_do_not_wait_once_the_cuts_are_done_nor_for_one_that_is_tried_again(duty):
    duty.broken = {"home-2"}
    duty.cut_at(3)
    duty.broken = set()
    assert duty.seal_at(4) == EVERY
    duty.now += 100
    duty.cutter.cut_what_is_due()
    assert (len(duty.begun), duty.cutter.is_hurrying) == (1, False)


def test_a_seal_that_fails_is_tried_again_after_a_while_and_each_spell_is_told_of(duty):
    duty.broken = {"home-1"}
    assert [*map(duty.seal_at, (3, 4, 9))] == [EVERY, [], ["home-1"]]
    duty.broken = set()
    assert [*map(duty.seal_at, (15, 21))] == [["home-1"], []]
    duty.broken = {"home-1"}
    duty.seal_at(100)
    assert [each.home for each in duty.told] == ["home-1"] * 2


@pytest.mark.parametrize(("seat", "homes"), [(None, EVERY), ("seat-02", ["home-2"])])
def test_no_seat_is_reopened_before_its_last_save_is_cut(duty, hall, seat, homes):
    hall.give({"kind": "extend", "home": "home-3", "seconds": 1000})
    duty.now += 0.1
    freeze.await_cuts(seat)
    assert duty.cuts == homes
    assert duty.now - duty.deadline == pytest.approx(GRACE_SECONDS, abs=0.001)


def test_frozen_work_waits_for_the_last_save(hall, monkeypatch):
    hall.end()
    run, slept = hall.state.recorded.current, []
    clock = SimpleNamespace(time=lambda: run.deadline() + 0.5, sleep=slept.append)
    monkeypatch.setattr(freeze, "time", clock)
    monkeypatch.setattr(freeze, "GRACE_SECONDS", 2)
    assert list(freeze.frozen(hall.state, "seat-01", run)) == ["work"]
    assert slept == [pytest.approx(1.5, abs=0.001)]


def test_after_a_reset_frozen_work_is_what_was_archived_and_the_history_starts_empty(hall):
    hall.save({"a": "in time"})
    hall.end()
    moment()
    write(hall.home, {"a": "late"})
    run = hall.state.recorded.current
    assert freeze.archive(hall.state, "seat-01", time.time()) == []
    assert hall.store.has(share.pin_name(run, run.deadline()))
    (hall.store.folder / "cuts/given-up").mkdir(parents=True)
    freeze.clear(hall.state, "seat-01")
    hall.give({"kind": "reset"})
    assert ([*hall.home.iterdir(), *hall.store.folder.glob("cuts/*")]) == []
    assert hall.store.latest().files == {}
    work = freeze.frozen(hall.state, "seat-01", run)["work"]
    assert texts(hall.store, work.files) == {"a": "in time"}
    with pytest.raises(Refused, match="no part in day-1"):
        freeze.frozen(hall.state, "seat-02", run)


def test_an_archive_with_one_damaged_file_is_refused(hall):
    hall.save({"a": "one", "b": "two"})
    hall.end()
    work = freeze.frozen(hall.state, "seat-01", hall.state.recorded.current)["work"]
    sha256 = work.files["a"]["sha256"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(type(hall.store), "is_sound", lambda _, each: each != sha256)
        with pytest.raises(Refused, match="archive of seat-01 is damaged"):
            freeze.archive(hall.state, "seat-01", time.time())


def test_a_fault_of_the_share_is_not_taken_for_a_full_one(duty):
    duty.broken, duty.now = {"home-1"}, duty.now + 3
    with pytest.raises(OSError, match="broken"):
        freeze.await_cuts()


def test_a_deadline_that_passes_during_a_restore_gets_the_last_snapshot(hall, monkeypatch):
    hall.save({"a": "work"})
    run, taken = hall.state.recorded.current, hall.store.latest().taken
    clock, refill = SimpleNamespace(time=time.time), last_work.refill

    def slowly(*arguments):
        clock.time = lambda: run.deadline() + 1
        return refill(*arguments)

    monkeypatch.setattr(last_work, "time", clock)
    monkeypatch.setattr(last_work, "refill", slowly)
    told = last_work.restore_seat(hall.state, "seat-01")
    assert (told.snapshot, told.files) == (taken, 1)
    pinned = hall.store.pinned(share.pin_name(run, run.deadline()))
    assert texts(hall.store, pinned.files) == {"a": "work"}
    assert pinned.notes == {"": differences.RECOVERED}


def test_a_restore_names_what_the_copy_lacks_and_needs_a_home(hall):
    hall.save({"a": "work", "b": "not copied"})
    hall.store.content(hall.store.latest().files["b"]["sha256"]).unlink()
    assert list(last_work.restore_seat(hall.state, "seat-01").missing) == ["b"]
    assert list(hall.store.latest().files) == ["a"]
    (share.HOMES / "home-2").rmdir()
    with pytest.raises(Refused, match="no home for seat-02"):
        last_work.restore_seat(hall.state, "seat-02")


def test_extra_time_is_frozen_twice_and_with_no_round_the_home_is_taken_as_it_is(hall):
    def frozen(run):
        parts = freeze.frozen(hall.state, "seat-01", run).items()
        return {part: texts(hall.store, each.files)["a"] for part, each in parts}

    write(hall.home, {"a": "nominal"})
    hall.end()
    freeze.await_cuts()
    hall.give({"kind": "extend", "home": "home-1", "seconds": 1000})
    write(hall.home, {"a": "extra"})
    hall.end()
    freeze.await_cuts()
    write(hall.home, {"a": "afterwards"})
    assert frozen(hall.state.recorded.current) == {"work": "extra", "nominal": "nominal"}
    assert frozen(None) == {"work": "afterwards"}


@pytest.mark.parametrize("was_reset", [False, True])
def test_a_home_that_the_copy_lacks_is_frozen_empty_only_for_the_round_it_holds(hall, was_reset):
    hall.end()
    run = hall.state.recorded.current
    if was_reset:
        hall.give({"kind": "reset"})
    last_work.restore_seat(hall.state, "seat-01")
    assert hall.store.has(share.pin_name(run, run.deadline())) is not was_reset


def test_a_file_that_cannot_be_put_back_is_not_counted(hall, monkeypatch):
    hall.save({"a": "one", "b": "two"})
    monkeypatch.setattr(last_work, "refill", lambda *_: ({}, {"b": "no room"}))
    told = last_work.restore_seat(hall.state, "seat-01")
    assert (told.files, told.missing) == (1, {"b": "no room"})


def test_a_round_that_was_reset_since_the_copy_is_frozen_from_its_last_snapshot(hall):
    hall.save({"a": "work"})
    hall.end()
    run = hall.state.recorded.current
    hall.give({"kind": "reset", "at": time.time() + GRACE_SECONDS})
    last_work.restore_seat(hall.state, "seat-01")
    pinned = hall.store.pinned(share.pin_name(run, run.deadline()))
    assert texts(hall.store, pinned.files) == {"a": "work"}


def test_a_restore_freezes_no_home_that_rounds_do_not_apply_to(hall):
    jury = replace(hall.spec.places["seat-01"], timed=False)
    hall.spec = replace(hall.spec, places={"seat-01": jury})
    hall.end()
    last_work.restore_seat(hall.state, "seat-01")
    assert not hall.store.latest_pinned()


def test_the_home_of_someone_who_left_before_a_reset_can_still_be_frozen(hall):
    write(hall.home, {"a": "work"})
    hall.end()
    run = hall.state.recorded.current
    hall.spec = replace(hall.spec, places={"seat-02": hall.spec.places["seat-02"]})
    hall.give({"kind": "reset"})
    work = freeze.frozen(hall.state, "seat-01", run, "home-1")["work"]
    assert texts(hall.store, work.files) == {"a": "work"}


def test_in_extra_time_a_restore_brings_back_the_last_work_and_not_the_nominal(hall):
    hall.save({"a": "nominal"})
    hall.end()
    freeze.frozen(hall.state, "seat-01", hall.state.recorded.current)
    hall.give({"kind": "extend", "home": "home-1", "seconds": 1000})
    hall.save({"a": "extra"})
    (hall.home / "a").unlink()
    last_work.restore_seat(hall.state, "seat-01")
    assert (hall.home / "a").read_text() == "extra"
