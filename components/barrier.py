"""The one place where a deployment waits: until every seat is up and every worker has the image."""

from collections.abc import Sequence
from dataclasses import dataclass

import pulumi

from olympiad.cluster.kube import Access
from olympiad.cluster.readiness.wait import wait_for_hall
from olympiad.components.base import Component
from olympiad.components.cluster import Connection
from olympiad.config.plan.seat_plan import Plan


@dataclass(frozen=True)
class BarrierArgs:
    connection: Connection
    plan: Plan
    uids: Sequence[pulumi.Input[str | None]]
    """The uids of the objects that must exist before the waiting starts."""


class Barrier(Component):
    passed: pulumi.Output[None]

    def __init__(
        self, name: str, args: BarrierArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)

        async def wait(access: Access) -> None:
            if not pulumi.runtime.is_dry_run():
                await wait_for_hall(
                    access,
                    args.plan,
                    progress=lambda text: pulumi.info(text, self, ephemeral=True),
                    trouble=lambda text: pulumi.warn(text, self),
                )

        last = pulumi.Output.all(*args.uids).apply(lambda uids: uids[-1])
        self.passed = args.connection.ask(wait, uid=last, otherwise=None)
        self.register_outputs({"passed": self.passed})
