"""How an entry gets to the journal when the share, or the API server, may be away.

It waits on this pod's own disk for the API server, and there, as a ConfigMap, for the steward.
"""

import json
import time
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.error import HTTPError

from olympiad.marshal import api
from olympiad.marshal.record import LABEL

SCRATCH = Path("/var/marshal")
"""It outlives the container, but not the pod."""


def post(kind: str, **fields: object) -> None:
    name = f"entry-{uuid.uuid4().hex}"
    entry = {"id": name, "kind": kind, "at": time.time(), **fields}
    (draft := SCRATCH / f"{name}.part").write_text(json.dumps(entry))
    with suppress(OSError):
        _send(draft.replace(draft.with_suffix(".json")), timeout=1)


def arrived() -> list[api.Object]:
    """The ConfigMaps that wait for the steward."""
    return list(api.call("GET", f"{api.CONFIG_MAPS}?labelSelector={LABEL}=entry")["items"])


def send_what_waits() -> None:
    for file in SCRATCH.glob("entry-*.json"):
        with suppress(FileNotFoundError):
            _send(file, timeout=5)


def _send(file: Path, timeout: float) -> None:
    metadata = {"name": file.stem, "labels": {LABEL: "entry"}}
    try:
        api.call(
            "POST",
            api.CONFIG_MAPS,
            {"metadata": metadata, "data": {"entry": file.read_text()}},
            timeout,
        )
    except HTTPError as error:
        if error.code != 409:  # It did arrive, the time before.
            raise
    file.unlink(missing_ok=True)
