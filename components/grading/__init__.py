"""What grading needs beforehand, in a closed namespace that has no home: the templates of its pods,
their volumes and their priorities. The steward makes a Job of a template for each hand-in."""

import json
from collections.abc import Sequence
from dataclasses import dataclass

import pulumi
from pulumi_kubernetes.core import v1 as core
from pulumi_kubernetes.scheduling.v1 import PriorityClass

from olympiad.components.base import Component, meta
from olympiad.components.grading import pods
from olympiad.components.share import COMMON
from olympiad.components.volumes import TASKS_NFS_OPTIONS, claim_folder
from olympiad.config.plan.seat_plan import Plan
from olympiad.config.stack.values.environment import values_of
from olympiad.marshal.hall.model.protocol import (
    EXTRA,
    GRADING_FOLDER,
    GRADING_NAMESPACE,
    HALL_PRIORITY,
    HOST_ALIASES,
    SCORER,
    SPARE_PRIORITY,
    run_template,
)


@dataclass(frozen=True)
class GradingArgs:
    plan: Plan
    after: Sequence[pulumi.Input[pulumi.Resource]] = ()
    """What the large objects wait for. Those are the pod templates, and the ConfigMap of the
    programs that they run.
    """


class Grading(Component):
    def __init__(
        self, name: str, args: GradingArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        event, seats = args.plan.event, args.plan.seats
        own = GRADING_FOLDER, f"marshal/{GRADING_FOLDER}", TASKS_NFS_OPTIONS
        claims = {
            path: claim_folder(
                self, f"{name}-{claim}", event.storage, folder, None, GRADING_NAMESPACE, options
            ).name
            for path, (claim, folder, options) in (COMMON | {"/tasks": own}).items()
        }
        graded = claims.pop("/tasks")
        timed = [seat for seat in seats if seat.spec.timed] or seats
        kinds = {run_template(seat.role, seat.pool): seat for seat in timed}
        specs = {kind: pods.run(event, seat, kind, claims, graded) for kind, seat in kinds.items()}
        for kind, seat in kinds.items():
            if smaller := args.plan.on_extra(seat):
                specs[kind + EXTRA] = pods.run(event, smaller, kind, claims, graded)
        for kind, seat in sorted(kinds.items(), key=lambda it: -it[1].spec.each.memory)[:1]:
            specs[SCORER] = pods.scorer(event, seat, kind, claims, graded)
        aliases = {
            each.name: {"ip": str(each.cidr.network_address), "hostnames": each.hostnames}
            for each in event.network.allow
            if each.hostnames
        }
        notes = {HOST_ALIASES: json.dumps(aliases)} if aliases else None
        for kind, spec in specs.items():
            core.PodTemplate(
                f"{name}-{kind}",
                metadata=meta(kind, GRADING_NAMESPACE, annotations=notes),
                template=core.PodTemplateSpecArgs(spec=spec),
                opts=self.child(*args.after),
            )
        core.ConfigMap(
            name,
            metadata=meta(pods.PROGRAMS, GRADING_NAMESPACE),
            data=pods.FILES,
            opts=self.child(*args.after),
        )
        # Runs get their role's variables, but none that the roster gives to a single seat.
        variables = {k: json.dumps(values_of(seat.spec.each.env, {})) for k, seat in kinds.items()}
        core.Secret(
            name,
            metadata=meta(pods.VARIABLES, GRADING_NAMESPACE),
            string_data=pulumi.Output.secret(variables),
            opts=self.child(),
        )
        # The spare priority is below every seat's, even a borrowed one. The hall's is above all.
        for called, value in {SPARE_PRIORITY: -20, HALL_PRIORITY: 10}.items():
            PriorityClass(
                called,
                metadata=meta(called),
                value=value,
                preemption_policy="PreemptLowerPriority" if value > 0 else "Never",
                opts=self.child(),
            )
        self.register_outputs({})
