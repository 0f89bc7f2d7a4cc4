"""A hall that was wholly down: what that does to the clock, and how it is told from less."""

import os
import time
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from olympiad.marshal.clock import witness
from olympiad.marshal.clock.model.blackout import GAP_SECONDS, after_blackout, with_blackout
from olympiad.marshal.clock.model.clock import Clock, start_order
from olympiad.marshal.clock.model.orders import read_order
from olympiad.marshal.clock.model.schedule import Schedule
from olympiad.marshal.clock.model.started_round import LEAD_SECONDS, Gap, Phase
from olympiad.marshal.clock.witness import HEARTBEAT, LEASES, Witness
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.hall_spec import Allowance, HallSpec, Keeping, Place, Round
from olympiad.marshal.hall.model.kube_objects import SEAT_PODS
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.journal.model import journal
from olympiad.marshal.journal.model.timeline import Timeline
from olympiad.marshal.storage import share
from olympiad.views import clock_face
from tests.marshal.clock.test_seat_orders import order
from tests.marshal.floor import start_the_real_steward
from tests.waiting import eventually

SPEC = HallSpec("", "", 443, {"s": Place("a", True, 2**20)}, (), Keeping(1, 2**20, 100))
START = start_order(Round("day", 1000), 0, lead=0, allowances={"q": Allowance(seconds=500)})


def seat(*entries, home="a"):
    return Timeline(entries, "day", 9999, home)


@pytest.mark.parametrize(
    ("since", "back", "left"),
    [(100, 325, [900, 1400]), (900, 5000, [100, 600]), (1200, 5000, [0, 300])],
    ids=["in mid-round", "across every deadline", "after the nominal one"],
)
def test_each_seat_has_the_time_that_it_had_when_the_hall_went_down(since, back, left):
    orders = with_blackout([START], since, back)
    clock = Clock.of((), orders)
    assert [clock.current.left(back + 50, home) for home in "aq"] == left
    assert (clock.phase(back, "q"), clock.blackout) == (Phase.PAUSED, Gap(since, back))
    orders += (order("resume", back + 50),)
    assert Clock.of((), orders).blackout is None
    for home, whole, rest in zip("aq", (1000, 1500), left, strict=True):
        own = seat(*orders, home=home)
        assert (own.had, own.lost, own.extra, own.owed) == (whole, [], 0, 0)
        assert (own.blackouts, own.restarts) == (([(since, back)], 1) if rest else ([], 0))


def test_a_round_that_was_over_stays_over_and_the_gap_is_still_recorded():
    orders = with_blackout([START], 1500, 2000)
    assert [each["kind"] for each in orders] == ["start", "blackout"]
    assert Clock.of((), orders) == Clock.of((), [START])
    assert not read_order(orders[-1]).cuts_connections("a", timed=True)


def test_in_a_hall_with_no_rounds_the_gap_is_time_lost():
    entries = order("journal", 0), *with_blackout([], 100, 325)
    assert Timeline(entries, None, 999, "a").lost == [(100, 325)]


def test_a_short_silence_is_no_blackout_and_a_long_one_is_recorded_once():
    assert with_blackout([START], 100, 99 + GAP_SECONDS) == (START,)
    once = with_blackout([START], 100, 100 + GAP_SECONDS)
    assert (len(once), once[-1]["seconds"]) == (2, GAP_SECONDS)
    assert with_blackout(once, 100, 500) == once
    assert [read_order(once[-1]).cuts_connections("a", timed) for timed in (1, 0)] == [True, False]


def test_a_second_cut_before_anyone_resumed_is_one_gap_and_one_restart():
    orders = with_blackout(with_blackout([START], 100, 200), 230, 400)
    assert Clock.of((), orders).blackout == Gap(100, 400)
    crash, gone = order("restart", 420, home="a"), order("down", 410, why="its pod was removed")
    story = *orders, gone | {"home": "a"}, crash, order("up", 430, home="a"), order("resume", 500)
    assert (seat(*story).deadline, seat(*story).restarts) == (1400, 1)
    assert seat(*story, crash | {"at": 600}).restarts == 2


@pytest.mark.parametrize(
    ("meanwhile", "left", "lost", "owed"),
    [
        ([order("pause", 160)], 900, [], 0),
        ([order("extend", 160, seconds=60)], 900, [(100, 160)], 0),
        ([order("pause", 160), order("resume", 200)], 840, [(100, 160)], 60),
        ([order("end", 160)], 0, [(100, 160 + LEAD_SECONDS)], 120),
        ([order("reissue", 160, home="a")], 900, [], 0),
    ],
)
def test_what_the_staff_ordered_through_a_gate_that_stayed_up_stands(meanwhile, left, lost, owed):
    orders = with_blackout([START, *meanwhile], 100, 400)
    assert Clock.of((), orders).current.left(400, "a") == left
    assert (seat(*orders).lost, seat(*orders).owed) == (lost, owed)


def test_a_pause_from_before_the_cut_stays_where_it_was():
    assert Clock.of((), with_blackout([START, order("pause", 50)], 100, 400)).current.paused == 50


@pytest.mark.parametrize("reset", [False, True])
def test_a_scheduled_start_that_fell_in_the_gap_is_held_with_its_reset(reset):
    spec = replace(SPEC, rounds=(Round("two", 600, start=5000, reset=reset),))
    before = State(spec, (START,), Schedule(known={"two": 5000}))
    assert not after_blackout(before, 3000, 3500).planned.held
    state = after_blackout(before, 3000, 9000)
    assert (state.clock(9999).current.name, state.planned.blackout) == ("day", Gap(3000, 9000))
    assert not state.schedule.wants_reset(state.planned, 9999)
    said = clock_face.as_text(state, 9001, "UTC")
    assert "down for 1:40:00, from 1970-01-01 00:50:00" in said
    assert "Scheduled: two, after `round resume`" in said
    resumed = state.obey({"kind": "resume"}, 9100)
    assert resumed.schedule.wants_reset(resumed.planned, 9101) == reset
    assert reset or resumed.clock(9200).current.deadline() == 9100 + LEAD_SECONDS + 600


STEPS = st.tuples(st.integers(1, 300), st.sampled_from(["pause", "resume", "extend", "cut"]))


@settings(max_examples=200, derandomize=True)
@given(st.lists(STEPS, max_size=10))
def test_whatever_the_cuts_a_seat_gets_exactly_its_time(steps):
    orders, now, worked, granted = (START,), 0, 0, 0
    for wait, kind in [*steps, (1, "resume"), (2500, "pause")]:
        clock = Clock.of((), orders)
        worked += sum(clock.phase(now + n, "a") is Phase.RUNNING for n in range(wait))
        now += wait
        if kind == "cut":
            orders = with_blackout(orders, now, now := now + 7 * wait + GAP_SECONDS)
            continue
        with suppress(Refused):
            clock.obey(new := order(kind, now, seconds=40))
            orders, granted = (*orders, new), granted + 40 * (kind == "extend")
    own = Timeline(orders, "day", now, "a")
    assert (worked, own.had, own.lost) == (1000 + granted, worked, [])


@pytest.fixture
def hall(fake_api, monkeypatch):
    """A round of five minutes that began ten minutes ago."""
    monkeypatch.setattr(witness, "BEAT_SECONDS", 0.02)
    monkeypatch.setattr(witness, "DOUBT_SECONDS", 0)
    began = time.time() - 600
    fake_api.deploy(SPEC, [start_order(Round("day", 300), began, lead=0) | {"id": "start"}])
    fake_api.began = began
    return fake_api


def renew(api, at):
    stamp = datetime.fromtimestamp(at, UTC).isoformat()
    api.put(LEASES, {"metadata": {"name": HEARTBEAT}, "spec": {"renewTime": stamp}})


def renewed(api):
    return datetime.fromisoformat(api.get(LEASES, HEARTBEAT)["spec"]["renewTime"]).timestamp()


def restarted(last_seen=None, **how):
    (file := journal_queue.SCRATCH / "last-seen").unlink(missing_ok=True)
    if last_seen:
        file.touch()
        os.utime(file, (last_seen, last_seen))
    return Witness(**how)


def time_left():
    return record.fetch()[0].planned.current.left(time.time())


def test_of_several_that_come_back_the_one_that_saw_the_hall_last_is_believed(hall, monkeypatch):
    """The API server had been away for a minute when the power went."""
    renew(hall, hall.began + 40)
    new, old = restarted(), restarted(hall.began + 100)
    monkeypatch.setattr(witness, "DOUBT_SECONDS", 999)
    for each in (new, old):
        each.testify()
    assert (new.is_sure, old.is_sure, len(hall.orders)) == (False, False, 1)
    monkeypatch.setattr(witness, "DOUBT_SECONDS", 0)
    for each in (new, old):
        each.testify()
    assert (new.is_sure, old.is_sure, len(hall.orders)) == (True, True, 2)
    assert time_left() == pytest.approx(200, abs=0.01)


def test_no_scheduled_start_is_given_on_the_way(hall):
    spec = replace(SPEC, rounds=(Round("two", 60, start=hall.began + 400, reset=False),))
    hall.deploy(spec, None)
    record.change(
        lambda s, _: s.with_schedule(Schedule({"two": hall.began + 400}, 0, 1e9)), as_of=0
    )
    assert record.fetch()[0].clock(time.time()).current.name == "two"
    renew(hall, hall.began + 100)
    restarted().testify()
    assert [each["kind"] for each in hall.orders] == ["start", "blackout"]
    assert record.fetch()[0].clock(time.time()).current.name == "day"


@pytest.mark.parametrize("skew", [0, -120])
def test_a_witness_that_stayed_up_while_the_api_server_was_away_prevents_it(
    hall, monkeypatch, skew
):
    monkeypatch.setattr(witness, "DOUBT_SECONDS", 999)
    renew(hall, hall.began + 100)
    (steward := restarted(hall.began + 100)).testify()
    assert not steward.is_sure
    if skew:
        renew(hall, time.time() + skew)
    else:
        restarted(time.time() - 5).testify()
    monkeypatch.setattr(witness, "DOUBT_SECONDS", 0)
    steward.testify()
    assert (steward.is_sure, len(hall.orders)) == (True, 1)


def test_time_without_the_api_server_does_not_count_as_waiting_for_the_others(hall, monkeypatch):
    monkeypatch.setattr(witness, "DOUBT_SECONDS", 10)
    renew(hall, hall.began + 100)
    (steward := restarted()).testify()
    later = time.monotonic() + 60
    hall.failing = 503
    with pytest.raises(OSError, match="503"):
        steward.testify()
    hall.failing = None
    with monkeypatch.context() as patch:
        patch.setattr(witness.time, "monotonic", lambda: later)
        steward.testify()
    assert (steward.is_sure, len(hall.orders)) == (False, 1)


def test_a_gate_that_hears_no_seat_vouches_for_nothing(hall):
    renew(hall, time.time() - 10)
    (gate := restarted(sees_life=lambda: False)).testify()
    renew(hall, last := time.time() - 10)
    gate.testify()
    assert renewed(hall) == pytest.approx(last, abs=0.01)


def test_a_hall_that_has_no_lease_yet_gets_one_and_is_not_paused(hall):
    restarted().start()
    first = eventually(lambda: hall.get(LEASES, HEARTBEAT) and renewed(hall), pause=0.01)
    eventually(lambda: renewed(hall) > first and Witness().is_sure, pause=0.01)
    assert len(hall.orders) == 1


@pytest.mark.parametrize("heartbeat", ["kept", "rebuilt", "rebuilt, with an empty heartbeat"])
def test_a_steward_that_comes_back_after_the_deadline_freezes_and_replaces_nothing(
    hall, heartbeat, tmp_path, monkeypatch
):
    for name, path in {"HOMES": "homes", "OWN": "own", "JOURNAL": "own/journal.jsonl"}.items():
        monkeypatch.setattr(share, name, tmp_path / path)
    for folder in ("homes/a", "own/tasks", "own/released", "own/backup"):
        (tmp_path / folder).mkdir(parents=True)
    Journal(share.JOURNAL).add(hall.orders)
    cut, file = hall.began + 100, share.OWN / "backup/heartbeat"
    file.write_text("" if "empty" in heartbeat else f"{cut}\n")
    os.utime(file, (cut, cut))
    hall.seat("s", born=hall.began - 60)
    if heartbeat == "kept":
        renew(hall, cut)
    else:
        hall.remove(record.CONFIG_MAPS, record.RECORD)

    start_the_real_steward(monkeypatch)
    eventually(lambda: b"blackout" in share.JOURNAL.read_bytes() and share.store_of("a").latest())
    assert time_left() == pytest.approx(200, abs=0.01)
    assert journal.read(share.JOURNAL.read_bytes())[2]["since"] == pytest.approx(cut, abs=0.01)
    assert hall.get(SEAT_PODS, "s-0")
    assert not list(share.OWN.glob("history/a/*/day-*"))


@pytest.mark.parametrize(
    ("since", "back", "holds"), [(3000, 4999, None), (3000, 5000, True), (100, 5000, None)]
)
def test_a_start_is_held_from_its_very_time_unless_it_waits_for_a_paused_round(since, back, holds):
    spec = replace(SPEC, rounds=(Round("two", 600, start=5000),))
    state = after_blackout(State(spec, (START,), Schedule(known={"two": 5000})), since, back)
    assert state.orders[-1].get("holds") is holds
    assert "holds" not in after_blackout(State(SPEC, (START,)), since, back).orders[-1]
