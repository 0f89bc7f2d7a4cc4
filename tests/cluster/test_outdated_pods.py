import pytest

from olympiad.cluster.outdated_pods import outdated_pods
from olympiad.cluster.readiness.survey import Survey
from olympiad.names import SEAT_LABEL


@pytest.mark.parametrize(
    ("revision", "ready", "observed", "more", "replaced"),
    [
        ("old", "False", 2, {}, True),
        ("new", "False", 2, {}, False),
        ("old", "True", 2, {}, False),  # Every version of Kubernetes replaces this one.
        ("old", "False", 1, {}, False),
        ("old", "False", 2, {"deletionTimestamp": "2026-01-01T00:00:00Z"}, False),
    ],
)
def test_only_a_pod_that_is_down_and_out_of_date_is_replaced(
    revision, ready, observed, more, replaced
):
    server = {
        "metadata": {"name": "seat-01", "generation": 2},
        "status": {"observedGeneration": observed, "updateRevision": "new"},
    }
    pod = {
        "metadata": {"labels": {SEAT_LABEL: "seat-01", "controller-revision-hash": revision}}
        | more,
        "status": {"conditions": [{"type": "Ready", "status": ready}]},
    }
    assert list(outdated_pods(Survey([server], [], [pod], []))) == [pod] * replaced
