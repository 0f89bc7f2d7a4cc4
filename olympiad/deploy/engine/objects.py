"""A cluster's objects of every kind that it knows."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any

import httpx2

from olympiad.cluster.kube import Access, Object
from olympiad.errors import OlympiadError
from olympiad.names import MANAGER, OURS, PART_LABEL
from olympiad.prose import listed

_PATIENCE_SECONDS = 300


@dataclass
class Objects:
    http: httpx2.AsyncClient
    kinds: dict[tuple[str, str], Object]
    """The kinds of object that the cluster knows, by API version and kind."""
    deleted: list[str]

    async def send(self, method: str, path: str, body: object = None, kind: str = "json") -> Any:
        """One request's answer.

        None if there is no such thing, or the extension that serves it is down.
        """
        headers = {"Content-Type": f"application/{kind}"}
        answer = await self.http.request(method, path, json=body, headers=headers, timeout=60)
        absent = answer.status_code == 404 or (answer.status_code == 503 and path.count("/") == 3)
        return None if absent else answer.raise_for_status().json()

    async def labelled(self, value: str) -> list[Object]:
        """The objects with that label, less those that Kubernetes has copied it to."""
        found = []
        for (version, kind), about in self.kinds.items():
            path = f"{_root(version)}/{about['name']}?labelSelector={PART_LABEL}={value}"
            for item in (await self.send("GET", path) or {}).get("items") or ():
                metadata = item["metadata"]
                is_pulumis = metadata.get("annotations", {}).get(MANAGER) == OURS
                if is_pulumis and "ownerReferences" not in metadata:
                    found.append(item | {"apiVersion": version, "kind": kind})
        return found

    def path_of(self, item: Object, namespace: str = "") -> str:
        about = self.kinds[item["apiVersion"], item["kind"]]
        inside = f"/namespaces/{item['metadata'].get('namespace', namespace)}" * about["namespaced"]
        return f"{_root(item['apiVersion'])}{inside}/{about['name']}/{item['metadata']['name']}"

    async def change_metadata(self, item: Object, **metadata: object) -> None:
        patch = {"metadata": metadata}
        await self.send("PATCH", self.path_of(item), patch, kind="merge-patch+json")

    async def delete(self, item: Object, namespace: str = "") -> None:
        if (item["apiVersion"], item["kind"]) in self.kinds:
            self.deleted.append(path := self.path_of(item, namespace))
            await self.send("DELETE", f"{path}?propagationPolicy=Background")

    async def until_deleted(self) -> None:
        for _ in range(_PATIENCE_SECONDS):
            self.deleted = [path for path in self.deleted if await self.send("GET", path)]
            if not self.deleted:
                return
            await asyncio.sleep(1)
        raise OlympiadError(f"Kubernetes has not finished deleting {listed(self.deleted, most=3)}")


@asynccontextmanager
async def objects_in(access: Access) -> AsyncIterator[Objects]:
    async with access.http() as http:
        objects = Objects(http, {}, [])
        groups = (await objects.send("GET", "/apis"))["groups"]
        for version in ("v1", *(group["preferredVersion"]["groupVersion"] for group in groups)):
            for about in (await objects.send("GET", _root(version)) or {}).get("resources", ()):
                if {"list", "delete"} <= set(about["verbs"]):
                    objects.kinds[version, about["kind"]] = about
        yield objects


def _root(version: str) -> str:
    return f"/apis/{version}" if "/" in version else f"/api/{version}"
