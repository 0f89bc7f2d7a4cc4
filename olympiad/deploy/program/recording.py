"""Running a Pulumi program with no engine and no cluster, and keeping what it asks for."""

import asyncio
from collections.abc import Callable
from contextvars import Context
from dataclasses import dataclass, field
from typing import Any

import pulumi
from google.protobuf.json_format import MessageToDict
from pulumi.runtime import mocks, rpc, settings
from pulumi.runtime.proto.resource_pb2 import RegisterResourceResponse
from pulumi.runtime.stack import run_in_stack

from olympiad.config.stack.load import PROJECT


@dataclass(frozen=True)
class Secret:
    value: Any = field(repr=False)


@dataclass(frozen=True)
class Resource:
    urn: str
    type: str
    name: str
    parent: str
    provider: str
    dependencies: frozenset[str]
    inputs: dict[str, Any]


@dataclass
class Recording:
    resources: list[Resource] = field(default_factory=list)
    outputs: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The outputs of the stack and of each component, by URN."""


def record(program: Callable[[], object], *, preview: bool = False) -> Recording:
    recording = Recording()

    def run() -> None:
        program()

    async def in_stack() -> None:
        monitor: Any = _Recorder(recording)
        engine: Any = mocks.MockEngine(None)
        settings.configure(
            settings.Settings(PROJECT, "recording", monitor, engine, dry_run=preview)
        )
        await run_in_stack(run)

    Context().run(asyncio.run, in_stack())  # Pulumi keeps its state in context variables.
    recording.resources.sort(key=lambda resource: resource.urn)
    return recording


class _Echo(pulumi.runtime.Mocks):
    def new_resource(self, args: pulumi.runtime.MockResourceArgs) -> tuple[str, dict[str, Any]]:
        return args.name, args.inputs

    def call(self, args: pulumi.runtime.MockCallArgs) -> tuple[dict[str, Any], None]:
        raise NotImplementedError(args.token)


class _Recorder(mocks.MockMonitor):
    """This records each resource. It replaces the mocks' monitor, because the mocks themselves are
    not told of parents, dependencies or secrets.
    """

    def __init__(self, recording: Recording) -> None:
        super().__init__(_Echo())
        self._recording = recording

    def RegisterResource(self, request: Any) -> Any:
        urn = self.make_urn(request.parent, request.type, request.name)
        # Asking the mocks would decode each object only to encode it again.
        response = RegisterResourceResponse(urn=urn, id=request.name, object=request.object)
        self.resources[urn] = self.ResourceRegistration(urn, request.name, {})
        resource = Resource(
            urn=urn,
            type=request.type,
            name=request.name,
            parent=request.parent,
            provider=request.provider,
            dependencies=frozenset(request.dependencies),
            inputs=_plain(MessageToDict(request.object)),
        )
        self._recording.resources.append(resource)
        return response

    def RegisterResourceOutputs(self, request: Any) -> Any:
        self._recording.outputs[request.urn] = _plain(MessageToDict(request.outputs))
        return super().RegisterResourceOutputs(request)  # type: ignore[no-untyped-call]


def _plain(value: Any) -> Any:
    match value:
        case dict() if rpc.is_rpc_secret(value):
            return Secret(_plain(value["value"]))
        case dict():
            return {key: _plain(value[key]) for key in sorted(value)}
        case list():
            return [_plain(item) for item in value]
        case float() if value.is_integer():  # Protobuf has only one kind of number.
            return int(value)
    return value
