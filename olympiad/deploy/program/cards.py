"""What a deployment does to the cards of a hall that is up, and what it leaves for after a round.

Cutting a worker's cards anew restarts its seats. So does any change to the GPU Operator's pods,
since the operator takes that for a new driver.
"""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf

import pulumi

from olympiad.cluster import marshal
from olympiad.cluster.kube import Access, ClusterAway
from olympiad.cluster.readiness.survey import Survey, operators_driver
from olympiad.cluster.readiness.workers import ANY_TAINT
from olympiad.cluster.recutting import CardWork, carry_out, has_another_layout, is_unfinished
from olympiad.components.cluster import Connection
from olympiad.components.marshal.hall_spec import worker_name
from olympiad.config.plan.charts import charts_of
from olympiad.config.stack.event import Event
from olympiad.marshal.hall.model.kube_objects import NODES, is_ready
from olympiad.names import GPU_NAMESPACE
from olympiad.prose import listed

_OPERANDS = f"/apis/apps/v1/namespaces/{GPU_NAMESPACE}/daemonsets"


@dataclass(frozen=True)
class Cards:
    work: CardWork = field(default_factory=lambda: CardWork({}))
    tolerant: bool = True
    """Whether the operator's pods are to tolerate any taint. That waits for a round to end."""
    warnings: Sequence[str] = ()


async def survey_cards(access: Access, event: Event, wanted: Mapping[str, str]) -> Cards:
    """Find out what this deployment must do to the cards.

    `wanted` are the deployment's fingerprints, which the guard has let through.
    """
    if event.cluster.rke2 and any(pool.gpu for pool in event.pools.values()):
        with suppress(ClusterAway):  # The next deployment sees to the cards.
            return await _survey(access, event, wanted)
    return Cards()


async def _survey(access: Access, event: Event, wanted: Mapping[str, str]) -> Cards:
    state, now = await marshal.read_clock(access)
    nodes, operands = (each["items"] for each in await access.read_all(NODES, _OPERANDS))
    hall, is_running = Survey([], nodes, [], []), bool(state and state.clock(now).is_running(now))
    deployed = state.spec.fingerprints if state else {}
    start = (state.planned.next_start if state else None) or inf
    is_busy = is_running or 0 < start - now < event.seats.ready_timeout.total_seconds()

    recut, left = {}, []
    for pool in event.pools.values():
        for host in pool.hosts:
            if not (gpu := pool.gpu) or not (node := hall.node(host)):
                continue
            # In or just before a round, only workers whose settings have changed are cut.
            is_meant = not is_busy or deployed.get(it := worker_name(host)) != wanted.get(it)
            differs = has_another_layout(node, gpu)
            if is_unfinished(node) or (differs and is_meant and is_ready(node)):
                recut[host] = gpu
            elif differs:
                left.append(host)

    ours = (each for each in operands if each["metadata"]["name"].startswith("nvidia-"))
    is_old = "gpu-operator" in charts_of(event) and any(
        ANY_TAINT not in each["spec"]["template"]["spec"].get("tolerations", ()) for each in ours
    )
    is_held = is_old and is_busy
    told = {
        f"The cards of {listed(recut)} will be cut anew. Their seats stop meanwhile, and lose "
        "their kernels.": recut,
        f"The cards of {listed(left)} keep their old layout. Run `olympiad up` again when those "
        "workers are up and no round is running or about to start.": left,
        "The GPU Operator gets new settings, with which a lost worker cannot block a change of "
        "driver. It may restart every seat for that.": is_old and not is_held,
        "The GPU Operator keeps its old settings, since new ones may restart every seat. Run "
        "`olympiad up` again between rounds.": is_held,
    }
    work = CardWork(recut, operators_driver(event), is_old and not is_held, is_running)
    return Cards(work, not is_held, [warning for warning, applies in told.items() if applies])


def once_cut(
    connection: Connection, event: Event, work: CardWork, after: Sequence[pulumi.Resource]
) -> list[pulumi.Input[pulumi.Resource]]:
    """What the hall must depend on: `after`, and the work on the cards, which follows those."""
    if not work or pulumi.runtime.is_dry_run():
        return [*after]

    async def do(access: Access) -> None:
        await carry_out(
            access,
            work,
            event.seats.ready_timeout.total_seconds(),
            progress=lambda text: pulumi.info(text, connection, ephemeral=True),
            trouble=lambda text: pulumi.warn(text, connection),
        )

    made = pulumi.Output.all(*(each.urn for each in after)).apply(lambda urns: urns[0])
    return [*after, connection.ask(do, uid=made, otherwise=None).apply(lambda _: after[0])]
