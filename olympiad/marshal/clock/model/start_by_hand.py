"""The order that starts a round, with what the staff can waive when they give it."""

from olympiad.marshal.clock.model.orders import Start


class StartByHand(Start):
    """A start that the staff give. It is stored as a `start`, and only the journal reads its own
    fields.
    """

    carry_over: bool | None = None
    """Whether the files and passwords of the last round are kept, with no reset."""
    even_if_open: bool | None = None
    """Whether it starts although the seats were not shown to be closed."""
