"""The orders about one person: their password, location and slice, and shutting them out."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from olympiad.marshal.clock.model.started_round import Location, Phase, Sanction
from olympiad.marshal.clock.model.typed_order import AnyClock, TypedOrder
from olympiad.marshal.errors import Declined
from olympiad.marshal.hall.model.venue import parse_ip

_LONGEST_LOCATION = 60
_T = TypeVar("_T")


class SeatOrder(TypedOrder):
    seat: str | None = None
    home: str = ""
    """That seat's home, which the cluster fills in."""

    def cuts_connections(self, home: str, timed: bool) -> bool:
        return home == self.home


class Reissue(SeatOrder):
    kind = "reissue"
    sentence = "Given a new password"
    for_contestants = False
    until_reset: bool | None = None
    """Whether the next reset undoes this reissue, so that slips printed for later rounds still
    work.

    The cluster sets it for contestants. Orders that the first release stored do not have it.
    """

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        if self.until_reset:
            return replace(clock, lapsing_reissues=self._one_more(clock.lapsing_reissues))
        return replace(clock, reissues=self._one_more(clock.reissues))

    def _one_more(self, counts: Mapping[str, int]) -> dict[str, int]:
        return {**counts, self.home: counts.get(self.home, 0) + 1}


class LogOut(SeatOrder):
    """Ends a seat's sessions, or one session of a desk login, whose `home` is `desk/LOGIN`."""

    kind = "log out"
    sentence = "Logged out"
    for_contestants = False
    session: str | None = None

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        ended = *clock.logouts.get(self.home, ()), self.session or ""
        return replace(clock, logouts={**clock.logouts, self.home: ended})


class Move(SeatOrder):
    kind = "move"
    sentence = "Moved to {desk}"
    desk: str
    """Where the contestant now sits, as the staff wrote it, such as "spare 2"."""
    ip: str | None = None
    """The new location's address, or empty for any in the venue."""

    @classmethod
    def to(cls, seat: str, desk: str, ip: str | None, reason: str | None = None) -> "Move":
        """Make the order from what the staff typed. `ip` may be `any`, or may be left out."""
        desk, ip = " ".join(desk.split()), (ip or "").strip().lower()
        if not desk or len(desk) > _LONGEST_LOCATION or not desk.isprintable():
            why = f"say which location, in at most {_LONGEST_LOCATION} characters"
            raise Declined("bad location", why, most=_LONGEST_LOCATION)
        try:
            bound = "" if ip == "any" else parse_ip(ip) or None
        except ValueError as error:
            raise Declined("bad address", str(error)) from None
        return cls(seat=seat, desk=desk, ip=bound, reason=reason)

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        location = Location(self.desk, self.ip or "", clock.moves(self.home) + 1)
        return replace(clock, locations={**clock.locations, self.home: location})


class ChangeOfSlice(SeatOrder):
    for_contestants = False

    def cuts_connections(self, home: str, timed: bool) -> bool:
        return False


class Shelter(ChangeOfSlice):
    """Puts a stranded seat on an extra slice. See recovery/model/shelter.py."""

    kind = "shelter"
    sentence = "Sent to an extra slice"

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        if self.home in clock.sheltered:
            raise Declined("already so", f"{self.seat} has already been sent to an extra slice")
        return replace(clock, sheltered=(*clock.sheltered, self.home))


class LeaveShelter(ChangeOfSlice):
    kind = "unshelter"
    sentence = "Sent back to a full place"

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        if self.home not in clock.sheltered:
            raise Declined("already so", f"{self.seat} is not on an extra slice")
        return replace(clock, sheltered=tuple(it for it in clock.sheltered if it != self.home))


class Suspend(SeatOrder):
    kind = "suspend"
    sentence = "Suspended, with its clock {clock}"
    stop_clock: bool = False

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        if earlier := clock.sanctions.get(self.home):
            raise Declined(f"is {earlier.phase}", f"{self.seat} is already {earlier.phase}")
        if self.stop_clock:
            if not (started := clock.current) or not (left := started.left(now, self.home)):
                why = f"the clock of {self.seat} is not running, so it cannot be stopped"
                raise Declined("clock not running", why)
            stopped = {**started.stopped, self.home: left}
            clock = clock.with_current(replace(started, stopped=stopped))
        sanction = Sanction(Phase.SUSPENDED, now, self.reason or "", self.seat or "")
        return replace(clock, sanctions={**clock.sanctions, self.home: sanction})


class Readmission(SeatOrder):
    opens_seats = reads_homes = looks_back = True

    def cuts_connections(self, home: str, timed: bool) -> bool:
        return False

    def lifting(self, clock: AnyClock, phase: Phase) -> AnyClock:
        if not (sanction := clock.sanctions.get(self.home)) or sanction.phase is not phase:
            instead = f", but {sanction.phase}" if sanction else ""
            word = f"is {sanction.phase}" if sanction else "already so"
            raise Declined(word, f"{self.seat} is not {phase}{instead}")
        return replace(clock, sanctions=_without(clock.sanctions, self.home))


class ResumeSeat(Readmission):
    kind = "seat resume"
    sentence = "Suspension ended"

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        clock = self.lifting(clock, Phase.SUSPENDED)
        if not (started := clock.current) or self.home not in started.stopped:
            return clock
        own = {**started.own, self.home: started.reached(now) + started.stopped[self.home]}
        stopped = _without(started.stopped, self.home)
        return clock.with_current(replace(started, own=own, stopped=stopped))


class Disqualify(SeatOrder):
    kind = "disqualify"
    sentence = "Disqualified"
    spans_rounds = True

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        if self.home in clock.disqualified:
            raise Declined("is disqualified", f"{self.seat} is already disqualified")
        clock = clock.without_stopped([self.home], now)
        sanction = Sanction(Phase.DISQUALIFIED, now, self.reason or "", self.seat or "")
        return replace(clock, sanctions={**clock.sanctions, self.home: sanction})


class Reinstate(Readmission):
    kind = "reinstate"
    sentence = "Disqualification undone"
    spans_rounds = True

    def apply(self, clock: AnyClock, now: float) -> AnyClock:
        return self.lifting(clock, Phase.DISQUALIFIED)


def _without(by_home: Mapping[str, _T], home: str) -> dict[str, _T]:
    return {other: value for other, value in by_home.items() if other != home}
