"""What a gate last heard from the API server. It goes on with that while the server is away."""

import json
from contextlib import suppress

from olympiad.marshal import api
from olympiad.marshal.post import SCRATCH
from olympiad.marshal.record import LABEL, State

_KEPT = SCRATCH / "state.json"


class View:
    def __init__(self, worker: str) -> None:
        self.state: State | None = None
        """Until there is one, nobody is let in."""
        self.addresses: dict[str, str] = {}
        """Of this worker's seats that are ready."""
        with suppress(FileNotFoundError):
            self.state = State.of(json.loads(_KEPT.read_text()))
        api.follow(api.CONFIG_MAPS, self._hear_state, f"{LABEL}=state")
        api.follow(api.SEAT_PODS, self._hear_pods, fields=f"spec.nodeName={worker}")

    def _hear_state(self, config_maps: dict[str, api.Object]) -> None:
        self.state = State.of(config_maps)
        (draft := _KEPT.with_suffix(".part")).write_text(json.dumps(config_maps))
        draft.replace(_KEPT)

    def _hear_pods(self, pods: dict[str, api.Object]) -> None:
        self.addresses = {
            name.removesuffix("-0"): pod["status"]["podIP"]
            for name, pod in pods.items()
            if any(each["ready"] for each in pod["status"].get("containerStatuses", ()))
            and "podIP" in pod["status"]
        }
