"""The fence: freezing this worker's seats whenever they might be started on another worker."""

import json
import logging
from collections.abc import Mapping, Set
from contextlib import suppress
from math import inf
from time import monotonic

from olympiad.marshal import kube
from olympiad.marshal.hall.model.kube_objects import Object
from olympiad.marshal.journal.journal_queue import SCRATCH
from olympiad.marshal.recovery import peers
from olympiad.marshal.recovery.freezer import Freezer
from olympiad.marshal.recovery.model.marks import MOVING, marks_on
from olympiad.marshal.recovery.peers import Peer
from olympiad.marshal.storage import disk

PERMIT_SECONDS = 7
"""The seats may run for this long after the warden last heard from the API server, or last learnt
that most wardens are cut off too.
"""
_IN_TOUCH_SECONDS = 2.5
_STEWARD_SECONDS = 15
"""A steward is killed after its worker has been cut off for this long. If it were only frozen, it
would keep the share's lock from its successor.
"""
_WRITERS = "app.kubernetes.io/name%20in%20(workstation,steward)"
_KEPT = SCRATCH / "fence.json"
_STAYS, _MOVES, _STEWARD = "stays", "moves", "steward"


def is_excused(worker: str, workers: Set[str], answers: Mapping[str, bool]) -> bool:
    """Whether most workers are cut off too. That means that the API server is away, so no seat is
    being moved.
    """
    others = workers - {worker}
    return 2 * (1 + sum(answers.get(name) is False for name in others)) > 1 + len(others)


class Fence:
    def __init__(self, worker: str, freezer: Freezer) -> None:
        self._worker, self._freezer, self._born = worker, freezer, monotonic()
        self._heard = self._excused = -inf
        self._done: dict[str, str] = {}
        self.peers: dict[str, Peer] = {}
        self._pods: dict[str, str] = {}
        """The fate of each pod on this worker, by uid: it stays, it moves, or it is the steward."""
        # Recall what was known before a restart, since the worker may be cut off now.
        with suppress(FileNotFoundError):
            self._pods, known = json.loads(_KEPT.read_text())
            self.peers = {name: Peer(*each) for name, each in known.items()}

    def start(self) -> None:
        peers.answer(self.is_in_touch)
        for duty, pause in (
            (self.listen, 1),
            (self.find_peers, 3),
            (self.ask_round, 0.25),
            (self.hold, 0.25),
        ):
            kube.keep_doing(duty, pause)

    def is_in_touch(self) -> bool:
        return monotonic() - self._heard < _IN_TOUCH_SECONDS

    def listen(self) -> None:
        asked, query = monotonic(), f"fieldSelector=spec.nodeName={self._worker}"
        path = f"/api/v1/pods?{query}&labelSelector={_WRITERS}"
        listing = kube.call("GET", path, timeout=2, accept=kube.ONLY_METADATA)
        pods = {pod["metadata"]["uid"]: _fate(pod) for pod in listing["items"] or ()}
        for uid in self._pods.keys() - pods.keys():
            self._freezer.end(uid)
        self._pods, self._heard = pods, asked
        disk.write_whole({_KEPT: json.dumps([pods, self.peers]).encode()}, flush=False)
        (SCRATCH / "ready").touch()

    def find_peers(self) -> None:
        self.peers = peers.find()

    def ask_round(self) -> None:
        """Ask the other wardens whether they too are cut off.

        Their answer can prolong the seats' permit to run, but cannot renew one that has lapsed,
        since by then the seats may run elsewhere.
        """
        asked, known = monotonic(), self.peers
        if self.is_in_touch() or self._quiet(asked) > PERMIT_SECONDS:
            return
        if is_excused(self._worker, known.keys(), peers.poll(known)):
            self._excused = asked

    def _quiet(self, now: float) -> float:
        return now - max(self._heard, self._excused)

    def hold(self) -> None:
        now = monotonic()
        quiet, pods = self._quiet(now), self._pods
        # This warden has just started, and has heard nothing yet.
        if quiet > PERMIT_SECONDS > now - self._born:
            return
        before, self._done = self._done, {}
        for uid, fate in pods.items():
            step = "freezing" if fate == _MOVES or quiet > PERMIT_SECONDS else "freeing"
            step = "ending" if fate == _STEWARD and quiet > _STEWARD_SECONDS else step
            if step != before.get(uid):
                logging.warning("%s %s", step, uid)
                if step == "ending":
                    self._freezer.end(uid)
                else:
                    self._freezer.set(uid, frozen=step == "freezing")
            self._done[uid] = step


def _fate(pod: Object) -> str:
    if pod["metadata"]["labels"]["app.kubernetes.io/name"] == _STEWARD:
        return _STEWARD
    return _MOVES if MOVING in marks_on(pod) else _STAYS
