"""The requests for what a desk shows from the steward. `since` is the version that the desk has."""

from olympiad.marshal.api.model.changes import Changes
from olympiad.marshal.api.model.request import Request


class FollowFloor(Request[Changes]):
    """The map of the hall, by seat."""

    since: str


class FollowStandings(Request[Changes]):
    """A round's standings and its queue of hand-ins. An empty `round` is the latest."""

    round: str
    since: str
