"""What `up` says of a worker whose slices do not come."""

from copy import deepcopy

import pytest

from olympiad.cluster.readiness.workers import diagnose_worker
from olympiad.config.stack.sections.pools import Gpu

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


@pytest.mark.parametrize(
    ("tag", "state", "said"),
    [
        ("2.1.0-ubuntu24.04", "upgrade-done", None),
        ("2.1.0-ubuntu24.04", None, None),
        ("1.9.0-ubuntu24.04", "upgrade-done", "changing to the driver 2.1.0"),
        ("2.1.01-ubuntu24.04", "upgrade-done", "changing to the driver 2.1.0"),
        ("2.1.0-ubuntu24.04", "validation-required", "changing to the driver 2.1.0"),
        ("1.9.0-ubuntu24.04", "upgrade-failed", "unable to change its driver"),
    ],
)
def test_a_worker_that_has_its_slices_is_not_ready_until_it_has_the_new_driver(tag, state, said):
    gpu, node = Gpu(model="A100-80GB", mig="2g.20gb"), deepcopy(NODE)
    node["status"]["allocatable"] = {gpu.resource: "3"}
    node["metadata"]["labels"] = {"nvidia.com/gpu-driver-upgrade-state": state}
    driver = pod("a-driver", {"state": {"running": {}}})
    driver["spec"]["containers"] = [{"name": "nvidia-driver-ctr", "image": f"driver:{tag}"}]
    holdup = diagnose_worker(node, gpu, [driver], "2.1.0")
    assert (holdup and holdup.state) == said
    assert diagnose_worker(node, gpu, [driver]) is None  # Someone else's operator.
