"""How an entry gets to the journal when the share, or the API server, may be away.

An entry waits on this pod's own disk until the API server takes it. It then waits there, as a
ConfigMap, until the steward has written it.
"""

import json
import time
import uuid
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.error import HTTPError

from olympiad.marshal import kube
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS, Object
from olympiad.marshal.hall.model.protocol import ENTRY_PREFIX
from olympiad.marshal.hall.model.state import LABEL
from olympiad.marshal.journal.model.typed_entry import TypedEntry
from olympiad.marshal.storage import disk

SCRATCH = Path("/var/marshal")
"""A folder that outlives the container, but not the pod."""


def submit(entry: TypedEntry) -> None:
    """Queue an entry that happened just now."""
    submit_stored(**entry.stored())


def submit_stored(kind: str, **fields: object) -> None:
    """Queue an entry in its stored form, which may have an `id` and an `at` of its own.

    Raises an OSError if neither the disk nor the API server takes it.
    """
    name, text = compose(kind, fields)
    if keep(name, text):
        with suppress(OSError):
            send(name, text)
    else:
        send(name, text)


def compose(kind: str, fields: Mapping[str, object]) -> tuple[str, str]:
    """A new entry's name and text."""
    name = f"{ENTRY_PREFIX}{uuid.uuid4().hex}"
    return name, json.dumps({"id": name, "kind": kind, "at": time.time(), **fields})


def keep(name: str, text: str) -> bool:
    """Put an entry where `send_what_waits` finds it. Returns False if the disk is full."""
    try:
        disk.write_whole({SCRATCH / f"{name}.json": text.encode()}, flush=False)
    except OSError:
        return False
    return True


def send(name: str, text: str, timeout: float = 1) -> None:
    body = {"metadata": {"name": name, "labels": {LABEL: "entry"}}, "data": {"entry": text}}
    try:
        kube.call("POST", CONFIG_MAPS, body, timeout)
    except HTTPError as error:
        if error.code != 409:  # A conflict means that an earlier attempt did arrive.
            raise
    (SCRATCH / f"{name}.json").unlink(missing_ok=True)


def send_what_waits() -> None:
    for file in SCRATCH.glob(f"{ENTRY_PREFIX}*.json"):
        with suppress(FileNotFoundError):
            send(file.stem, file.read_text(), timeout=5)


def arrived() -> list[Object]:
    """The ConfigMaps that wait for the steward."""
    return list(kube.call("GET", f"{CONFIG_MAPS}?labelSelector={LABEL}=entry")["items"])
