"""The steward's duty to end the password of a desk login that has left the stack file."""

import json
from collections.abc import Iterable
from contextlib import suppress

from olympiad.marshal.clock.model.seat_orders import Reissue
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.keys import desk_home
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.journal.model.entries import DeskLogin
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.storage import disk, share


class StaffLogins:
    """This duty reissues a login when it is removed, so that adding it again revives no slip or
    session.

    The logins are listed on the share, which outlives the cluster. Until that list exists, the
    journal says which logins have been used.
    """

    def __init__(self, view: View, journal: Iterable[Entry]) -> None:
        self._view, self._file = view, share.OWN / "staff.json"
        self._listed: set[str] | None = None
        self._used = {entry["by"] for entry in journal if DeskLogin.matches(entry)}
        with suppress(FileNotFoundError, ValueError):
            self._listed = set(json.loads(self._file.read_bytes()))

    def reissue_the_removed(self) -> None:
        if (logins := set(self._view.state.spec.staff)) == self._listed:
            return
        for login in sorted((self._used if self._listed is None else self._listed) - logins):
            _reissue(login)
        self._listed = logins
        disk.write_whole({self._file: json.dumps(sorted(logins)).encode()})


def _reissue(login: str) -> None:
    order = Reissue(home=desk_home(login), by="the stack file", reason=f"{login} was removed")
    record.give(lambda *_: order.stored())
