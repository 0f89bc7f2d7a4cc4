"""A JSON object that many desks follow. It is computed once for all of them."""

import secrets
import threading
import time
from collections import deque
from collections.abc import Callable

from olympiad.marshal.api.model.changes import Changes, JsonObject, difference

FRESH_SECONDS = 0.9
"""A desk asks about once a second."""
_MOST_PATCHES = 120
"""Enough patches are kept for a hidden tab, which a browser may let ask only once a minute."""


class Feed:
    """Keeps the latest value, and the patches that led to it.

    It remembers nothing about any reader, so a reply that is lost does no harm: the reader names
    its old version again. Versions are random, so those of an earlier steward are never mistaken
    for this one's.
    """

    def __init__(self, read: Callable[[], JsonObject]) -> None:
        self._read, self._lock, self._stale_at = read, threading.Lock(), 0.0
        self._value: JsonObject = {}
        self._version = secrets.token_hex(8)
        self._patches = deque[tuple[str, JsonObject]](maxlen=_MOST_PATCHES)
        """Each with the version that it applies to, the oldest first."""

    def changes(self, since: str) -> Changes:
        with self._lock:
            if time.monotonic() >= self._stale_at:
                self._refresh()
            versions = [*(version for version, _ in self._patches), self._version]
            if since not in versions:
                return Changes("", self._version, [self._value])
            patches = [patch for _, patch in self._patches][versions.index(since) :]
            return Changes(since, self._version, patches)

    def _refresh(self) -> None:
        value = self._read()
        if patch := difference(self._value, value):
            self._patches.append((self._version, patch))
            self._value, self._version = value, secrets.token_hex(8)
        self._stale_at = time.monotonic() + FRESH_SECONDS
