from itertools import product
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from olympiad.marshal.recovery import fence
from olympiad.marshal.recovery.fence import is_excused
from olympiad.marshal.recovery.model.marks import MOVING, verdict_on, with_verdict
from olympiad.marshal.recovery.model.room import with_room
from olympiad.marshal.recovery.peers import Peer
from olympiad.marshal.recovery.rescue import is_quorate


def node(name, slices=3, memory="64Gi", pool="a", **spec):
    return {
        "metadata": {"name": name, "labels": {"olympiad/pool": pool}, "resourceVersion": "1"},
        "spec": spec,
        "status": {"allocatable": {"cpu": "31500m", "memory": memory, "slice": str(slices)}},
    }


def pod(name, worker, priority=0, role="contestant", **marks):
    needs = {"requests": {"cpu": "8", "memory": "16Gi", "slice": "1"}}
    spec = {"priority": priority, "nodeSelector": {"olympiad/pool": "a"}}
    return {
        "metadata": {"name": name, "labels": {"olympiad/role": role}, "annotations": marks},
        "spec": spec
        | {"containers": [{"resources": needs}]}
        | ({"nodeName": worker} if worker else {}),
    }


LEAVING = [pod(name, "lost") for name in "abc"]


@pytest.mark.parametrize(
    ("other", "there", "placed"),
    [
        (node("w"), [], "abc"),
        (node("w"), [pod("x", "w")], "ab"),
        (node("w"), [pod("x", "w", priority=-10)], "abc"),
        (node("w"), [pod("x", None)], "ab"),
        (node("w", memory="33554432Ki"), [], "ab"),
        (node("w", slices=0), [], ""),
        (node("w", pool="b"), [], ""),
        (node("w", unschedulable=True), [], ""),
        (node("w", taints=[{"key": "nvidia.com/gpu", "effect": "NoSchedule"}]), [], "abc"),
        (node("w", taints=[{"key": "unreachable", "effect": "NoSchedule"}]), [], ""),
        (node("w", slices=1), [pod("z", "lost", **{MOVING: "true"})], "z"),
        (node("w"), [pod("A", "lost", role="tester"), pod("B", "lost", priority=-10)], "abc"),
        (node("w", slices=4), [pod("B", "lost", priority=-10)], "abc"),  # It is out of CPU.
    ],
)
def test_a_seat_moves_only_if_the_scheduler_would_find_it_room(other, there, placed):
    assert with_room({"lost"}, LEAVING + there, [node("lost"), other]) == set(placed)


@given(st.lists(st.booleans(), min_size=1, max_size=30))
def test_in_no_partition_do_both_sides_run_the_same_seats(cut):
    workers = {f"w{number}": is_cut for number, is_cut in enumerate(cut)}
    cut_off = {name: False for name in workers if workers[name]}
    moves = is_quorate(workers.keys() - cut_off.keys(), workers.keys())
    for name in cut_off:
        assert is_excused(name, workers.keys(), cut_off) != moves


def test_a_worker_is_not_excused_by_those_that_are_silent_or_in_touch():
    for b, c in product((None, True, False), repeat=2):
        answers = {name: said for name, said in (("b", b), ("c", c)) if said is not None}
        assert is_excused("a", set("abc"), answers) == (False in (b, c))


def test_the_others_word_prolongs_a_permit_but_never_thaws(monkeypatch, tmp_path):
    now, freezer = [0], Mock()
    monkeypatch.setattr(fence, "monotonic", lambda: now[0])
    monkeypatch.setattr(fence, "SCRATCH", tmp_path)
    monkeypatch.setattr(fence, "_KEPT", tmp_path / "kept")
    seat = {"metadata": {"uid": "u", "labels": {"app.kubernetes.io/name": "workstation"}}}
    monkeypatch.setattr(fence.kube, "call", lambda *_, **__: {"items": [seat]})
    own = fence.Fence("a", freezer)
    own.peers = dict.fromkeys("abc", Peer("", ready=True))
    own.listen()

    def is_frozen_at(moment, **answers):
        now[0] = moment
        monkeypatch.setattr(fence.peers, "poll", lambda _: answers)
        own.ask_round()
        own.hold()
        return freezer.set.call_args.kwargs["frozen"]

    assert not any(is_frozen_at(moment, b=False) for moment in range(0, 61, 5))
    assert [is_frozen_at(moment, b=True) for moment in (65, 68)] == [False, True]
    assert is_frozen_at(70, b=False, c=False)
    own.listen()
    assert not is_frozen_at(71)


def test_a_verdict_leaves_other_taints_alone():
    other = {"key": "nvidia.com/gpu", "effect": "NoSchedule"}
    fenced = with_verdict(node("w", taints=[other]), "lost")
    assert verdict_on(fenced) == "lost"
    assert with_verdict(fenced, None)["spec"]["taints"] == [other]
