"""Seats going down, coming back and restarting, as entries for the journal. Pure."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from math import inf

from olympiad.marshal.clock.model.clock import phase_of
from olympiad.marshal.clock.model.orders import Start
from olympiad.marshal.clock.model.started_round import Phase
from olympiad.marshal.hall.model.hall_spec import Place
from olympiad.marshal.hall.model.kube_objects import (
    Object,
    container_of,
    exit_of,
    is_ready,
    last_end,
    ready_since,
)
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.journal.model.entries import Crash, Down, Proposal, Up
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.journal.model.round_log import SHARE, RoundLog
from olympiad.marshal.journal.model.timeline import GATE, POD_REMOVED, Timeline, length
from olympiad.marshal.recovery.model.marks import SINCE, marks_on, outage_of


class Outages:
    def __init__(self, entries: Iterable[Entry], watched_until: float = inf) -> None:
        """Take up the outages that the journal has. `watched_until` is when the previous steward
        last ran.
        """
        changes = (
            entry for entry in entries if entry["kind"] in (Down.kind, Up.kind) and "seat" in entry
        )
        latest = {e["seat"]: e for e in sorted(changes, key=lambda entry: entry["at"])}
        self._down = {seat: e["at"] for seat, e in latest.items() if Down.matches(e)}
        self._seen_up: set[str] = set(latest)
        self._watched_until, self._began = watched_until, dict[str, float]()
        """When each seat's server began to start, as of the last time that it was seen ready."""

    def news(
        self, state: State, seats: Mapping[str, Object], own: Iterable[Object], now: float
    ) -> Iterator[Entry]:
        gates = [
            pod for pod in own if pod["metadata"]["labels"].get("app.kubernetes.io/name") == GATE
        ]
        best = next(filter(is_ready, gates), {})
        yield from self._of({"seat": GATE}, best, now, matters=GATE in self._seen_up)

        clock = state.clock(now)
        for seat, place in state.spec.places.items():
            phase, pod = phase_of(place, clock, now), seats.get(f"{seat}-0", {})
            about = {"seat": seat, "home": place.home}
            # A seat that stays shut for its cut counts as down, so it is owed that time.
            if clock.awaits_cut(place.home):
                if seat not in self._down and clock.phase(now) is Phase.RUNNING:
                    self._down[seat] = now
                    down = Down(why="its last round's work is still being frozen", **about)
                    yield down.stored() | {"id": f"{seat}-{now}", "at": now}
                continue
            # Its first start is no outage, unless its round is running without it.
            matters = phase in (Phase.RUNNING, Phase.PAUSED) or (
                phase is Phase.OPEN and seat in self._seen_up
            )
            yield from self._missed(about, pod, matters=matters)
            yield from self._of(about, pod, now, matters=matters)
            if matters and (end := last_end(container_of(pod))):
                name = f"restart-{pod['metadata']['uid']}-{container_of(pod)['restartCount']}"
                at = datetime.fromisoformat(end["finishedAt"]).timestamp()
                yield Crash(why=_why_it_ended(end), **about).stored() | {"id": name, "at": at}

    def of_the_share(self, silent_since: float | None, now: float) -> Iterator[Entry]:
        stamp = {"id": f"{SHARE}-{now}", "seat": SHARE}
        if silent_since is None and self._down.pop(SHARE, None) is not None:
            yield Up().stored() | stamp | {"at": now}
        elif silent_since is not None and SHARE not in self._down:
            self._down[SHARE] = silent_since
            yield Down(why="it does not answer").stored() | stamp | {"at": silent_since}

    def _missed(self, about: Entry, pod: Object, *, matters: bool) -> Iterator[Entry]:
        """The `down` of an outage that came and went while the steward or the API server was away.

        The pod still says when it was made, or when its server last ended.
        """
        if not is_ready(pod) or SINCE in marks_on(pod):
            return
        seat, end = about["seat"], last_end(container_of(pod))
        stamp = end["finishedAt"] if end else pod["metadata"]["creationTimestamp"]
        began = datetime.fromisoformat(stamp).timestamp()
        known, self._began[seat] = self._began.get(seat, self._watched_until), began
        if matters and seat not in self._down and known < began < ready_since(pod):
            self._down[seat] = began
            down = Down(why=_why_it_ended(end) if end else POD_REMOVED, **about)
            yield down.stored() | {"id": f"{seat}-missed-{began}", "at": began}

    def _of(self, about: Entry, pod: Object, now: float, *, matters: bool) -> Iterator[Entry]:
        seat, stamp = about["seat"], {"id": f"{about['seat']}-{now}", "at": now, **about}
        if SINCE in marks_on(pod):
            self._down[seat] = now
            yield {**outage_of(pod), **about}
        elif is_ready(pod):
            self._seen_up.add(seat)
            if (since := self._down.pop(seat, None)) is not None:
                # It may have been back for a while before this steward started.
                back = ready_since(pod)
                at = back if since < back < now - 5 else now
                yield Up(pod=pod["metadata"].get("uid")).stored() | stamp | {"at": at}
        elif matters and seat not in self._down:
            self._down[seat] = now
            yield Down(why=_why_it_is_down(pod)).stored() | stamp


def proposals(
    journal: Sequence[Entry], new: Iterable[Entry], timed: Mapping[str, Place]
) -> Iterator[Entry]:
    """A proposal for each seat that has come back and lost time in the latest round."""
    if not (back := [each for each in new if Up.matches(each) and each["seat"] in timed]):
        return
    name = next((each.get("round") for each in reversed(journal) if Start.matches(each)), None)
    log = RoundLog(journal, name, [place.home for place in timed.values()])
    for entry in back:
        timeline = Timeline(journal, name, entry["at"], entry["home"], log)
        if name and timeline.owed:
            proposal = Proposal(
                seat=entry["seat"],
                home=entry["home"],
                round=name,
                lost=length(timeline.lost),
                seconds=timeline.owed,
            )
            yield proposal.stored() | {"id": f"proposal-{entry['id']}", "at": entry["at"]}


def _why_it_is_down(pod: Object) -> str:
    container = container_of(pod)
    if not pod or "deletionTimestamp" in pod["metadata"]:
        return POD_REMOVED
    # A pod that still looks ready has a kubelet that has stopped reporting.
    if container.get("ready"):
        return f"its worker {pod['spec']['nodeName']} does not answer"
    if end := container.get("state", {}).get("terminated"):
        return _why_it_ended(end)
    return "it is starting" if "nodeName" in pod["spec"] else "it has no worker"


def _why_it_ended(end: Object) -> str:
    return "out of memory" if end.get("reason") == "OOMKilled" else exit_of(end)
