"""What `up` says of a worker whose slices do not come."""

import pytest

from olympiad.cluster.readiness.workers import diagnose_worker
from olympiad.config.pools import Gpu

NODE = {"metadata": {"name": "w"}, "status": {"conditions": [{"type": "Ready", "status": "True"}]}}
CRASHING = {"state": {"running": {}}, "lastState": {"terminated": {"exitCode": 1}}}
NO_IMAGE = {"state": {"waiting": {"reason": "ImagePullBackOff", "message": "driver:1-alma9"}}}


def pod(name, container, worker="w"):
    status = {"containerStatuses": [{"name": "main", "ready": False, **container}]}
    return {"metadata": {"name": name}, "spec": {"nodeName": worker}, "status": status}


@pytest.mark.parametrize(
    ("pods", "words"),
    [
        ([pod("validator", CRASHING), pod("a-driver", NO_IMAGE)], "a-driver: driver:1-alma9"),
        ([pod("a-driver", CRASHING)], "a-driver: main keeps failing, exit status 1"),
        ([pod("a-driver", {"state": {"running": {}}})], "a driver takes some minutes"),
        ([pod("a-driver", CRASHING, "another")], "a driver takes some minutes"),
    ],
)
def test_the_operators_pod_that_fails_there_is_named(pods, words):
    assert words in diagnose_worker(NODE, Gpu(model="A100-80GB", mig="2g.20gb"), pods).cause
