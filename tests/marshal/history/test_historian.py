"""One home that takes for ever delays no other, and the steward cannot delay a cut."""

import os
import signal
import threading
import time
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import pytest

from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.clock.notifier import notice_for
from olympiad.marshal.hall import record
from olympiad.marshal.history import cutter, freeze, historian
from olympiad.marshal.recovery.model.outages import Outages
from olympiad.marshal.storage import homes, share
from tests.marshal.history import historian_process
from tests.marshal.history.test_steward_homes import hall  # noqa: F401
from tests.marshal.homes import started, texts, write
from tests.waiting import eventually


@pytest.fixture
def block(monkeypatch):
    """Called with some homes, whose listing then waits until the event that it returns is set."""
    release, blocked = threading.Event(), set()

    def walk(home, real=homes.walk):
        if home.name in blocked:
            release.wait()
        return real(home)

    monkeypatch.setattr(homes, "walk", walk)
    monkeypatch.setattr(freeze, "PATIENCE_SECONDS", 0)
    yield lambda *names: blocked.update(names) or release
    release.set()


def frozen_homes():
    return [each for each in ("home-1", "home-2", "home-3") if share.store_of(each).latest_pinned()]


def test_the_others_are_cut_and_sealed_while_one_home_is_still_being_listed(hall, block):
    release = block("home-1")
    hall.end()
    eventually(lambda: hall.is_frozen() or frozen_homes() == ["home-2", "home-3"])
    assert frozen_homes() == ["home-2", "home-3"]
    release.set()
    eventually(hall.is_frozen)


def test_the_others_are_sealed_while_one_seal_waits(hall):
    hall.end()
    freeze.await_cuts()
    with share.lock("home-1"):
        eventually(lambda: hall.is_frozen() or frozen_homes() == ["home-2", "home-3"])
    eventually(hall.is_frozen)


def test_looking_for_cuts_to_seal_does_not_lock_a_home_that_has_none(hall, monkeypatch):
    locked = []
    monkeypatch.setattr(share, "lock", lambda name, **_: locked.append(name) or nullcontext())
    cutter.seal_cuts("seat-01", hall.spec.places["seat-01"])
    assert locked == []


def test_the_others_get_snapshot_after_snapshot_while_one_takes_for_ever(hall, block):
    def kept():
        hall.historian.take_snapshots()
        return (latest := store.latest()) and texts(store, latest.files)

    store, keeping = share.store_of("home-2"), replace(hall.spec.keeping, every=0.05)
    hall.state = replace(hall.state, spec=replace(hall.spec, keeping=keeping))
    release = block("home-1")
    for text in ("first", "second"):
        write(share.HOMES / "home-2", files := {"a": text})
        eventually(lambda files=files: kept() == files)
    assert "seat-01" not in hall.historian.looked_at
    release.set()
    hall.historian._threads.shutdown()


def give(hall, order):
    """Unlike `Hall.give`, this keeps what the record says of the schedule."""
    hall.state = record.give(lambda *_: order)


def test_the_next_round_starts_without_a_slow_home_which_loses_neither_work_nor_time(hall, block):
    def seats():
        hall.historian.cutter.cut_what_is_due()
        hall.historian.cutter.open_what_is_cut()
        state, now = record.fetch()[0], time.time()
        return [
            (state.clock(now).phase(now, at.home), bool(notice_for(state, at, now)["handOut"]))
            for at in state.spec.places.values()
        ]

    write(hall.home, {"a": "in time"})
    release, is_open = block("home-1"), (Phase.RUNNING, True)
    hall.end()
    freeze.await_cuts()
    give(hall, started("day-2"))
    assert seats() == [(Phase.WAITING, False), is_open, is_open]
    news = Outages([]).news(hall.state, {}, [], time.time())
    assert [each["why"] for each in news if each["seat"] == "seat-01"] == [
        "its last round's work is still being frozen"
    ]

    release.set()
    eventually(lambda: seats() == [is_open] * 3)
    write(hall.home, {"a": "the next round's"})
    kept = eventually(hall.is_frozen)
    assert (texts(hall.store, kept.files), kept.notes) == ({"a": "in time"}, {})


def test_extra_time_for_the_hall_reopens_a_slow_home_with_the_rest(hall, block):
    block("home-1")
    hall.end()
    freeze.await_cuts()
    give(hall, {"kind": "extend", "seconds": 60})
    assert hall.state.clock(now := time.time()).phase(now, "home-1") is Phase.RUNNING
    hall.historian.cutter.open_what_is_cut()
    assert record.fetch()[0].schedule.uncut == {}


@pytest.mark.parametrize(("seat", "slow"), [("seat-01", ["home-1"]), (None, ["home-1", "home-2"])])
def test_an_order_waits_for_its_own_seat_and_when_most_homes_are_slow(hall, block, seat, slow):
    release = block(*slow)
    hall.end()
    (order := threading.Thread(target=freeze.await_cuts, args=[seat])).start()
    order.join(0.3)
    assert order.is_alive()
    release.set()
    order.join()
    assert cutter.cut.unsealed(hall.store)


def parent_of(process):
    return int(Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[1])


def is_alive(process):
    with suppress(FileNotFoundError, ProcessLookupError):
        return ") Z " not in Path(f"/proc/{process}/stat").read_text()
    return False


def test_cuts_go_on_when_the_steward_is_stuck_or_a_process_dies_and_end_with_it(
    hall,
    tmp_path,
    monkeypatch,
):
    def blocked_worker(*earlier):
        def found():
            process = (tmp_path / "blocked").exists() and int((tmp_path / "blocked").read_text())
            return process not in earlier and process

        return eventually(found, 60)

    monkeypatch.setattr(historian, "SCRATCH", tmp_path)
    write(hall.home, {"a": "work"})
    with historian_process.running(tmp_path, hall.api.url) as steward:
        eventually(lambda: len(historian.looked_at()) == 3, 60)
        steward.send_signal(signal.SIGSTOP)
        write(hall.home, {"blocks": ""})
        hall.end()
        eventually(lambda: frozen_homes() == ["home-2", "home-3"], 60)
        steward.send_signal(signal.SIGCONT)

        os.kill(first := blocked_worker(), signal.SIGKILL)
        second = blocked_worker(first)
        assert [each["why"] for each in hall.api.entries] == [
            "at its deadline, one of the steward's worker processes was killed"
        ]
        its_historian = parent_of(parent_of(second))
        assert parent_of(its_historian) == steward.pid
        os.kill(its_historian, signal.SIGKILL)
        eventually(lambda: not is_alive(second))
        third = blocked_worker(first, second)
    eventually(lambda: not is_alive(third))
