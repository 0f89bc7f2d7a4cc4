"""The hall as the desk's map shows it: what the gates report, the pods, and the time lost."""

import threading
import time
from collections.abc import Sequence
from typing import Any

from olympiad.marshal.hall.model.browsers import PRESENT_SECONDS, Browsers
from olympiad.marshal.hall.model.kube_objects import is_ready
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.hall.steward_view import View
from olympiad.marshal.journal.journal_file import Journal
from olympiad.marshal.journal.journal_queue import submit
from olympiad.marshal.journal.model.entries import HomeExposed, Login, TwoBrowsers
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.journal.model.round_log import TIME_KINDS
from olympiad.marshal.journal.model.timeline import length, timelines
from olympiad.marshal.messages.model.board import last_reset
from olympiad.marshal.recovery.model.marks import SINCE, marks_on

_WORKING_SECONDS, _FRESH_SECONDS, _NEARLY_FULL = 120, 20, 0.9
_LOSSES_SECONDS = 5
_SHARING_SECONDS = 15 * 60
"""Two browsers on one slip get an entry in the journal at most this often."""


class Floor:
    def __init__(self, view: View, journal: Journal | Sequence[Entry]) -> None:
        self._view = view
        select = journal.of_kinds if isinstance(journal, Journal) else lambda *_: journal
        self._journal, self._times = select(Login.kind, HomeExposed.kind), select(*TIME_KINDS)
        self._seen: dict[str, float] = {}
        self._usage: dict[str, dict[str, Any]] = {}
        self._saved: dict[str, float] = {}
        self._browsers, self._noted, self._noting = Browsers(), dict[str, float](), threading.Lock()
        self._losses: tuple[object, dict[str, tuple[float, float]]] = (None, {})
        self._reckoning = threading.Lock()

    def report(
        self, seen: dict[str, float], usage: dict[str, dict[str, Any]], browsers: dict[str, Any]
    ) -> None:
        """A gate's word on when it last heard from each browser, and on its worker's seats."""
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

    def seats(self) -> dict[str, dict[str, Any]]:
        state, now = self._view.state, time.time()
        losses, started = self._lost_and_owed(now), state.clock(now).current
        logins = {entry["home"]: entry["at"] for entry in self._journal if Login.matches(entry)}
        found, reset_at = {}, last_reset(state)
        exposed = {it["home"]: it for it in self._journal if HomeExposed.matches(it)}
        for seat, place in state.spec.places.items():
            pod, usage = self._view.seat_pods.get(f"{seat}-0", {}), self._usage.get(seat, {})
            usage = usage if usage.get("at", 0) > now - _FRESH_SECONDS else {}
            limits = {name: usage[name] for name in ("memory", "disk", "gpu") if usage.get(name)}
            lost, owed = losses.get(seat, (0, 0))
            times = {"seen": self._seen.get(seat), "saved": self._saved.get(seat)}
            times["loggedIn"], since = logins.get(place.home), reset_at * place.timed
            found[seat] = {
                "down": not (pod and is_ready(pod)) or SINCE in marks_on(pod),
                "worker": pod.get("spec", {}).get("nodeName"),
                **{name: at if at and at > since else None for name, at in times.items()},
                "browsers": self._browsers.at_once(seat, now),
                "present": self._seen.get(seat, 0) > now - PRESENT_SECONDS,
                "working": usage.get("idle", _WORKING_SECONDS) < _WORKING_SECONDS,
                "usage": limits,
                # A framework may take all of a GPU's memory on purpose.
                "near": [n for n, (a, b) in limits.items() if a > b * _NEARLY_FULL and n != "gpu"],
                "timed": place.timed,
                "extra": round(started.own[place.home] - started.nominal)
                if started and place.home in started.own
                else 0,
                "lost": round(lost),
                "owed": owed,
            }
            if (entry := exposed.get(place.home)) and entry["at"] > since:
                found[seat]["exposed"] = entry["why"]
        return found

    def owed(self, state: State, round: str) -> dict[str, float]:
        """The extra time that is proposed for each seat, less what the seat has been given."""
        lines = timelines(self._times, state, round, time.time())
        return {seat: seconds for seat, line in lines.items() if (seconds := line.owed)}

    def _lost_and_owed(self, now: float) -> dict[str, tuple[float, float]]:
        """It takes a pass over the journal, so one reckoning serves every desk for a while."""
        state = self._view.state
        if not (started := state.clock(now).current):
            return {}
        with self._reckoning:
            if self._losses[0] != (key := (len(state.orders), now // _LOSSES_SECONDS)):
                lines = timelines(self._times, state, started.name, now)
                self._losses = key, {s: (length(each.lost), each.owed) for s, each in lines.items()}
            return self._losses[1]
