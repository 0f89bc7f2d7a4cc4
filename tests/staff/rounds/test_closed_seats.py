"""No round starts, and no deployment succeeds, until the seats are shown to be closed."""

import asyncio
import time
from types import SimpleNamespace

import pytest

from olympiad.cluster.readiness import wait
from olympiad.cluster.readiness.survey import Survey
from olympiad.config.stack.stackfile import read_plan
from olympiad.errors import OlympiadError
from olympiad.marshal import kube
from olympiad.marshal.clock.model.orders import Start
from olympiad.marshal.clock.model.requests import GiveOrder, NotYet
from olympiad.marshal.clock.ordering import give_order
from olympiad.marshal.clock.scheduler import Scheduler
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.isolation import CLOSED, NETWORK, OPEN, UNUSED
from olympiad.marshal.hall.model.kube_objects import OWN_PODS, SEAT_PODS
from olympiad.marshal.hall.steward_view import View
from tests.marshal.fake_api import pod
from tests.staff.rounds.conftest import LONG_AGO
from tests.staff.rounds.test_between_rounds import day_in
from tests.waiting import eventually


def with_result(name, app, result, born=LONG_AGO, **how):
    made = pod(name, app, born=born, **how)
    made["metadata"]["annotations"] = {NETWORK: result} if result else {}
    return made


def seat_is(contest, result, **how):
    contest.api.put(SEAT_PODS, with_result("seat-02-0", "workstation", result, **how))


def watch(contest):
    (view := View()).follow(list)
    kube.keep_doing(Scheduler(view).watch, 0.02)


@pytest.mark.parametrize("options", [(), ("--no-wait",), ("--yes",)])
@pytest.mark.parametrize(
    ("result", "said"),
    [(OPEN, "not enforced for seat-02"), (None, "seat-02 could not be shown to be closed")],
)
def test_a_start_is_refused_with_no_steward_to_say_so(contest, result, said, options):
    seat_is(contest, result)
    done = contest("round", "start", *options)
    assert (done.status, contest.kinds()) == (1, [])
    assert said in done.err
    assert "--even-if-open" in done.err


@pytest.mark.parametrize(("result", "status"), [(OPEN, 1), (None, 1), (UNUSED, 0), (CLOSED, 0)])
def test_a_worker_with_no_seat_counts_since_one_may_move_there(contest, result, status):
    contest.api.put(OWN_PODS, with_result("warden-9", "warden", result, worker="spare"))
    done = contest("round", "start")
    assert (done.status, "worker spare" in done.err) == (status, bool(status))


def start():
    return give_order(GiveOrder(id="1", order=Start()))


def test_a_seat_that_is_down_does_not_count_but_a_hall_with_none_shown_does_not_start(contest):
    for seat in ("seat-01", "seat-02"):
        contest.api.put(SEAT_PODS, with_result(f"{seat}-0", "workstation", CLOSED, ready=False))
    with pytest.raises(Refused, match="no seat has been shown"):
        start()
    seat_is(contest, CLOSED)
    assert start().state.has("1")


def test_a_new_pod_is_waited_for_until_it_is_tested(contest):
    seat_is(contest, None, born=time.time() - 5)
    assert isinstance(start(), NotYet)
    seat_is(contest, CLOSED, born=time.time() - 5)
    assert start().state.has("1")


def test_the_staff_can_go_on_but_the_journal_says_why_and_despite_what(contest):
    seat_is(contest, OPEN)
    assert "needs a --reason" in contest("round", "start", "--even-if-open").err
    assert contest("round", "start", "--even-if-open", "--reason", "no uplink").status == 0
    (start,) = contest.api.orders
    assert start["even_if_open"]
    assert start["reason"] == "no uplink (although NetworkPolicy is not enforced for seat-02)"


def test_a_refused_start_clears_no_home_and_status_says_why(contest):
    contest.ran("practice", ended=30)
    seat_is(contest, OPEN)
    watch(contest)
    eventually(lambda: contest.state.schedule.not_closed)
    assert (contest("round", "start").status, contest.share) == (1, [])
    for command in (("round", "status"), ("status", "--json")):
        assert "NetworkPolicy is not enforced for seat-02" in contest(*command).out


def test_a_scheduled_start_is_held_while_a_seat_is_open(contest):
    contest.deploy(rounds=day_in(3600))
    watch(contest)
    start = contest.state.spec.rounds[1].start
    eventually(lambda: contest.state.recorded.next_start == start)
    seat_is(contest, OPEN)
    eventually(lambda: contest.state.recorded.next_start is None)
    seat_is(contest, CLOSED)
    eventually(lambda: contest.state.recorded.next_start == start)


def test_a_running_round_can_be_extended_whatever_a_seat_says_of_itself(contest):
    contest.ran("practice", ended=-600)
    seat_is(contest, OPEN)
    assert contest("round", "extend", "5m").status == 0


@pytest.fixture
def deployment(contest, monkeypatch):
    """The wait for a hall that is otherwise ready, whose seat has these results in turn."""

    def wait_through(*results):
        looks = iter(results)

        async def look(_):
            return Survey([], [], [with_result("seat-02-0", "workstation", next(looks))], [])

        monkeypatch.setattr(wait, "look", look)
        plan = read_plan(contest.stack_file)
        asyncio.run(wait.wait_for_hall(SimpleNamespace(), plan, print, print))
        return list(looks)

    monkeypatch.setattr(Survey, "seats", lambda *_: {})
    monkeypatch.setattr(Survey, "helpers", lambda *_: ())
    monkeypatch.setattr(Survey, "pulling", lambda _: set())
    monkeypatch.setattr(wait, "POLL_SECONDS", 0)
    return wait_through


def test_a_deployment_waits_for_the_result_and_outlasts_one_that_is_out_of_date(deployment):
    assert deployment(None, OPEN, CLOSED, "unread") == ["unread"]


def test_a_deployment_fails_on_an_open_seat_long_before_its_timeout(deployment, monkeypatch):
    monkeypatch.setattr(wait, "OPEN_SECONDS", 0)
    with pytest.raises(OlympiadError, match="NetworkPolicy is not enforced for seat-02"):
        deployment(None, OPEN)
