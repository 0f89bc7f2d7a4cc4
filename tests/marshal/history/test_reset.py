"""A reset on real homes and a real history: no home is cleared unless every archive is whole."""

import fcntl
import hashlib
import time
from dataclasses import replace
from types import SimpleNamespace

import pytest

from olympiad.marshal import kube
from olympiad.marshal.clock.model.orders import THE_SCHEDULE
from olympiad.marshal.clock.model.schedule import Reset
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.kube_objects import SEAT_PODS
from olympiad.marshal.history import reset
from olympiad.marshal.storage import share
from tests.marshal.history.test_steward_homes import hall  # noqa: F401
from tests.marshal.homes import MUCH, moment, texts, write

WORK = {"a.py": "first", "b.py": "second"}


@pytest.fixture
def ended(hall, monkeypatch):
    """Three homes with work in them, after a round."""
    monkeypatch.setattr(reset, "GRACE_SECONDS", 0)
    hall.homes = [share.HOMES / place.home for place in hall.spec.places.values()]
    for home in hall.homes:
        write(home, WORK)
    hall.end()
    return hall


def with_work(ended):
    return [home.name for home in ended.homes if (home / "a.py").exists()]


def run(discard=False):
    reset.reset(discard, dict, by="anna", reason="")


def resets(ended):
    return [order["by"] for order in ended.api.orders if order["kind"] == "reset"]


def assert_untouched(ended):
    assert with_work(ended) == ["home-1", "home-2", "home-3"]
    assert (resets(ended), record.fetch()[0].schedule.reset) == ([], None)


def too_large(home):
    with (home / "sparse").open("w") as file:
        file.truncate(10 * MUCH)


def test_homes_are_archived_and_then_cleared(ended):
    run()
    assert (with_work(ended), resets(ended)) == ([], ["anna"])
    assert texts(ended.store, ended.store.latest_pinned().files) == WORK


def test_one_damaged_file_in_one_archive_keeps_every_home_even_with_discard(ended):
    time.sleep(1.05)  # A file that is younger is read again, which would mend the damage.
    ended.historian.snapshot("seat-02", ended.spec.places["seat-02"])
    share.store_of("home-2").content(hashlib.sha256(b"second").hexdigest()).write_text("SECOND")
    for discard in (False, True):
        with pytest.raises(Refused, match="the archive of seat-02 is damaged"):
            run(discard)
        assert_untouched(ended)


@pytest.mark.parametrize("which", [0, 2])
def test_one_file_that_cannot_be_archived_keeps_every_home_unless_discarded(ended, which):
    too_large(ended.homes[which])
    with pytest.raises(Refused, match=rf"nothing was cleared.*\n  seat-0{which + 1}: 'sparse'"):
        run()
    assert_untouched(ended)
    assert record.fetch()[0].schedule.reset_failure == ""
    run(discard=True)
    assert (with_work(ended), resets(ended)) == ([], ["anna"])


def test_a_reset_is_refused_while_a_round_runs_before_any_seat_is_stopped(hall):
    hall.api.seat("seat-01")
    with pytest.raises(Refused, match="still running"):
        run()
    assert hall.api.get(SEAT_PODS, "seat-01-0")


def test_only_contestants_pods_are_stopped_and_before_their_homes_are_read(ended, monkeypatch):
    def delete_pod(collection, pod, grace):
        write(ended.home, {"last.py": "written as it stopped"})
        moment()
        ended.api.seat(pod["name"].removesuffix("-0"))  # Its StatefulSet starts another.

    before = {seat: ended.api.seat(seat)["metadata"]["uid"] for seat in ("seat-01", "jury-01")}
    monkeypatch.setattr(kube, "delete_pod", delete_pod)
    run()
    now = {seat: ended.api.get(SEAT_PODS, f"{seat}-0")["metadata"]["uid"] for seat in before}
    assert [seat for seat in before if now[seat] != before[seat]] == ["seat-01"]
    assert "last.py" in ended.store.latest_pinned().files


@pytest.mark.parametrize(("seconds", "stops"), [(100, True), (200, False)])
def test_a_pod_is_given_two_minutes_to_stop(ended, monkeypatch, seconds, stops):
    def sleep(length):
        slept.append(length and 10)
        if sum(slept) == seconds:
            ended.api.remove(SEAT_PODS, "seat-02-0")

    slept = []
    ended.api.seat("seat-02")
    monkeypatch.setattr(kube, "delete_pod", lambda *_, **__: None)
    clock = SimpleNamespace(time=lambda: time.time() + sum(slept), sleep=sleep)
    monkeypatch.setattr(reset, "time", clock)
    if stops:
        run()
        assert (with_work(ended), sum(slept)) == ([], seconds)
    else:
        with pytest.raises(Refused, match="seat-02-0 did not stop"):
            run()
        assert_untouched(ended)


def test_a_command_that_waited_for_another_reset_does_not_reset_again(ended, monkeypatch):
    def flock(file, how):
        monkeypatch.setattr(share, "fcntl", fcntl)
        run()  # The other one, which has the lock first.
        write(ended.home, WORK)

    monkeypatch.setattr(share, "fcntl", SimpleNamespace(flock=flock, LOCK_EX=fcntl.LOCK_EX))
    run()
    assert (with_work(ended), resets(ended)) == (["home-1"], ["anna"])


def test_no_second_reset_can_begin_while_one_archives(ended, monkeypatch):
    def stop_all(_places):
        with (share.SCRATCH / "reset.lock").open() as lock, pytest.raises(BlockingIOError):
            fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)

    monkeypatch.setattr(reset, "stop_all", stop_all)
    run()
    assert resets(ended) == ["anna"]


def schedule(ended, seconds, **more):
    """Another round, which asks for a reset and is known to start in so many seconds."""
    start = time.time() + seconds
    day = replace(ended.spec.rounds[0], name="day-2", start=start, reset=True)
    ended.api.deploy(replace(ended.spec, rounds=(*ended.spec.rounds, day)), None)
    return record.change(
        lambda state, _: state.with_schedule(
            replace(state.schedule, known={"day-2": start}, **more)
        )
    )


def test_the_steward_resets_when_it_is_due_and_the_hall_then_counts_as_busy(ended):
    reset.reset_if_due(schedule(ended, 3600), dict)
    assert_untouched(ended)
    began = time.time()
    reset.reset_if_due(schedule(ended, 600), dict)
    assert (with_work(ended), resets(ended)) == ([], [THE_SCHEDULE])
    assert record.fetch()[0].schedule.busy_at >= began


def test_the_steward_discards_nothing_and_the_staff_can_then_try_again(ended):
    too_large(ended.home)
    with pytest.raises(Refused):
        reset.reset_if_due(schedule(ended, 600), dict)
    assert_untouched(ended)
    assert "'sparse'" in record.fetch()[0].schedule.reset_failure
    run(discard=True)
    assert record.fetch()[0].schedule.reset_failure == ""


def test_the_steward_asks_nothing_of_the_cluster_when_no_reset_is_due_or_one_has_failed(ended):
    for seconds, failure in ((3600, ""), (600, "the share was full")):
        seen = schedule(ended, seconds, reset_failure=failure)
        ended.api.requests.clear()
        reset.reset_if_due(seen, dict)
        assert ended.api.requests == []


def test_an_earlier_failure_is_not_shown_while_a_reset_is_tried_again(ended, monkeypatch):
    shown = []
    schedule(ended, 600, reset_failure="the share was full")
    monkeypatch.setattr(reset, "stop_all", lambda _: shown.append(record.fetch()[0].schedule))
    run()
    assert [each.reset_failure for each in shown] == [""]


def test_the_steward_goes_by_the_record_and_not_by_what_it_last_saw(ended):
    seen = schedule(ended, 600)
    schedule(ended, 3600)
    reset.reset_if_due(seen, dict)
    assert_untouched(ended)


def test_an_abandoned_reset_is_finished_as_it_was_asked_for_though_another_is_due(ended):
    too_large(ended.home)
    reset.reset_if_due(schedule(ended, 600, reset=Reset(True, {"by": "anna", "reason": ""})), dict)
    assert (with_work(ended), resets(ended)) == ([], ["anna"])
