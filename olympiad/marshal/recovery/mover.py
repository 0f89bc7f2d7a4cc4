"""The steward's part in moving a seat off a lost worker: renewing its home before it starts again.

It does not wait for the steward's lock on the share. If the last steward was on that worker, NFS
takes 90 s to free the lock, while the fence has already stopped that steward.
"""

import time
from concurrent.futures import Future, ThreadPoolExecutor

from olympiad.marshal import kube
from olympiad.marshal.hall import record
from olympiad.marshal.hall.model.kube_objects import SEAT_PODS, Object
from olympiad.marshal.hall.model.state import State
from olympiad.marshal.history.cutter import deadlines_of
from olympiad.marshal.journal.journal_queue import submit
from olympiad.marshal.journal.model.entries import HomeExposed
from olympiad.marshal.recovery import inodes
from olympiad.marshal.recovery.model.marks import FENCED, SINCE, marks_on
from olympiad.marshal.storage import disk, fresh, share

_MOST_NAMED = 5


class Mover:
    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(16)
        self._pods: dict[str, Object] = {}
        self._seen: set[str] = set()
        self._due: set[str] = set()
        self._under_way: dict[str, Future[None]] = {}
        self._has_resumed = False

    def start(self) -> None:
        kube.follow(SEAT_PODS, self._hear)
        kube.keep_doing(self.look, pause=0.1)

    def look(self) -> None:
        if not self._has_resumed:
            for seat, place in record.fetch()[0].spec.places.items():
                if share.store_of(place.home).moves.unfinished():
                    self._due.add(seat)
            self._has_resumed = True
        for seat in self._due.copy() - self._under_way.keys():
            self._due.discard(seat)
            self._under_way[seat] = self._threads.submit(_move, seat)
        for seat, work in list(self._under_way.items()):
            if not work.done():
                if (pod := self._pods.get(f"{seat}-0")) and not _is_leaving(pod):
                    _evict(pod)
            elif error := work.exception():
                self._due.add(seat)
                del self._under_way[seat]
                raise error
            else:
                its_pod = f"{SEAT_PODS}?fieldSelector=metadata.name={seat}-0"
                for pod in kube.call("GET", its_pod)["items"]:
                    _evict(pod)
                del self._under_way[seat]

    def _hear(self, pods: dict[str, Object]) -> None:
        self._pods = pods
        for name, pod in pods.items():
            if _is_leaving(pod) and pod["metadata"]["uid"] not in self._seen:
                self._seen.add(pod["metadata"]["uid"])
                self._due.add(name.removesuffix("-0"))


def _is_leaving(pod: Object) -> bool:
    """Whether a pod is leaving its worker: it is fenced, or it was deleted while stranded there, as
    happens at its deadline.
    """
    marks = marks_on(pod)
    return FENCED in marks or (SINCE in marks and "deletionTimestamp" in pod["metadata"])


def _evict(pod: Object) -> None:
    """Delete the old pod, or a successor that came too soon and may have mounted the old home."""
    if _is_leaving(pod):
        kube.delete_pod(SEAT_PODS, pod["metadata"], grace=0)
    elif "nodeName" in pod["spec"] and "deletionTimestamp" not in pod["metadata"]:
        kube.delete_pod(SEAT_PODS, pod["metadata"], grace=1)


def _move(seat: str) -> None:
    state = record.fetch()[0]
    if (place := state.spec.places.get(seat)) and (why := renew_home(state, seat)):
        submit(HomeExposed(seat=seat, home=place.home, why=why))


def renew_home(state: State, seat: str) -> str:
    """Give a seat's home new inodes. The result says in words which files keep their old ones, and
    is empty if none do.
    """
    place, since = state.spec.places[seat], time.time()
    store, home = share.store_of(place.home), fresh.path(share.HOMES / place.home)
    if not home.is_dir():
        return ""
    if not store.moves.unfinished():
        try:
            # Freeze past deadlines first: renewing changes every ctime, so all files would look
            # late.
            for each in deadlines_of(state, since):
                if each.seat == seat and each.at < since:
                    time.sleep(max(0, each.due - time.time()))
                    share.pin_deadline(seat, place, each.started, each.at, each.required)
            with share.lock(place.home):
                store.moves.begin(since, inodes.plan_for(home))
        except OSError as error:
            if error.errno not in disk.FULL:
                raise
            return "all of its home, as the share is full"
    with share.lock(place.home):
        plan = store.moves.unfinished() or {}
        kept = inodes.Renewal(home, store, place.disk, plan).carry_out()
        store.moves.end()
    named = [ascii(f"~/{path}") for path in kept[:_MOST_NAMED]]
    more = len(kept) - len(named) + plan["skipped"]
    return ", ".join(named + [f"{more} {'more ' * bool(named)}files and folders"] * bool(more))
