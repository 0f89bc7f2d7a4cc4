"""What `down` does about pods on a host that is off."""

import asyncio
from itertools import product

from olympiad.cluster.kube import Access
from olympiad.cluster.stuck_pods import force_delete_stuck_pods
from tests.marshal.fake_api import pod, timestamp


def test_only_our_terminating_pods_on_a_silent_node_are_deleted(contest):
    api, ending = contest.api, {"deletionTimestamp": timestamp(0)}
    for name, status in (("on", "True"), ("off", "Unknown")):
        ready = {"conditions": [{"type": "Ready", "status": status}]}
        api.put("/api/v1/nodes", {"metadata": {"name": name}, "status": ready})
    for space, node, state in product(("olympiad", "theirs"), ("on", "off"), ("ends", "runs")):
        each = pod(f"{space}-{node}-{state}", "any", worker=node)
        each["metadata"] |= {"namespace": space} | (ending if state == "ends" else {})
        api.put(f"/api/v1/namespaces/{space}/pods", each)

    asyncio.run(force_delete_stuck_pods(Access.from_file(contest.folder / "kubeconfig")))
    deleted = [item["metadata"]["name"] for kind, _, item in api.changes if kind == "DELETED"]
    assert deleted == ["olympiad-off-ends"]
