"""The requests about the seats as they run."""

from olympiad.marshal.api.model.request import Request
from olympiad.marshal.hall.model.browsers import Stay

Usage = dict[str, float | list[int]]
"""A seat's own report: times such as `idle`, and pairs of use and limit such as `memory`."""


class ReportSeats(Request[dict[str, str]]):
    """A gate's report on the seats and browsers near it, by seat.

    The reply has a version string for each of those seats, which changes when there is news of its
    hand-ins.
    """

    seen: dict[str, float]
    """When its browser last asked the gate for the time."""
    usage: dict[str, Usage]
    browsers: dict[str, dict[str, Stay]]


class RestartSeat(Request[None]):
    seat: str
    id: str = ""
    """If it has one, a request that is sent again restarts the seat only once."""
    by: str
    reason: str
