"""Seats going down, coming back and restarting, as entries for the journal. Pure."""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from datetime import datetime

from olympiad.marshal.api import Object, container_of, exit_of, is_ready, last_end
from olympiad.marshal.clock import Phase
from olympiad.marshal.gate.door import phase_of
from olympiad.marshal.journal import Entry
from olympiad.marshal.record import State
from olympiad.marshal.timeline import GATE, Timeline, length
from olympiad.marshal.warden.marks import SINCE, marks_on, outage_of


class Outages:
    def __init__(self, entries: Iterable[Entry]) -> None:
        changes = (entry for entry in entries if entry["kind"] in ("down", "up"))
        latest = {e["seat"]: e for e in sorted(changes, key=lambda entry: entry["at"])}
        self._down = {seat: e["at"] for seat, e in latest.items() if e["kind"] == "down"}
        self._seen_up: set[str] = set(latest)

    def news(
        self, state: State, seats: Mapping[str, Object], own: Iterable[Object], now: float
    ) -> Iterator[Entry]:
        gates = [
            pod for pod in own if pod["metadata"]["labels"].get("app.kubernetes.io/name") == GATE
        ]
        best = next(filter(is_ready, gates), {})
        yield from self._of({"seat": GATE}, best, now, matters=GATE in self._seen_up)

        clock = state.clock(now)
        for seat, place in state.roll.places.items():
            phase, pod = phase_of(place, clock, now), seats.get(f"{seat}-0", {})
            about = {"seat": seat, "home": place.home}
            # Its first start is no outage, unless its round is running without it.
            matters = phase in (Phase.RUNNING, Phase.PAUSED) or (
                phase is Phase.OPEN and seat in self._seen_up
            )
            yield from self._of(about, pod, now, matters=matters)
            if matters and (end := last_end(container_of(pod))):
                name = f"restart-{pod['metadata']['uid']}-{container_of(pod)['restartCount']}"
                at = datetime.fromisoformat(end["finishedAt"]).timestamp()
                yield {"id": name, "kind": "restart", "at": at, "why": _why_it_ended(end), **about}

    def _of(self, about: Entry, pod: Object, now: float, *, matters: bool) -> Iterator[Entry]:
        seat, stamp = about["seat"], {"id": f"{about['seat']}-{now}", "at": now, **about}
        if SINCE in marks_on(pod):
            self._down[seat] = now
            yield {**outage_of(pod), **about}
        elif is_ready(pod):
            self._seen_up.add(seat)
            if (since := self._down.pop(seat, None)) is not None:
                # It may have been back for a while before this steward started.
                back = _ready_since(pod)
                yield {**stamp, "kind": "up", "at": back if since < back < now - 5 else now}
        elif matters and seat not in self._down:
            self._down[seat] = now
            yield {"kind": "down", "why": _why_it_is_down(pod), **stamp}


def proposals(
    journal: Sequence[Entry], new: Iterable[Entry], timed: Container[str]
) -> Iterator[Entry]:
    """For each seat that has come back and lost time in the latest round."""
    for entry in (each for each in new if each["kind"] == "up" and each["seat"] in timed):
        name = next((each["round"] for each in journal[::-1] if each["kind"] == "start"), None)
        timeline = Timeline(journal, name, entry["at"], entry["home"])
        if name and timeline.owed:
            times = {"round": name, "lost": length(timeline.lost), "seconds": timeline.owed}
            yield {**entry, "id": f"proposal-{entry['id']}", "kind": "proposal", **times}


def _ready_since(pod: Object) -> float:
    ready = next(each for each in pod["status"]["conditions"] if each["type"] == "Ready")
    return datetime.fromisoformat(ready["lastTransitionTime"]).timestamp()


def _why_it_is_down(pod: Object) -> str:
    container = container_of(pod)
    if not pod or "deletionTimestamp" in pod["metadata"]:
        return "its pod was removed"
    if container.get("ready"):  # The last that the kubelet said before it fell silent.
        return f"its worker {pod['spec']['nodeName']} does not answer"
    if end := container.get("state", {}).get("terminated"):
        return _why_it_ended(end)
    return "it is starting" if "nodeName" in pod["spec"] else "it has no worker"


def _why_it_ended(end: Object) -> str:
    return "out of memory" if end.get("reason") == "OOMKilled" else exit_of(end)
