"""An order says whether it took effect, and gives no time to a seat that is not there."""

import asyncio
import json
import signal
import time
from types import SimpleNamespace

import pytest

from olympiad.cluster import marshal, orders
from olympiad.marshal.api.model.request import HandlerFailed, NoAnswer
from olympiad.marshal.clock.model.orders import Extend
from olympiad.marshal.clock.model.requests import AwaitCuts, GiveOrder, ReadOwedTime
from olympiad.marshal.clock.ordering import give_order
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS, SEAT_PODS
from olympiad.marshal.recovery.model.marks import SINCE
from tests.waiting import eventually

EXTEND = ("seat", "extend", "2", "1m", "--reason", "outage")


@pytest.fixture
def when_waiting(monkeypatch):
    """Do this when the command says that it waits."""

    def when_waiting(act):
        for command in ("olympiad.cli.day.orders", "olympiad.cli.day.round"):
            monkeypatch.setattr(f"{command}.aside", lambda said: "Waiting" in said and act(said))

    return when_waiting


@pytest.fixture
def gates(contest, monkeypatch):
    """Have `behave(obey, gate, request)` stand between the command and the gates."""
    client = marshal.client

    def gates(behave):
        def unreliable(access, gate=None):
            def ask(request, seconds):
                return behave(lambda: client(access, gate).ask(request, seconds), gate, request)

            return SimpleNamespace(ask=ask) if gate else client(access)

        monkeypatch.setattr(marshal, "client", unreliable)

    return gates


def test_an_order_whose_answer_is_lost_is_reported_as_given_and_counts_once(contest, gates):
    async def never_answer(obey, *_):
        await obey()
        raise NoAnswer

    gates(never_answer)
    done = contest("round", "start")
    assert (done.status, contest.kinds()) == (0, ["start"])
    assert done.out.startswith("practice: starts in")


def test_an_order_that_was_reported_as_not_given_is_not_obeyed_later(contest, monkeypatch):
    monkeypatch.setattr(orders, "BRIEF_SECONDS", 0.5)
    monkeypatch.setattr(orders, "LAST_GATE_SECONDS", 0.5)
    stuck = []
    contest.serve(GiveOrder.handled_by(lambda it: (stuck.append(it), contest.api.closed.wait())))
    done = contest("round", "start")
    assert (done.status, "olympiad: no gate answered" in done.err) == (1, True)
    assert done.err.endswith("\nThe order did not take effect.\n")
    with pytest.raises(Refused, match="withdrawn"):
        give_order(eventually(lambda: stuck)[0])
    assert contest.kinds() == []


def test_an_order_whose_fate_cannot_be_learnt_says_that(contest, gates):
    async def lose_the_cluster(*_):
        contest.api.failing = 503
        raise NoAnswer("gone")

    gates(lose_the_cluster)
    assert "may have taken effect" in contest("round", "start").err


@pytest.mark.parametrize("failure", [NoAnswer(), HandlerFailed("timed out")])
def test_a_gate_that_fails_is_passed_over(contest, gates, failure):
    async def first_fails(obey, gate, _):
        if gate == "gate-1":
            raise failure
        return await obey()

    gates(first_fails)
    assert (contest("round", "start").status, contest.kinds()) == (0, ["start"])


def test_a_refusal_says_why_and_that_nothing_happened(contest):
    said = contest("round", "resume").err
    assert said == "olympiad: no round is running\nThe order did not take effect.\n"


def test_a_start_just_after_an_end_waits_for_new_pods_and_the_cut(contest, when_waiting):
    contest.ran("practice", ended=30)
    contest.replace_pods("seat-01")
    heard = []
    when_waiting(lambda text: (heard.append((text, contest.kinds())), contest.replace_pods()))
    assert contest("round", "start", "--carry-over").status == 0
    assert heard == [("Waiting for seat-02. The clock does not run yet.", ["start"])]
    assert (contest.share, contest.kinds()) == ([("cut", None)], ["start", "start"])


def test_extra_time_after_the_deadline_counts_from_when_the_seat_is_back(contest, when_waiting):
    contest.ran("practice", ended=15)
    contest.replace_pods("seat-02", ready=False)
    back = []
    when_waiting(lambda _: (back.append(time.time()), contest.replace_pods("seat-02")))
    deadline = json.loads(contest(*EXTEND, "--json").out)["extended"]["seat-02"]["deadline"]
    assert deadline > back[0] + 60
    assert contest.share == [("cut", "seat-02")]


def test_extra_time_before_the_deadline_waits_for_nothing(contest):
    contest.ran("practice", ended=-60)
    contest.replace_pods(ready=False)
    done = contest(*EXTEND)
    assert (done.status, done.err, contest.share) == (0, "seat-02 is Boris\n", [])


def test_a_deadline_that_passes_while_the_order_travels_holds_it_back(contest):
    contest.ran("practice", ended=1)
    given = {"id": "1", "order": Extend(seconds=60)}
    assert give_order(GiveOrder(cut_as_of=time.time() - 2, **given)).is_uncut
    assert give_order(GiveOrder(cut_as_of=time.time(), **given)).state.has("1")


def test_a_seat_that_never_comes_is_named_and_can_be_left_behind(contest, monkeypatch):
    monkeypatch.setattr(orders, "SEAT_WAIT_SECONDS", 0)
    contest.replace_pods("seat-02", ready=False)
    said = contest("round", "start").err
    assert ("seat-02 did not come back" in said, "did not take effect" in said) == (True, True)
    assert (contest("round", "start", "--no-wait").status, contest.kinds()) == (0, ["start"])


def test_the_hall_does_not_wait_for_a_stranded_seat_but_its_own_extra_time_does(
    contest, monkeypatch
):
    monkeypatch.setattr(orders, "SEAT_WAIT_SECONDS", 0)
    contest.ran("practice", ended=30)
    contest.replace_pods()
    stranded = contest.api.get(SEAT_PODS, "seat-02-0")
    stranded["metadata"]["annotations"] = {SINCE: "1"}
    contest.api.put(SEAT_PODS, stranded)
    assert [contest(*EXTEND).status, contest("round", "start").status] == [1, 0]


def test_no_seat_is_reopened_uncut_unless_the_staff_say_so(contest):
    def fail(_):
        raise OSError("the share is away")

    contest.serve(AwaitCuts.handled_by(fail))
    contest.ran("practice", ended=30)
    contest.replace_pods()
    assert "not frozen: the share is away" in contest(*EXTEND).err
    assert contest.kinds() == ["start"]
    assert "Going on, although" in contest(*EXTEND, "--no-wait").err
    assert contest.kinds() == ["start", "extend"]


def test_ctrl_c_withdraws_an_order_that_is_on_its_way(contest, gates):
    async def interrupt(*_):
        signal.raise_signal(signal.SIGINT)
        await asyncio.sleep(60)

    gates(interrupt)
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        assert "interrupted\nThe order did not take effect" in contest("round", "start").err
    finally:
        signal.signal(signal.SIGINT, usual)
    assert contest.api.get(CONFIG_MAPS, "record")["metadata"]["annotations"]


def test_proposed_time_is_given_to_scripts_in_whole_seconds(contest):
    contest.serve(ReadOwedTime.handled_by(lambda _: {"seat-02": 120}))
    assert contest("round", "start").status == 0
    assert '"seat-02": 120\n' in contest("round", "status", "--json").out
