from concurrent.futures import ThreadPoolExecutor

from olympiad.marshal import kube
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.hall_spec import HallSpec, Keeping
from olympiad.marshal.hall.model.kube_objects import SEAT_PODS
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
