"""A round goes on while parts of the marshal, or the API server, are away."""

import time

import pytest

from olympiad.lab.faults import stopped
from tests.lab.contest.contest import BORIS, JUDGE, status
from tests.waiting import eventually

pytestmark = pytest.mark.lab


def guess(contest):
    """Whether its entry has reached the journal."""
    began = time.time()
    with contest.stranger(JUDGE) as guesser:
        assert not guesser.log_in("guess")
    return lambda: contest.journal("wrong password", JUDGE, began)


def test_the_gate_goes_on_without_the_api_server_and_the_share(running):
    with (
        stopped(running.lab, "^kube-apiserver"),
        stopped(running.lab, "^python -m olympiad.marshal steward"),
    ):
        is_noted = guess(running)
        with running.kernel(BORIS) as kernel:
            assert kernel.run("print('works')") == "works"
    eventually(is_noted)


@pytest.mark.slow("replaces the gates twice")
@pytest.mark.release
def test_killing_gates_loses_no_time_and_no_entry_and_without_one_nothing_opens(running):
    kubectl, before, began = running.lab.kubectl, running.state.recorded.current, time.time()
    with running.contestant(BORIS) as visit:
        is_noted = guess(running)
        doomed = running.system("gate") + running.system("steward")
        kubectl("delete", "pod", "-n", "olympiad-system", "--grace-period=0", "--force", *doomed)
        running.await_marshal()
        eventually(is_noted)
        eventually(lambda: all(status(visit) == 200 for _ in range(10)))

        patch = ("patch", "-n", "olympiad-system", "daemonset/gate", "--patch")
        kubectl(*patch, "spec: {template: {spec: {nodeSelector: {is: nowhere}}}}")
        try:
            eventually(lambda: status(visit) >= 500 and running.journal("down", "gate", began))
        finally:
            kubectl(*patch, "spec: {template: {spec: {nodeSelector: null}}}")
        running.await_marshal()
        eventually(lambda: all(status(visit) == 200 for _ in range(10)))
    assert running.state.recorded.current == before
