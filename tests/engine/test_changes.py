"""What `up` and `preview` say will happen to each seat."""

import pytest
from rich.console import Console

from olympiad.engine.progress import Watcher

SERVER = "kubernetes:apps/v1:StatefulSet"
URN = f"urn:pulumi:lab::olympiad::olympiad:index:Hall$olympiad:index:Workstation${SERVER}::seat-01"


@pytest.mark.parametrize(
    ("operation", "diffs", "fates"),
    [
        ("create", None, ["added"]),
        ("delete", None, ["removed"]),
        ("same", None, []),
        ("update", ["metadata"], []),
        ("update", ["metadata", "spec"], ["restarted"]),
        ("update", None, ["restarted"]),
        ("replace", ["metadata"], ["restarted"]),
    ],
)
def test_a_seat_that_is_only_relabelled_is_not_said_to_restart(operation, diffs, fates):
    step = {"op": operation, "urn": URN, "type": SERVER, "diffs": diffs}
    (watcher := Watcher(Console(quiet=True)))({"resourcePreEvent": {"metadata": step}})
    assert [fate for fate, seats in watcher.changes.as_json()["seats"].items() if seats] == fates
