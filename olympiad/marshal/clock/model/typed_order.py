"""The base of every kind of order: a journal entry that changes the clock."""

from typing import TYPE_CHECKING, ClassVar

from olympiad.marshal.journal.model.typed_entry import StaffAction

if TYPE_CHECKING:
    from olympiad.marshal.clock.model.clock import Clock


class TypedOrder(StaffAction):
    for_contestants: ClassVar[bool] = True
    """Whether it is refused for a seat that rounds do not apply to."""
    opens_seats: ClassVar[bool] = False
    """Whether it gives time. Then it waits for the seats."""
    reads_homes: ClassVar[bool] = False
    """Whether it lets contestants at their homes, and so is refused while those are being reset."""

    def check(self, clock: "Clock", now: float) -> None:
        """Refuse a new order. An old one is not checked, as the schedule may have been edited."""

    def apply(self, clock: "Clock", now: float) -> "Clock":
        """The clock after this order, unless that is refused."""
        raise NotImplementedError

    def cuts_connections(self, home: str, timed: bool) -> bool:
        """Whether that seat must drop the connections that the gate let in before."""
        return False
