"""Asking the marshal. Its errands run in its pods, through the API server, so it opens no port."""

import asyncio
import getpass
import json
import time
import uuid
from contextlib import suppress
from typing import Any, BinaryIO

from lightkube.models.meta_v1 import ObjectMeta
from lightkube.resources.core_v1 import ConfigMap, Pod

from olympiad.errors import OlympiadError
from olympiad.kube import Access, ClusterAway
from olympiad.marshal.api import CONFIG_MAPS, is_ready
from olympiad.marshal.record import LABEL, State
from olympiad.marshal.roll import Roll
from olympiad.names import APP_LABEL, GATE, STEWARD, SYSTEM_NAMESPACE
from olympiad.prose import printable

_BRIEF_SECONDS = 5


async def read_state(access: Access) -> State | None:
    """None before the first deployment."""
    listing = await access.read(f"{CONFIG_MAPS}?labelSelector={LABEL}=state")
    return State.of({item["metadata"]["name"]: item for item in listing["items"]})


async def state_of(access: Access) -> State:
    if not (state := await read_state(access)):
        raise OlympiadError("the hall is not up; run `olympiad up`")
    return state


def signed(reason: str) -> dict[str, str]:
    """What the journal is told of any staff action."""
    return {"by": getpass.getuser(), "reason": reason[:500]}


async def give(access: Access, kind: str, reason: str, **details: object) -> tuple[State, float]:
    """The state after an order, and the cluster's time. A gate takes it: those need no NFS."""
    order = {"id": uuid.uuid4().hex, "kind": kind, **signed(reason), **details}
    *others, last = (await _ready(access, GATE))[:3]
    for gate in others:
        with suppress(ClusterAway, TimeoutError):  # Its worker may have just died.
            told = await asyncio.wait_for(_run(access, gate, "order", order), _BRIEF_SECONDS)
            break
    else:
        told = await _run(access, last, "order", order, timeout=15)  # Its id makes it once.
    return State(Roll.loads(told["roll"]), tuple(told["orders"])), told["now"]


async def errand(
    access: Access, name: str, into: BinaryIO | None = None, **arguments: object
) -> Any:
    """One of steward/errands.py."""
    return await _run(access, (await _ready(access, STEWARD))[0], name, arguments, into)


async def extra_time_owed(access: Access, state: State, now: float) -> dict[str, float] | None:
    """By seat. None if the steward or the share is away."""
    if not (run := state.clock(now).run):
        return {}
    with suppress(OlympiadError, TimeoutError):
        asking = errand(access, "owed", round=run.name)
        return dict(await asyncio.wait_for(asking, _BRIEF_SECONDS))
    return None


async def note(access: Access, kind: str, reason: str, **details: object) -> None:
    """Into the journal, by way of the API server alone."""
    name = f"entry-{uuid.uuid4().hex}"
    entry = {"id": name, "kind": kind, "at": time.time(), **signed(reason), **details}
    metadata = ObjectMeta(name=name, namespace=SYSTEM_NAMESPACE, labels={LABEL: "entry"})
    async with access.client() as client:
        await client.create(ConfigMap(metadata=metadata, data={"entry": json.dumps(entry)}))


async def _ready(access: Access, app: str) -> list[str]:
    async with access.client() as client:
        found = client.list(Pod, namespace=SYSTEM_NAMESPACE, labels={APP_LABEL: app})
        pods = [pod.to_dict() async for pod in found]
    if names := [pod["metadata"]["name"] for pod in pods if is_ready(pod)]:
        return names
    raise OlympiadError(f"the {app} is not running; `olympiad up` says why")


async def _run(
    access: Access,
    pod: str,
    name: str,
    arguments: object,
    into: BinaryIO | None = None,
    timeout: float | None = None,
) -> Any:
    async with access.client() as client:
        done = await client.exec(
            pod,
            namespace=SYSTEM_NAMESPACE,
            command=["python", "-m", "olympiad.marshal", name, json.dumps(arguments)],
            stdout=into or True,
            stderr=True,
            timeout=timeout,
        )
    if done.exit_code:
        lines = str(done.stderr).splitlines() or [f"{pod} ended with status {done.exit_code}"]
        raise OlympiadError("\n  ".join(map(printable, lines[-25:])))
    return json.loads(done.stdout) if done.stdout else None
