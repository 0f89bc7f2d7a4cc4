"""What `up` and `preview` say will happen to each seat."""

import pytest
from rich.console import Console

from olympiad.deploy.engine.progress import Watcher

SERVER = "kubernetes:apps/v1:StatefulSet"
URN = f"urn:pulumi:lab::olympiad::olympiad:index:Hall$olympiad:index:Workstation${SERVER}::seat-01"
LABEL = 'metadata.labels["app.kubernetes.io/part-of"]'


@pytest.mark.parametrize(
    ("operation", "paths", "fates"),
    [
        ("create", None, ["added"]),
        ("delete", None, ["removed"]),
        ("same", None, []),
        ("update", [LABEL], []),
        ("update", [LABEL, "spec.template.metadata.labels"], ["restarted"]),
        ("update", None, ["restarted"]),
        ("replace", ["metadata.name"], ["restarted"]),
    ],
)
def test_a_seat_that_is_only_relabelled_is_not_said_to_restart(operation, paths, fates):
    detail = paths and {path: {"diffKind": "update", "inputDiff": False} for path in paths}
    step = {"op": operation, "urn": URN, "type": SERVER, "detailedDiff": detail}
    (watcher := Watcher(Console(quiet=True)))({"resourcePreEvent": {"metadata": step}})
    assert [fate for fate, seats in watcher.changes.as_json()["seats"].items() if seats] == fates
