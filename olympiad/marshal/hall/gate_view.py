"""What a gate last heard from the API server. It goes on with that while the server is away."""

import json
from contextlib import suppress
from typing import Any

from olympiad.marshal import kube
from olympiad.marshal.hall.model.browsers import Browsers
from olympiad.marshal.hall.model.destroy_guard import DESTROY_GUARD
from olympiad.marshal.hall.model.kube_objects import (
    CONFIG_MAPS,
    OWN_PODS,
    SEAT_PODS,
    Object,
    is_ready,
)
from olympiad.marshal.hall.model.state import LABEL, State
from olympiad.marshal.journal import journal_queue
from olympiad.marshal.messages.board_keeper import BoardKeeper
from olympiad.marshal.references.model.catalogue import Reference
from olympiad.marshal.storage import disk
from olympiad.marshal.web.words import PhrasebookKeeper


class View:
    def __init__(self, worker: str) -> None:
        self.state: State | None = None
        """Until there is one, nobody is let in."""
        self.destroy_guard: Object | None = None
        self.addresses: dict[str, str] = {}
        """Of this worker's seats that are ready."""
        self.steward: str | None = None
        """Its address, while it is ready."""
        self.seen: dict[str, float] = {}
        """When each seat's browser last asked this gate for the time."""
        self.browsers = Browsers()
        self.usage: dict[str, dict[str, Any]] = {}
        """What this worker's seats last said of their use."""
        self.hand_ins: dict[str, str] = {}
        """By seat, the steward's word that changes when there is news of its hand-ins."""
        self.references: list[Reference] = []
        self.messages = BoardKeeper(lambda: self.state)
        self.languages = PhrasebookKeeper()
        self._kept = journal_queue.SCRATCH / "state.json"
        with suppress(FileNotFoundError):
            self.state = State.of(json.loads(self._kept.read_text()))
        kube.follow(CONFIG_MAPS, self._hear_state, f"{LABEL}=state")
        kube.follow(SEAT_PODS, self._hear_pods, fields=f"spec.nodeName={worker}")
        kube.follow(OWN_PODS, self._hear_steward, "app.kubernetes.io/name=steward")

    def _hear_steward(self, pods: dict[str, Object]) -> None:
        ready = (pod["status"].get("podIP") for pod in pods.values() if is_ready(pod))
        self.steward = next(ready, None)

    def _hear_state(self, config_maps: dict[str, Object]) -> None:
        self.state = State.of(config_maps)
        self.destroy_guard = config_maps.get(DESTROY_GUARD)
        try:
            disk.write_whole({self._kept: json.dumps(config_maps).encode()}, flush=False)
        except OSError:  # The disk is full. After a restart, an older state would be a wrong one.
            self._kept.unlink(missing_ok=True)

    def _hear_pods(self, pods: dict[str, Object]) -> None:
        self.addresses = {
            name.removesuffix("-0"): pod["status"]["podIP"]
            for name, pod in pods.items()
            if any(each["ready"] for each in pod["status"].get("containerStatuses", ()))
            and "podIP" in pod["status"]
        }
