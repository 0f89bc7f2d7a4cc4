"""The hall: every seat of a plan, with the storage, network rules and services that the
seats need.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import pulumi
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.scheduling.v1 import PriorityClass

from olympiad.cluster.nodes import can_prefer_a_node
from olympiad.components.assistant import Assistant, AssistantArgs
from olympiad.components.barrier import Barrier, BarrierArgs
from olympiad.components.base import Component, meta
from olympiad.components.certificate import Certificate, CertificateArgs
from olympiad.components.cluster import Connection
from olympiad.components.first_pull import FirstPull, FirstPullArgs
from olympiad.components.grading import Grading, GradingArgs
from olympiad.components.marshal import Marshal, MarshalArgs
from olympiad.components.marshal.hall_spec import place_of
from olympiad.components.perimeter import Perimeter, PerimeterArgs
from olympiad.components.routes import seat_routes
from olympiad.components.seat_image import image_keeper, registry_logins
from olympiad.components.share import Share, ShareArgs
from olympiad.components.turns import Turn
from olympiad.components.workers import Workers, WorkersArgs
from olympiad.components.workstation import Workstation, WorkstationArgs, settings
from olympiad.components.workstation.pod import role_variables
from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.seat_plan import Plan, Seat
from olympiad.config.stack.event import Event
from olympiad.names import BORROWED, NAMESPACE


@dataclass(frozen=True)
class HallArgs:
    connection: Connection
    plan: Plan
    keyring: Keyring
    dns_secret: str = field(repr=False)
    ground: Sequence[pulumi.Input[pulumi.Resource]]
    """The resources that must exist before the hall, such as the cluster. They are removed after
    it.
    """
    wait: bool = True
    """Whether the deployment waits until the seats are ready."""
    registry_secret: str = field(default="", repr=False)
    assistant_secret: str = field(default="", repr=False)


class Hall(Component):
    workstations: dict[str, Workstation]
    authority: str | None
    event: Event
    anchor: pulumi.Output[str | None]
    """The uid of the hall's first object, which is known once `ground` is there."""
    beside: pulumi.ResourceOptions
    """The options of an organiser's own resource in the hall's cluster."""

    def __init__(
        self, name: str, args: HallArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        in_cluster = pulumi.ResourceOptions(providers=[args.connection.provider])
        super().__init__(name, in_cluster.merge(opts or pulumi.ResourceOptions()))
        plan, event = args.plan, args.plan.event

        closed = Perimeter(
            f"{name}-perimeter",
            PerimeterArgs(event, plan.roles),
            self.child(*args.ground),
        ).closed
        self.event, self.beside = event, in_cluster.merge(pulumi.ResourceOptions(depends_on=closed))
        self.anchor = anchor = closed[0].metadata.uid
        # RKE2's workers get their pool's label as they join.
        unlabelled = {} if event.cluster.rke2 else plan.workers
        workers = Workers(
            f"{name}-workers",
            WorkersArgs(args.connection, anchor, unlabelled),
            self.child(*closed),
        )
        share = Share(
            f"{name}-share",
            ShareArgs(
                event.storage, tuple(seat.home for seat in plan.seats), event.versions.marshal_image
            ),
            self.child(*closed),
        )
        self.authority = Certificate(
            f"{name}-certificate",
            CertificateArgs(event.tls, event.about.domain, args.keyring, args.dns_secret),
            self.child(*closed),
        ).authority
        homes, servers = Turn(closed[0]), Turn(closed[0])
        jupyter = core.ConfigMap(
            f"{name}-jupyter",
            metadata=meta(settings.CONFIG_MAP, NAMESPACE),
            data=settings.FILES,
            opts=self.child(*closed, homes.over),
        )
        one_of_each = {seat.role: seat for seat in plan.seats}.items()
        variables = {role: self._variables(name, seat, closed[0]) for role, seat in one_of_each}
        # Below the default, so that a guaranteed seat preempts these and nothing of the cluster's.
        borrowed = PriorityClass(
            name, metadata=meta(BORROWED), value=-10, preemption_policy="Never", opts=self.child()
        )

        logins = registry_logins(self, name, event, args.registry_secret, *closed)
        image: list[pulumi.Input[pulumi.Resource]] = [*logins]
        if event.cluster.rke2 and not event.sources.bundle:
            first = FirstPullArgs(args.connection, event, args.wait)
            image.append(FirstPull(f"{name}-first-pull", first, self.child(*closed, *logins)).done)
        keeper = image_keeper(self, name, event, *closed, *image)
        common = {path: claim.name for path, claim in share.common.items()}
        for_the_jury = common | {"/tasks": share.preview.name}
        mounted = [jupyter, *(claim.resource for claim in (*share.common.values(), share.preview))]
        ingress = seat_routes(self, name, event, plan.seats, servers.over)
        self.workstations = {
            seat.id: Workstation(
                seat.id,
                WorkstationArgs(
                    event,
                    seat,
                    args.keyring,
                    for_the_jury if place_of(seat).is_the_jurys else common,
                    needs=[homes.over, borrowed, *image, *mounted, variables[seat.role][1]],
                    ingress=ingress,
                    variables=variables[seat.role][0],
                ),
                self.child(closed[0]),
            )
            for seat in plan.seats
        }
        for seat in self.workstations.values():
            homes.add(seat.home)
            servers.add(seat.server)

        nearest = args.connection.ask(can_prefer_a_node, uid=anchor, otherwise=True)
        marshal = Marshal(
            f"{name}-marshal",
            MarshalArgs(plan, args.keyring, nearest, [servers.over]),
            self.child(*closed),
        )
        Grading(f"{name}-grading", GradingArgs(plan, [servers.over]), self.child(*closed))

        if event.assistant:
            asked = AssistantArgs(
                plan, event.assistant, args.keyring, args.assistant_secret, marshal.needs
            )
            marshal.programs.append(
                Assistant(f"{name}-assistant", asked, self.child(*closed)).proxy
            )

        uids = [
            *(each.metadata.uid for each in (*marshal.programs, keeper)),
            *(each.id for each in marshal.routes),
            *(label.metadata.apply(lambda node: node and node.uid) for label in workers.labels),
            *([share.job.metadata.uid] if share.job else []),
            *(seat.server.metadata.uid for seat in self.workstations.values()),
            ingress.metadata.uid,
        ]
        barrier = BarrierArgs(args.connection, plan, uids if args.wait else [None])
        Barrier(f"{name}-ready", barrier, self.child())
        self.register_outputs({})

    def _variables(
        self, name: str, seat: Seat, after: pulumi.Resource
    ) -> tuple[str, core.ConfigMap]:
        """The ConfigMap of the variables of that seat's role, and its name.

        Listed in each StatefulSet, they would be a fifth of its weight in Pulumi's state. The name
        changes with them, so that the role's seats then restart.
        """
        data = role_variables(self.event, seat)
        called = f"variables-{seat.role}-{hashlib.sha256(repr(data).encode()).hexdigest()[:8]}"
        metadata, opts = meta(called, NAMESPACE), self.child(after)
        return called, core.ConfigMap(f"{name}-{called}", metadata=metadata, data=data, opts=opts)
