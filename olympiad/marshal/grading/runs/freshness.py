"""Whether the steward's view of grading's pods can be trusted to be complete.

While the API server is away, a run that has ended still seems to go on, and soon seems overdue.
"""

import time
from math import inf

_OUTAGE_SECONDS = 45
"""A watch reports at least every 20 s, so a longer silence means that the API server is away."""
_CATCH_UP_SECONDS = 120
"""When it is back, kubelets need a while to report what ended meanwhile."""


class Freshness:
    def __init__(self) -> None:
        self._heard_at, self._back_at = time.time(), -inf

    def note_news(self) -> None:
        if (now := time.time()) > self._heard_at + _OUTAGE_SECONDS:
            self._back_at = now
        self._heard_at = now

    def as_of(self) -> float:
        """The present time if the view is up to date, and otherwise 0, when nothing is overdue."""
        # Read `_heard_at` first, since `note_news` sets it last.
        heard_at, now = self._heard_at, time.time()
        return now if self._back_at + _CATCH_UP_SECONDS < now < heard_at + _OUTAGE_SECONDS else 0
