"""Making Pulumi's Python SDK quick for thousands of resources. See docs/speed.md."""

import asyncio
import atexit
import gc
from types import NoneType
from typing import Any


def tune() -> None:
    """Speed up the SDK. Call it before anything else is imported."""
    collect_less_garbage()

    import pulumi

    # The SDK sends several such lines for each resource, and all else waits until each is sent.
    pulumi.log.debug = lambda *_, **__: None
    # Half of what comes back about each object is this list, which no program reads.
    resolve = pulumi.runtime.rpc.resolve_outputs

    def resolve_less(*given: Any, **named: Any) -> None:
        if "metadata" in (outputs := given[2].fields):
            outputs["metadata"].struct_value.fields.pop("managedFields", None)
        resolve(*given, **named)

    pulumi.runtime.rpc.resolve_outputs = resolve_less
    # Each resource would carry the program's stack, which a current CLI also keeps in the state.
    pulumi.runtime.resource._get_stack_trace = pulumi.runtime.proto.source_pb2.StackTrace
    _spare_the_search_for_cycles()
    _pass_plain_values()
    # If no registration has begun when the program ends, the SDK awaits every output instead,
    # and goes through them all whenever one is done.
    pulumi.run(lambda: asyncio.sleep(0))


def collect_less_garbage() -> None:
    """Nearly all that a program makes lives until it ends, and then needs no sorting out."""
    gc.set_threshold(500_000, 50)
    atexit.register(gc.freeze)


def _spare_the_search_for_cycles() -> None:
    """The SDK walks all that a dependency depends on. What nothing waits for can close no cycle."""
    from pulumi.runtime import resource_cycle_breaker as cycles
    from pulumi.runtime import rpc

    awaited = set()

    def declare(waiter: Any, dependency: Any) -> bool:
        awaited.add(dependency)
        if waiter in awaited:
            return cycles.declare_dependency(waiter, dependency)
        cycles._add_dep(waiter, dependency)
        return True

    rpc.declare_dependency = declare  # type: ignore[attr-defined,assignment]


def _pass_plain_values() -> None:
    """The SDK asks of each value whether it is any of a dozen things, before it lets it be."""
    from pulumi.runtime import rpc

    serialize = rpc.serialize_property

    async def serialize_less(value: Any, *given: Any, **named: Any) -> Any:
        if type(value) in (str, int, bool, NoneType) and not named:
            return value
        return await serialize(value, *given, **named)

    rpc.serialize_property = serialize_less
