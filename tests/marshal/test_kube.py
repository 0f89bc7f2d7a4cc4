from concurrent.futures import ThreadPoolExecutor

import pytest

from olympiad.marshal import kube
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping
from olympiad.marshal.hall.model.kube_objects import OWN_PODS, SEAT_PODS
from tests.marshal.fake_api import pod
from tests.waiting import eventually


def test_following_hears_of_what_was_there_comes_and_goes_among_those_chosen(fake_api):
    fake_api.seat("seat-01")
    heard = []
    kube.follow(SEAT_PODS, heard.append, fields="spec.nodeName=worker-1")
    eventually(lambda: heard, 10, 0.01)
    fake_api.seat("seat-02", worker="worker-2")
    fake_api.seat("seat-03")
    fake_api.remove(SEAT_PODS, "seat-01-0")
    eventually(lambda: len(heard) == 3, 10, 0.01)
    assert list(map(sorted, heard)) == [["seat-01-0"], ["seat-01-0", "seat-03-0"], ["seat-03-0"]]


@pytest.fixture
def heard(fake_api):
    """The names in each call from a watch of the seats' pods, which ends every 0.05 s."""
    calls, fake_api.watch_seconds = [], 0.05
    fake_api.seat("seat-01")
    kube.follow(SEAT_PODS, lambda pods: calls.append(sorted(pods)))
    eventually(lambda: calls, 10, 0.01)
    return calls


def after_more_watches(fake_api):
    asked = len(fake_api.requests)
    eventually(lambda: len(fake_api.requests) > asked + 6, 10, 0.01)


def test_a_watch_is_resumed_with_no_new_list_and_is_heard_from_though_nothing_changes(
    fake_api, heard
):
    eventually(lambda: len(heard) > 3, 10, 0.01)
    fake_api.seat("seat-02")
    after_more_watches(fake_api)
    assert heard[-1] == ["seat-01-0", "seat-02-0"]
    assert fake_api.listings == 1


def test_bookmarks_keep_a_quiet_watch_from_growing_too_old(fake_api, heard):
    fake_api.put(OWN_PODS, pod("steward-1", "steward"))
    after_more_watches(fake_api)
    fake_api.compacted = len(fake_api.changes)
    after_more_watches(fake_api)
    assert fake_api.listings == 1


def test_a_watch_that_is_too_old_lists_again(fake_api, caplog):
    def fall_behind(pods):
        if not heard:  # Between the list and the watch.
            fake_api.remove(SEAT_PODS, "seat-01-0")
            fake_api.compacted = len(fake_api.changes)
        heard.append(sorted(pods))

    heard = []
    fake_api.seat("seat-01")
    kube.follow(SEAT_PODS, fall_behind)
    eventually(lambda: len(heard) == 2, 10, 0.01)
    assert (heard, fake_api.listings, caplog.text) == ([["seat-01-0"], []], 2, "")


def test_what_a_restored_backup_undid_is_forgotten(fake_api, heard):
    fake_api.seat("seat-02")
    eventually(lambda: "seat-02-0" in heard[-1], 10, 0.01)
    fake_api.restore(1)
    eventually(lambda: heard[-1] == ["seat-01-0"], 10, 0.01)


def test_so_it_is_if_the_server_comes_back_at_a_later_version(fake_api, heard):
    fake_api.failing = 503
    after_more_watches(fake_api)
    fake_api.restore(0)
    for seat in ("seat-02", "seat-03"):
        fake_api.seat(seat)
    fake_api.failing = None
    eventually(lambda: heard[-1] == ["seat-02-0", "seat-03-0"], 10, 0.01)


def test_nothing_is_heard_from_a_server_that_has_lost_its_store(fake_api, heard):
    """Grading takes being called to mean that a run which seems overdue really is."""
    fake_api.has_a_store = False
    after_more_watches(fake_api)
    calls = len(heard)
    after_more_watches(fake_api)
    assert len(heard) == calls
    fake_api.has_a_store = True
    eventually(lambda: len(heard) > calls, 10, 0.01)


def test_a_change_copies_no_other_object_and_alters_no_earlier_dict(fake_api):
    heard, first = [], pod("seat-01-0", "workstation")
    first["metadata"]["managedFields"] = [{"manager": "kubelet"}]
    fake_api.put(SEAT_PODS, first)
    kube.follow(SEAT_PODS, heard.append)
    eventually(lambda: heard, 10, 0.01)
    fake_api.seat("seat-02")
    eventually(lambda: len(heard) == 2, 10, 0.01)
    assert list(heard[0]) == ["seat-01-0"]
    assert heard[0]["seat-01-0"] is heard[1]["seat-01-0"]
    assert "managedFields" not in heard[0]["seat-01-0"]["metadata"]


def test_deleting_a_pod_spares_its_successor(fake_api):
    old, new = fake_api.seat("seat-01"), fake_api.seat("seat-01")
    kube.delete_pod(SEAT_PODS, old["metadata"], grace=1)
    assert fake_api.items(SEAT_PODS) == [new]
    kube.delete_pod(SEAT_PODS, new["metadata"], grace=1)
    assert not fake_api.items(SEAT_PODS)


def test_orders_given_at_once_are_all_kept(fake_api):
    fake_api.deploy(HallSpec("Event", "hall.test", 443, {}, (), Keeping(1, 1, 1)))
    homes = [f"home-{number}" for number in range(4)]

    def reissue(home):
        record.give(lambda *_: {"kind": "reissue", "home": home})

    with ThreadPoolExecutor() as threads:
        list(threads.map(reissue, homes))
    assert sorted(order["home"] for order in fake_api.orders) == homes
