"""Removing the orphans of a run whose state was never saved: mark, deploy, sweep.

Every object of the hall is labelled as unclaimed. A refresh then finds each one changed, so Pulumi
applies again all that the stack file wants, which restores its label. The rest are orphans.
"""

import asyncio
import base64
import gzip
import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime

from olympiad.cluster.connect import try_find_cluster
from olympiad.cluster.kube import Access, ClusterAway, Object
from olympiad.config.stack import yaml_text
from olympiad.config.stack.event import Event
from olympiad.deploy.engine.objects import Objects, objects_in
from olympiad.deploy.engine.run_marker import Unsaved
from olympiad.names import OURS, PART_LABEL

_UNCLAIMED = "olympiad-unclaimed"
_CLOCKS_DIFFER_SECONDS = 60


def mark(event: Event, unsaved: Unsaved, charts: Collection[str], *, label: bool = True) -> bool:
    """Remove the objects that could not be applied again, and label every other as unclaimed.

    `charts` are the charts that are still wanted. The result is False if no cluster answers.
    """
    with suppress(ClusterAway):
        if access := asyncio.run(try_find_cluster(event)):
            asyncio.run(_mark(access, unsaved, charts, label))
            return True
    return False


def sweep(event: Event, hosts: Collection[str]) -> int:
    """Delete the objects that are still unclaimed, and return their number. `hosts` are the workers
    that keep their labels.
    """
    if not (access := asyncio.run(try_find_cluster(event))):
        raise ClusterAway("no server answers any longer; run this again")
    return asyncio.run(_sweep(access, hosts))


async def _mark(access: Access, unsaved: Unsaved, charts: Collection[str], label: bool) -> None:
    async with objects_in(access) as cluster:
        for item in await cluster.labelled(OURS):
            # A Job cannot be changed, and what is on its way out must go before it is made again.
            if item["kind"] == "Job" or "deletionTimestamp" in item["metadata"]:
                await cluster.delete(item)
            elif label:
                await cluster.change_metadata(item, labels={PART_LABEL: _UNCLAIMED})
        for chart in unsaved.charts:
            await _forget_release(cluster, chart, unsaved.since, uninstall=chart not in charts)
        await cluster.until_deleted()


async def _sweep(access: Access, hosts: Collection[str]) -> int:
    async with objects_in(access) as cluster:
        for item in (orphans := await cluster.labelled(_UNCLAIMED)):
            await cluster.delete(item)
        for node in (await cluster.send("GET", "/api/v1/nodes"))["items"]:
            name = node["metadata"]["name"]
            for manager in (each["manager"] for each in node["metadata"]["managedFields"]):
                if manager.startswith(f"{OURS}-") and manager.partition("-")[2] not in hosts:
                    nothing = {"apiVersion": "v1", "kind": "Node", "metadata": {"name": name}}
                    path = f"/api/v1/nodes/{name}?fieldManager={manager}"
                    await cluster.send("PATCH", path, nothing, kind="apply-patch+yaml")
        await cluster.until_deleted()
    return len(orphans)


async def _forget_release(cluster: Objects, name: str, since: float, *, uninstall: bool) -> None:
    """Delete Helm's records of a release, so that it installs again and takes over the objects that
    are there.

    Helm would refuse a release that it knows and Pulumi does not, or one that is half installed.
    """
    listing = await cluster.send("GET", f"/api/v1/secrets?labelSelector=owner=helm,name={name}")
    records = [item | {"apiVersion": "v1", "kind": "Secret"} for item in listing["items"]]
    made = (datetime.fromisoformat(each["metadata"]["creationTimestamp"]) for each in records)
    is_new = all(each.timestamp() > since - _CLOCKS_DIFFER_SECONDS for each in made)
    for record in records:
        metadata = record["metadata"]
        for item in _objects_of(record) if is_new and uninstall else ():
            await cluster.delete(item, metadata["namespace"])
        if is_new or metadata["labels"]["status"].startswith("pending"):
            await cluster.delete(record)


def _objects_of(record: Object) -> Iterator[Object]:
    packed = base64.b64decode(base64.b64decode(record["data"]["release"]))
    return yaml_text.load_all(json.loads(gzip.decompress(packed))["manifest"])
