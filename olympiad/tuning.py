"""Making Pulumi's Python SDK quick for thousands of resources. See docs/speed.md."""

import asyncio
import gc


def tune() -> None:
    """Before anything else is imported."""
    gc.set_threshold(500_000, 50)  # Nearly all that a program makes lives until it ends.

    import pulumi

    # The SDK sends several such lines for each resource, and all else waits until each is sent.
    pulumi.log.debug = lambda *_, **__: None
    # If no registration has begun when the program ends, the SDK awaits every output instead,
    # and goes through them all whenever one is done.
    pulumi.run(lambda: asyncio.sleep(0))
