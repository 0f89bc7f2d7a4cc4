"""How many bytes the workers receive while they pull an image.

Kubernetes reports nothing of a pull until it ends, so this counts all that reaches their network
cards. Beside an image, the rest is little.
"""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from time import monotonic

import httpx2

from olympiad.cluster.kube import Access
from olympiad.config.stack.values.quantities import MIB, rounded_size
from olympiad.prose import counted

EVERY_SECONDS = 10
"""How often the traffic is read. A kubelet renews its figures no more often than this."""
_WORTH_SAYING = 8 * MIB

Counters = dict[str, int]
"""The bytes that a node has received, by network interface."""


class Traffic:
    def __init__(self, access: Access) -> None:
        self._access, self._due = access, 0.0
        self._first: dict[str, Counters] = {}
        self._received: dict[str, int] = {}

    async def news(self, nodes: Collection[str]) -> str:
        """Say how much those nodes have received since each was first seen pulling. The text is
        empty if no node is pulling.
        """
        if nodes and monotonic() >= self._due:
            self._due = monotonic() + EVERY_SECONDS
            async with self._access.http() as http:
                await asyncio.gather(*(self._measure(http, node) for node in nodes))
        if not nodes or (total := sum(self._received.values())) < _WORTH_SAYING:
            return ""
        return f"{rounded_size(total)} received by {counted(len(self._received), 'worker')}"

    async def _measure(self, http: httpx2.AsyncClient, node: str) -> None:
        with suppress(httpx2.HTTPError):  # The wait does not depend on it.
            answer = await http.get(f"/api/v1/nodes/{node}/proxy/stats/summary", timeout=5)
            cards = answer.raise_for_status().json()["node"].get("network", {})
            now = {each["name"]: each.get("rxBytes", 0) for each in cards.get("interfaces", ())}
            first = self._first.setdefault(node, now)
            # Not the sum: a bond or a tunnel counts the same bytes again.
            grown = (now[name] - first[name] for name in now.keys() & first.keys())
            self._received[node] = max(self._received.get(node, 0), *grown, 0)
