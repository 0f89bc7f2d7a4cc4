"""The model's servers, and the one queue in which requests wait for them."""

import asyncio
import time
from collections import Counter, deque
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager

from olympiad.marshal.errors import Declined

QUEUE_SECONDS = 60
_SHUNNED_SECONDS = 30


class Servers:
    def __init__(self, urls: Callable[[], Collection[str]], at_once: Callable[[], int]) -> None:
        """`urls` gives the servers that are ready, each of which writes `at_once` replies."""
        self.urls, self._at_once = urls, at_once
        self.busy = Counter[str]()
        self.queue = deque[object]()
        self._failed_at: dict[str, float] = {}
        self._has_changed = asyncio.Event()

    def shun(self, url: str) -> None:
        """Leave a server alone for a while, if there is any other."""
        self._failed_at[url] = time.monotonic()

    def sound(self) -> list[str]:
        """The servers that are ready, and have not just failed."""
        lately = time.monotonic() - _SHUNNED_SECONDS
        return [url for url in self.urls() if self._failed_at.get(url, lately) <= lately]

    @asynccontextmanager
    async def place(self) -> AsyncIterator[str]:
        """Hold a place on the least busy server. Requests get one in the order of their coming."""
        self.queue.append(ticket := object())
        try:
            async with asyncio.timeout(QUEUE_SECONDS):
                while not ((url := self._free()) and self.queue[0] is ticket):
                    await self._has_changed.wait()
        except TimeoutError:
            raise Declined("assistant full", f"no place came free in {QUEUE_SECONDS} s") from None
        finally:
            self.queue.remove(ticket)
            self._wake()
        self.busy[url] += 1
        try:
            yield url
        finally:
            self.busy[url] -= 1
            self._wake()

    def _free(self) -> str | None:
        if not (urls := self.sound() or self.urls()):
            raise Declined("assistant away", "no server of the model is ready")
        url = min(urls, key=self.busy.__getitem__)
        return url if self.busy[url] < self._at_once() else None

    def _wake(self) -> None:
        self._has_changed.set()
        self._has_changed = asyncio.Event()
