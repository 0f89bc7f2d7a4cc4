"""What a gate last heard from the API server. It goes on with that while the server is away."""

import json
from contextlib import suppress

from olympiad.marshal import api, journal_queue
from olympiad.marshal.model.kube_objects import CONFIG_MAPS, SEAT_PODS, Object
from olympiad.marshal.model.state import LABEL, State


class View:
    def __init__(self, worker: str) -> None:
        self.state: State | None = None
        """Until there is one, nobody is let in."""
        self.addresses: dict[str, str] = {}
        """Of this worker's seats that are ready."""
        self._kept = journal_queue.SCRATCH / "state.json"
        with suppress(FileNotFoundError):
            self.state = State.of(json.loads(self._kept.read_text()))
        api.follow(CONFIG_MAPS, self._hear_state, f"{LABEL}=state")
        api.follow(SEAT_PODS, self._hear_pods, fields=f"spec.nodeName={worker}")

    def _hear_state(self, config_maps: dict[str, Object]) -> None:
        self.state = State.of(config_maps)
        try:
            (draft := self._kept.with_suffix(".part")).write_text(json.dumps(config_maps))
            draft.replace(self._kept)
        except OSError:  # The disk is full. After a restart, an older state would be a wrong one.
            self._kept.unlink(missing_ok=True)

    def _hear_pods(self, pods: dict[str, Object]) -> None:
        self.addresses = {
            name.removesuffix("-0"): pod["status"]["podIP"]
            for name, pod in pods.items()
            if any(each["ready"] for each in pod["status"].get("containerStatuses", ()))
            and "podIP" in pod["status"]
        }
