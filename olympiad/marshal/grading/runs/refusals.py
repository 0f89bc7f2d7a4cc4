"""The workers whose kubelets have lately refused a pod, as when a device plugin has no sound slice.

Such a worker looks empty to the scheduler, which would send it one run after another. So Jobs stay
away from it for a while, and for longer each time.
"""

import time
from typing import NamedTuple

_FIRST_SECONDS, _MOST_SECONDS = 5, 300


class _Refusal(NamedTuple):
    until: float
    seconds: float
    why: str


class Refusals:
    """Refusals are kept by lane, which is one pool's runs or the scorers, since a worker with no
    sound GPU slice can still score."""

    def __init__(self) -> None:
        self._last: dict[tuple[str, str], _Refusal] = {}

    def note(self, lane: str, worker: str, why: str) -> None:
        now, last = time.time(), self._last.get((lane, worker))
        if last and now < last.until:
            return  # This pod was placed on the worker before the first refusal was known.
        is_repeated = last and now < last.until + _MOST_SECONDS
        seconds = min(2 * last.seconds, _MOST_SECONDS) if last and is_repeated else _FIRST_SECONDS
        self._last[lane, worker] = _Refusal(now + seconds, seconds, why)

    def avoided(self, lane: str) -> list[str]:
        return sorted(worker for its_lane, worker in self._current() if its_lane == lane)

    def holdup(self) -> str:
        return "; ".join(f"{worker}: {it.why}" for (_, worker), it in self._current().items())

    def _current(self) -> dict[tuple[str, str], _Refusal]:
        return {key: each for key, each in self._last.items() if time.time() < each.until}
