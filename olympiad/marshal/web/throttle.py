"""A limit on guessing."""

from collections.abc import Hashable

BURST, SECONDS_EACH = 5, 10


class Throttle:
    """Allows a burst of tries, and then one every ten seconds.

    Tries are counted for each address and seat, so that someone else's guesses never shut a
    contestant out.
    """

    def __init__(self) -> None:
        self._paid_at: dict[Hashable, float] = {}

    def wait(self, who: Hashable, now: float) -> float:
        """Seconds until the next try."""
        return max(0, self._paid_at.get(who, 0) - now - (BURST - 1) * SECONDS_EACH)

    def failed(self, who: Hashable, now: float) -> None:
        self._paid_at = {each: time for each, time in self._paid_at.items() if time > now}
        self._paid_at[who] = self._paid_at.get(who, now) + SECONDS_EACH
