"""The hall as the desk's map shows it: what the gates report, the pods, and the time lost."""

import threading
import time
from typing import Any

from olympiad.marshal.hall.model.browsers import PRESENT_SECONDS, Browsers
from olympiad.marshal.hall.model.floor import Attendance, GetAttendance, SeatOnFloor
from olympiad.marshal.hall.model.kube_objects import is_ready
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.journal.journal_queue import submit
from olympiad.marshal.journal.model.entries import HomeExposed, Login, TwoBrowsers
from olympiad.marshal.journal.model.round_log import TIME_KINDS
from olympiad.marshal.journal.model.timeline import length, timelines
from olympiad.marshal.messages.model.carry_over import last_reset
from olympiad.marshal.recovery.model.marks import SINCE, marks_on

_WORKING_SECONDS, _FRESH_SECONDS, _NEARLY_FULL = 120, 20, 0.9
_LOSSES_SECONDS = 5
_SHARING_SECONDS = 15 * 60
"""Two browsers on one slip get an entry in the journal at most this often."""


class Floor:
    def __init__(self, view: View, journal: Journal) -> None:
        self._view, self._times = view, journal.of_kinds(*TIME_KINDS)
        self._logins, self._exposures = map(journal.of_kinds, (Login.kind, HomeExposed.kind))
        self._seen: dict[str, float] = {}
        self._usage: dict[str, dict[str, Any]] = {}
        self._saved: dict[str, float] = {}
        self._browsers, self._noted, self._noting = Browsers(), dict[str, float](), threading.Lock()
        self._losses: tuple[object, dict[str, tuple[float, int]]] = (None, {})
        self._reckoning = threading.Lock()
        self.routes = [GetAttendance.handled_by(lambda _: self.attendance(view.state))]

    def report(
        self, seen: dict[str, float], usage: dict[str, dict[str, Any]], browsers: dict[str, Any]
    ) -> None:
        """Merge in a gate's report: when it heard from each browser, and what its seats use."""
        for seat, at in seen.items():
            self._seen[seat] = max(at, self._seen.get(seat, 0))
        for seat, told in usage.items():
            if told["at"] > self._usage.get(seat, {"at": 0})["at"]:
                self._usage[seat] = told
            self._saved[seat] = max(told.get("saved", 0), self._saved.get(seat, 0))
        with self._noting:
            self._browsers.merge(browsers)
            for seat in browsers:
                self._note_sharing(seat, time.time())

    def _note_sharing(self, seat: str, now: float) -> None:
        place, addresses = self._view.state.spec.places.get(seat), self._browsers.at_once(seat, now)
        if place and addresses and now > self._noted.get(seat, 0) + _SHARING_SECONDS:
            self._noted[seat] = now
            submit(TwoBrowsers(seat=seat, home=place.home, addresses=addresses))

    def attendance(self, state: State) -> dict[str, Attendance]:
        now = time.time()
        logins = {entry["home"]: entry["at"] for entry in self._logins}
        exposures = {it["home"]: it for it in self._exposures}
        found, reset_at = {}, last_reset(state)
        for seat, place in state.spec.places.items():
            since, exposure = reset_at * place.timed, exposures.get(place.home)
            times = logins.get(place.home), self._seen.get(seat), self._saved.get(seat)
            logged_in, seen, saved = (at if at and at > since else None for at in times)
            exposed = exposure["why"] if exposure and exposure["at"] > since else None
            browsers = self._browsers.at_once(seat, now)
            found[seat] = Attendance(logged_in, seen, saved, browsers, exposed)
        return found

    def seats(self) -> dict[str, SeatOnFloor]:
        state, now = self._view.state, time.time()
        attendance = self.attendance(state)
        losses, started, found = self._lost_and_owed(now), state.clock(now).current, {}
        for seat, place in state.spec.places.items():
            pod, usage = self._view.seat_pods.get(f"{seat}-0", {}), self._usage.get(seat, {})
            usage = usage if usage.get("at", 0) > now - _FRESH_SECONDS else {}
            limits = {name: usage[name] for name in ("memory", "disk", "gpu") if usage.get(name)}
            (lost, owed), there = losses.get(seat, (0, 0)), attendance[seat]
            extra = started.own.get(place.home, started.nominal) - started.nominal if started else 0
            found[seat] = SeatOnFloor(
                down=not (pod and is_ready(pod)) or SINCE in marks_on(pod),
                worker=pod.get("spec", {}).get("nodeName"),
                loggedIn=there.logged_in,
                seen=there.seen,
                saved=there.saved,
                browsers=there.browsers,
                exposed=there.exposed,
                present=self._seen.get(seat, 0) > now - PRESENT_SECONDS,
                working=usage.get("idle", _WORKING_SECONDS) < _WORKING_SECONDS,
                usage=limits,
                # A framework may take all of a GPU's memory on purpose.
                near=[n for n, (a, b) in limits.items() if a > b * _NEARLY_FULL and n != "gpu"],
                timed=place.timed,
                extra=round(extra),
                lost=round(lost),
                owed=owed,
            )
        return found

    def owed(self, state: State, round: str) -> dict[str, int]:
        """The extra time that is proposed for each seat, less what the seat has been given."""
        lines = timelines(self._times, state, round, time.time())
        return {seat: seconds for seat, line in lines.items() if (seconds := line.owed)}

    def _lost_and_owed(self, now: float) -> dict[str, tuple[float, int]]:
        """Each seat's lost and owed seconds. The result is cached briefly for all desks."""
        state = self._view.state
        if not (started := state.clock(now).current):
            return {}
        with self._reckoning:
            if self._losses[0] != (key := (len(state.orders), now // _LOSSES_SECONDS)):
                lines = timelines(self._times, state, started.name, now)
                self._losses = key, {s: (length(each.lost), each.owed) for s, each in lines.items()}
            return self._losses[1]
