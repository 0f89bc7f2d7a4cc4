"""Asking the marshal from the staff's laptop, and reading its clock from the API server."""

import getpass
import json
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO, TypedDict

from lightkube.models.meta_v1 import ObjectMeta
from lightkube.resources.core_v1 import ConfigMap

from olympiad.cluster.kube import Access, ClusterAway, Object
from olympiad.cluster.port_forward import forward
from olympiad.errors import BadInput, OlympiadError
from olympiad.marshal.api.client import Client, Link
from olympiad.marshal.api.model.request import (
    BaseRequest,
    Download,
    HandlerFailed,
    NoAnswer,
    Reply,
    Request,
    Server,
    Upload,
)
from olympiad.marshal.api.streams import in_thread
from olympiad.marshal.errors import Refused
from olympiad.marshal.hall.model.hall_spec import LaterRelease
from olympiad.marshal.hall.model.kube_objects import CONFIG_MAPS, OWN_PODS, is_ready
from olympiad.marshal.hall.model.protocol import ENTRY_PREFIX
from olympiad.marshal.hall.model.state import LABEL, State
from olympiad.marshal.journal.model.requests import ReadJournal
from olympiad.marshal.journal.model.typed_entry import StaffAction, whole_reason
from olympiad.names import APP_LABEL, GATE, STEWARD, SYSTEM_NAMESPACE
from olympiad.prose import printable


class Signature(TypedDict):
    by: str
    reason: str


class Refusal(OlympiadError):
    """The marshal said no, and changed nothing."""


class EarlierRelease(OlympiadError):
    """The hall's marshal cannot be asked until `olympiad up` has replaced it."""


async def read_clock(access: Access) -> tuple[State | None, float]:
    """The state, which is None before the first deployment, and the cluster's time."""
    listing, now = await access.read_dated(f"{CONFIG_MAPS}?labelSelector={LABEL}=state")
    try:
        return State.of({item["metadata"]["name"]: item for item in listing["items"]}), now
    except LaterRelease as error:
        raise OlympiadError(str(error)) from None


async def clock_of(access: Access) -> tuple[State, float]:
    state, now = await read_clock(access)
    if not state:
        raise OlympiadError("the hall is not up; run `olympiad up`")
    return state, now


async def read_state(access: Access) -> State | None:
    return (await read_clock(access))[0]


async def state_of(access: Access) -> State:
    return (await clock_of(access))[0]


def signed(reason: str) -> Signature:
    """Who did something and why, for the journal."""
    try:
        return {"by": getpass.getuser(), "reason": whole_reason(reason)}
    except Refused as refusal:
        raise BadInput(str(refusal)) from None


async def ask(access: Access, request: Request[Reply], seconds: float | None = None) -> Reply:
    """The marshal's reply. Raises `Refusal` if it said no, or else an `OlympiadError`."""
    with _explained():
        return await client(access).ask(request, seconds)


async def upload(
    access: Access, request: Upload[Reply], write: Callable[[BinaryIO], object]
) -> Reply:
    """`ask`, with a body. `write` is called in a thread, with the body as a file."""
    with _explained():
        return await client(access).upload(request, write)


async def download(access: Access, request: Download, read: Callable[[BinaryIO], Reply]) -> Reply:
    """What `read` makes of a streamed reply. It is called in a thread, with that as a file."""
    with _explained():
        return await client(access).download(request, read)


def client(access: Access, pod: str | None = None) -> Client:
    """The marshal's client, by way of the API server. It asks `pod`, or else the first."""

    async def connect(request: BaseRequest[Any]) -> Link:
        name = pod or (await serving_pods(access, request.server))[0]
        return await in_thread(lambda: forward(access, name, request.server))

    return Client(connect)


async def serving_pods(access: Access, server: Server) -> list[str]:
    """The names of the ready pods in which that process runs."""
    app = GATE if server is Server.GATE else STEWARD
    pods = (await access.read(f"{OWN_PODS}?labelSelector={APP_LABEL}={app}"))["items"]
    if not (ready := [pod for pod in pods if is_ready(pod)]):
        raise OlympiadError(f"the {app} is not running; `olympiad up` says why")
    if not (current := [pod["metadata"]["name"] for pod in ready if server in _ports_of(pod)]):
        raise EarlierRelease(
            "this hall was deployed by an earlier release; run `olympiad up`. "
            "While a round is running, go on with that release instead"
        )
    return current


async def release_warnings(access: Access) -> list[str]:
    """For a command that does without the steward's answer: whether `up` would bring it back."""
    try:
        await serving_pods(access, Server.STEWARD)
    except OlympiadError as error:
        return [str(error)] if isinstance(error, EarlierRelease) else []
    return []


def _ports_of(pod: Object) -> list[int]:
    containers = pod["spec"].get("containers", ())
    return [port["containerPort"] for each in containers for port in each.get("ports", ())]


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (Refused, NoAnswer) as error:
        kinds = {Refused: Refusal, NoAnswer: ClusterAway, HandlerFailed: OlympiadError}
        raise kinds.get(type(error), Refusal)(as_shown(str(error))) from None


def as_shown(message: str) -> str:
    """The marshal's words, safe for a terminal. They may quote the names of contestants' files."""
    return "\n  ".join(printable(line.strip(), 1000) for line in message.splitlines()[:25])


async def read_journal(access: Access) -> bytes:
    return await download(access, ReadJournal(), lambda journal: journal.read())


async def record_action(access: Access, action: StaffAction) -> None:
    """Put an entry into the journal by way of the API server alone, so that no share is needed."""
    name = f"{ENTRY_PREFIX}{uuid.uuid4().hex}"
    entry = {"id": name, "at": time.time(), **action.stored(), **signed(action.reason or "")}
    metadata = ObjectMeta(name=name, namespace=SYSTEM_NAMESPACE, labels={LABEL: "entry"})
    async with access.client() as client:
        await client.create(ConfigMap(metadata=metadata, data={"entry": json.dumps(entry)}))
