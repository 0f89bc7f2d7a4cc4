"""What the real API server lets the marshal's accounts do. Every write here is a dry run."""

import pytest

from olympiad.components.marshal.code import config_map_name
from olympiad.errors import OlympiadError
from olympiad.names import GATE, NAMESPACE, STEWARD, SYSTEM_NAMESPACE, WARDEN

pytestmark = pytest.mark.lab


def refusal(hall, app, command, namespace=SYSTEM_NAMESPACE):
    account = f"--as=system:serviceaccount:{SYSTEM_NAMESPACE}:{app}"
    try:
        hall.lab.kubectl(*command.split(), "--dry-run=server", "-n", namespace, account)
    except OlympiadError as error:
        return str(error)
    return ""


@pytest.mark.parametrize("app", [GATE, STEWARD, WARDEN])
def test_none_can_replace_the_wardens_code_or_the_roll_but_each_can_post_an_entry(hall, app):
    assert not refusal(hall, app, "create configmap entry-1")
    for name in (config_map_name(), "roll", "kube-root-ca.crt"):
        assert "may write only" in refusal(hall, app, f"create configmap {name}")
        assert "orbidden" in refusal(hall, app, f"delete configmap {name}")


def test_a_warden_can_mark_a_seat_but_not_change_what_it_runs_or_may_reach(hall):
    def patch(text):
        return refusal(hall, WARDEN, f"patch pod seat-01-0 --patch={text}", NAMESPACE)

    assert not patch('{"metadata":{"annotations":{"olympiad/moving":"true"}}}')
    assert "may not change" in patch('{"metadata":{"labels":{"olympiad/role":"jury"}}}')
    assert "may not change" in patch('{"spec":{"containers":[{"name":"jupyterlab","image":"x"}]}}')


def test_a_gate_can_note_a_seats_network_but_not_have_the_seat_moved(hall):
    def annotate(name):
        patch = f'--patch={{"metadata":{{"annotations":{{"olympiad/{name}":"1"}}}}}}'
        return refusal(hall, GATE, f"patch pod seat-01-0 {patch}", NAMESPACE)

    assert not annotate("network")
    for mark in ("moving", "lost-since"):
        assert "may a gate mark" in annotate(mark)
