"""Finding a worker that is lost, and moving the seats off one that is lost or evacuated.

Three wardens do this side by side. Each step is safe to take twice.
"""

import time
from collections.abc import Iterable, Set
from contextlib import suppress
from datetime import datetime
from functools import partial
from urllib.error import HTTPError

from olympiad.marshal import kube
from olympiad.marshal.assistant.model.settings import MODEL_SERVER, PROXY
from olympiad.marshal.hall.model.kube_objects import (
    CONFIG_MAPS,
    NODES,
    OWN_PODS,
    SEAT_PODS,
    Object,
    is_ready,
)
from olympiad.marshal.hall.model.state import LABEL, State
from olympiad.marshal.journal.journal_queue import submit, submit_stored
from olympiad.marshal.journal.model.entries import AboutWorker, WorkerBack, WorkerLost
from olympiad.marshal.recovery import peers
from olympiad.marshal.recovery.fence import PERMIT_SECONDS, Fence
from olympiad.marshal.recovery.model import marks
from olympiad.marshal.recovery.model.marks import (
    EVACUATED,
    FENCED,
    LOST,
    MOVING,
    SINCE,
    marks_on,
    verdict_on,
)
from olympiad.marshal.recovery.model.room import is_open, with_room
from olympiad.marshal.recovery.model.shelter import as_ordered

FENCE_SECONDS = PERMIT_SECONDS + 2
_RESCUERS = 3
_HEARTBEAT_SECONDS = 12
"""A worker is taken to be silent after this long. A kubelet renews its lease every ten seconds."""
_REBIRTH_SECONDS = 5
"""How long a deleted pod's successor may take to appear. Its place is not given away meanwhile."""
_LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases"


def stand_by(worker: str, fence: Fence) -> None:
    """Wait until this warden is one of the first three that are ready, and then start rescuing.

    The other wardens watch nothing, which spares the API server.
    """
    while worker not in sorted(n for n, peer in fence.peers.items() if peer.ready)[:_RESCUERS]:
        time.sleep(1)
    rescue = Rescue(fence)
    kube.follow(NODES, partial(setattr, rescue, "nodes"), "olympiad/pool")
    kube.follow(_LEASES, partial(setattr, rescue, "leases"))
    kube.follow(SEAT_PODS, partial(setattr, rescue, "seats"))
    services = f"app.kubernetes.io/name%20in%20(steward,{PROXY},{MODEL_SERVER})"
    kube.follow(OWN_PODS, partial(setattr, rescue, "services"), services)
    kube.follow(CONFIG_MAPS, rescue.hear_state, f"{LABEL}=state")
    kube.keep_doing(rescue.look, pause=0.25)


def is_quorate(in_touch: Set[str], workers: Set[str]) -> bool:
    """Whether enough workers are in touch with the API server for seats to be moved.

    Otherwise the workers that are cut off may be the majority. They would then take the API server
    to be away, and keep their seats running.
    """
    return 2 * len(in_touch & workers) >= len(workers)


class Rescue:
    def __init__(self, fence: Fence) -> None:
        self._fence = fence
        self.state: State | None = None
        self.nodes: dict[str, Object] = {}
        self.leases: dict[str, Object] = {}
        self.seats: dict[str, Object] = {}
        self.services: dict[str, Object] = {}
        """The pods of the steward and of the assistant, which leave a worker with its seats."""
        self._renewed: dict[str, tuple[str, float]] = {}
        """Each worker's latest renewal of its lease, and when this warden first saw
        that renewal.
        """
        self._marked: dict[str, float] = {}
        """Since when each pod, by uid, has been seen to be moving while most workers were
        in touch.
        """
        self._recent: dict[str, tuple[Object, float]] = {}

    def hear_state(self, config_maps: dict[str, Object]) -> None:
        self.state = State.of(config_maps) or self.state

    def look(self) -> None:
        # If this warden is itself cut off, the silence of other workers shows nothing.
        if not self._fence.is_in_touch() or not self.state:
            self._renewed, self._marked = {}, {}
            return
        nodes, silences, patience = self.nodes, self._silences(), self.state.spec.rescue_after
        suspects = {name for name in nodes if silences.get(name, 0) > patience}
        fenced = {name for name in nodes if verdict_on(nodes[name])}
        marked = [pod for pod in self.seats.values() if SINCE in marks_on(pod)]
        if not (fenced or suspects or marked):
            return
        in_touch = {name for name, yes in peers.poll(self._fence.peers).items() if yes}
        off = {name for name in fenced - in_touch if _is_vouched_for(nodes[name])}
        quorate = is_quorate(in_touch, nodes.keys() - off)

        # Traefik sends nothing to the seats of a worker that Kubernetes has given up on.
        well = {name for name in in_touch if name in nodes and is_ready(nodes[name])}
        for name in suspects - fenced - well if quorate else ():
            self._judge(nodes[name], LOST, WorkerLost)
        seats = as_ordered(self.state, fenced, self._seats_and_ghosts())
        placed = with_room(fenced, seats, nodes.values())
        for name in fenced:
            self._tend(nodes[name], placed, silences.get(name, 0), name in well, quorate)
        for pod in marked:
            if (name := pod["spec"]["nodeName"]) not in fenced:
                self._tend_left_behind(pod, name in well, quorate)

    def _tend(
        self, node: Object, placed: Set[str], silence: float, is_well: bool, quorate: bool
    ) -> None:
        """Take the next step for a worker that is lost or evacuated.

        `placed` are the names of the pods that have room elsewhere.
        """
        name, verdict = node["metadata"]["name"], verdict_on(node)
        is_back, seats = verdict == LOST and is_well, self._on(name, self.seats)
        for pod in seats:
            if MOVING in marks_on(pod):
                self._move(pod, vouched=_is_vouched_for(node), quorate=quorate)
            elif pod["metadata"]["name"] in placed and not is_back:
                self._mark(pod, is_well=is_well, moving=True)
            elif is_well and SINCE in marks_on(pod):
                _patch_pod(pod, {SINCE: None})
            elif not is_well and silence > _HEARTBEAT_SECONDS:
                self._mark(pod, is_well=False, moving=False)
        if not is_back and any(map(is_open, self.nodes.values())):
            # A steward needs no fence, since its successor waits for its lock on the share.
            for pod in self._on(name, self.services):
                kube.delete_pod(OWN_PODS, pod["metadata"], grace=0)
        if (
            is_back
            and silence < _HEARTBEAT_SECONDS
            and not any(SINCE in marks_on(p) for p in seats)
        ):
            self._judge(node, None, WorkerBack)

    def _tend_left_behind(self, pod: Object, is_well: bool, quorate: bool) -> None:
        """Take the next step for a marked pod whose worker is back in service.

        The staff may have admitted the worker, or a warden that had not yet heard of the mark.
        """
        if MOVING in marks_on(pod):
            self._move(pod, vouched=False, quorate=quorate)
        elif is_well:
            _patch_pod(pod, {SINCE: None})

    def _silences(self) -> dict[str, float]:
        now = time.monotonic()
        for name, lease in self.leases.items():
            if self._renewed.get(name, ("",))[0] != lease["spec"]["renewTime"]:
                self._renewed[name] = lease["spec"]["renewTime"], now
        return {name: now - seen for name, (_, seen) in self._renewed.items()}

    def _seats_and_ghosts(self) -> Iterable[Object]:
        now = time.monotonic()
        self._recent |= {name: (pod, now) for name, pod in self.seats.items()}
        return [pod for pod, seen in self._recent.values() if now - seen < _REBIRTH_SECONDS]

    def _on(self, worker: str, pods: dict[str, Object]) -> list[Object]:
        return [pod for pod in pods.values() if pod["spec"].get("nodeName") == worker]

    def _judge(self, node: Object, verdict: str | None, news: type[AboutWorker]) -> None:
        name = node["metadata"]["name"]
        with suppress(HTTPError):  # Another warden was first.
            kube.call("PATCH", f"{NODES}/{name}", marks.with_verdict(node, verdict))
            submit(news(worker=name))

    def _mark(self, pod: Object, *, is_well: bool, moving: bool) -> None:
        had, wanted = marks_on(pod), {MOVING: "true"} if moving else {}
        if SINCE not in had:
            alive = None if is_well else self._renewed.get(pod["spec"]["nodeName"])
            since = datetime.fromisoformat(alive[0]).timestamp() if alive else time.time()
            wanted[SINCE] = f"{since:.3f}"
        if wanted and (marked := _patch_pod(pod, wanted)) and self.state:
            seat = pod["metadata"]["name"].removesuffix("-0")
            if place := self.state.spec.places.get(seat):
                submit_stored(**marks.outage_of(marked), seat=seat, home=place.home)

    def _move(self, pod: Object, *, vouched: bool, quorate: bool) -> None:
        uid, now = pod["metadata"]["uid"], time.monotonic()
        if not quorate:
            self._marked.pop(uid, None)
        is_fenced = vouched or (quorate and now - self._marked.setdefault(uid, now) > FENCE_SECONDS)
        if is_fenced and FENCED not in marks_on(pod):
            _patch_pod(pod, {FENCED: "true"})


def _is_vouched_for(node: Object) -> bool:
    """Whether someone has said that a tainted worker is switched off, with `node evacuate --off` or
    with Kubernetes' own taint.
    """
    return verdict_on(node) not in (LOST, EVACUATED)


def _patch_pod(pod: Object, annotations: Object) -> Object | None:
    """Annotate a pod and return it, or return None if it has changed since it was read."""
    metadata = pod["metadata"]
    patch = {"resourceVersion": metadata["resourceVersion"], "annotations": annotations}
    with suppress(HTTPError):
        patched: Object = kube.call("PATCH", f"{SEAT_PODS}/{metadata['name']}", {"metadata": patch})
        return patched
    return None
