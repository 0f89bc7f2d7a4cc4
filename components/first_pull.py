"""One worker's pull of the seats' image, before any other asks for it.

RKE2's nodes take an image from each other if one has it whole. Asking all at once, each would
fetch its own copy over the venue's uplink.
"""

from dataclasses import dataclass

import pulumi
from pulumi_kubernetes.batch import v1 as batch

from olympiad.cluster.kube import Access
from olympiad.cluster.readiness.first_pull import wait_for_first_pull
from olympiad.components.base import ANEW_IF_STAMPED, EXISTS, Component, meta
from olympiad.components.cluster import Connection
from olympiad.components.pods import until_done
from olympiad.components.seat_image import idle_pod
from olympiad.config.stack.event import Event
from olympiad.names import FIRST_PULL, SYSTEM_NAMESPACE


@dataclass(frozen=True)
class FirstPullArgs:
    connection: Connection
    event: Event
    wait: bool


class FirstPull(Component):
    done: pulumi.Input[pulumi.Resource]
    """What every resource that runs the image must name in its `depends_on`."""

    def __init__(
        self, name: str, args: FirstPullArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        pod = idle_pod(args.event, FIRST_PULL, seconds=0)
        pod.restart_policy = "OnFailure"
        job = batch.Job(
            name,
            metadata=meta(FIRST_PULL, SYSTEM_NAMESPACE, annotations=EXISTS),
            spec=until_done(FIRST_PULL, pod),
            opts=self.child().merge(ANEW_IF_STAMPED),
        )

        async def wait(access: Access) -> None:
            await wait_for_first_pull(
                access,
                args.event.seats.ready_timeout.total_seconds(),
                progress=lambda text: pulumi.info(text, self, ephemeral=True),
                trouble=lambda text: pulumi.warn(text, self),
            )

        if args.wait and not pulumi.runtime.is_dry_run():
            pulled = args.connection.ask(wait, uid=job.metadata.uid, otherwise=None)
            self.done = pulled.apply(lambda _: job)
        else:
            self.done = job
        self.register_outputs({})
