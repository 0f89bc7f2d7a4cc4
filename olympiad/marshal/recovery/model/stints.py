"""When each seat really ran on an extra slice, as entries for the journal. Pure."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime

from olympiad.marshal.hall.model.hall_spec import HallSpec, speed
from olympiad.marshal.hall.model.kube_objects import Object, is_ready, ready_since
from olympiad.marshal.journal.model.entries import OffExtraSlice, OnExtraSlice
from olympiad.marshal.journal.model.journal import Entry
from olympiad.marshal.recovery.model.marks import extra_slice_of


class Stints:
    """The times come from the pods, so they are right even if no steward ran at that moment."""

    def __init__(self, entries: Iterable[Entry]) -> None:
        self._open: dict[str, Entry] = {}
        """By home, the entry that began a stint which has not ended."""
        for entry in entries:
            if OnExtraSlice.matches(entry):
                self._open[entry["home"]] = entry
            elif OffExtraSlice.matches(entry):
                self._open.pop(entry["home"], None)

    def news(self, spec: HallSpec, seats: Mapping[str, Object]) -> Iterator[Entry]:
        for seat, place in spec.places.items():
            if not (pod := seats.get(f"{seat}-0")):
                continue
            began, profile = self._open.get(place.home), extra_slice_of(pod)
            if profile and not began and is_ready(pod) and (extra := spec.extra.get(place.pool)):
                how = speed(extra.stretch)
                on = OnExtraSlice(seat=seat, home=place.home, profile=profile, speed=how)
                stamp = {"id": f"extra-{pod['metadata']['uid']}", "at": ready_since(pod)}
                self._open[place.home] = on.stored() | stamp
                yield self._open[place.home]
            elif began and not profile:
                born = datetime.fromisoformat(pod["metadata"]["creationTimestamp"]).timestamp()
                seconds = max(0.0, born - self._open.pop(place.home)["at"])
                off = OffExtraSlice(
                    seat=seat, home=place.home, seconds=seconds, speed=began["speed"]
                )
                yield off.stored() | {"id": f"{began['id']}-end", "at": began["at"] + seconds}
