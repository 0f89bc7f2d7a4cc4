"""The base of every kind of order: a journal entry that changes the clock."""

from typing import ClassVar, TypeVar

from olympiad.marshal.clock.model.clock_state import ClockState
from olympiad.marshal.journal.model.typed_entry import StaffAction

AnyClock = TypeVar("AnyClock", bound=ClockState)
"""An order gives back the kind of clock that it was given."""


class TypedOrder(StaffAction):
    for_contestants: ClassVar[bool] = True
    """Whether the order is only for timed seats, and so is refused for a seat such as
    the jury's.
    """
    opens_seats: ClassVar[bool] = False
    """Whether the order can start a seat's clock. Such an order first waits until the seats
    are up.
    """
    reads_homes: ClassVar[bool] = False
    """Whether the order lets contestants reach their homes. Such an order is refused during a
    reset.
    """

    def check(self, clock: ClockState, now: float) -> None:
        """Raise `Refused` if this order must not be given now.

        An order that is already recorded is never checked again, since the stack file may have
        changed.
        """

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        """Return the clock after this order, or raise `Refused`."""
        raise NotImplementedError

    def cuts_connections(self, home: str, timed: bool) -> bool:
        """Whether that seat must drop the connections that the gate let in before."""
        return False
