"""What Pulumi runs: from the stack's settings to components and outputs."""

import asyncio
import threading
from typing import TYPE_CHECKING

from olympiad.deploy.program.tuning import collect_less_garbage

if TYPE_CHECKING:
    from olympiad.deploy.program.deploy import Venue


def run() -> "Venue":
    """Declare the hall that the stack file describes, and export its outputs. Call it once."""
    collect_less_garbage()

    import pulumi

    from olympiad.components.base import plain_errors
    from olympiad.components.marshal import code
    from olympiad.deploy.program import deploy, stack
    from olympiad.deploy.program.catch_up import catch_up

    # Compress the marshal's code on another core, before it is needed.
    threading.Thread(target=code.archive).start()
    # If no registration has begun when the program returns, the SDK awaits every output instead,
    # and goes through them all whenever one is done. This lets the registrations begin.
    pulumi.run(lambda: asyncio.sleep(0))
    with plain_errors():
        plan, keyring = stack.current_plan(), stack.current_keyring()
        cards = deploy.preflight(plan, keyring)
        catch_up(plan.event)
        secrets = stack.current_secrets(plan.event)
        venue = deploy.build(plan, keyring, secrets, stack.is_to_wait(), cards)
        deploy.remember(plan, keyring, venue)
        deploy.export(plan, venue)
    return venue
