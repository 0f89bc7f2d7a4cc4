"""Closing each node's ports to all but the cluster's own hosts.

These scripts are not Pulumi resources. Every node's rules change when a worker is added, so one
dead host would stop the very deployment that replaces it. Each `up` visits all nodes instead, and
warns of those that it cannot reach. join.sh starts RKE2 on no host that is still open.
"""

import re
from collections.abc import Sequence
from datetime import timedelta

import pulumi
from pulumi_command import remote

from olympiad.components.rke2 import scripts
from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.cluster import Rke2
from olympiad.deploy.hosts.run import run_scripts
from olympiad.errors import OlympiadError

DEADLINE = timedelta(minutes=1)


def close_hosts(
    event: Event, rke2: Rke2, prepared: Sequence[remote.Command]
) -> pulumi.Input[pulumi.Resource]:
    """Close the nodes once all are `prepared`, and return what a join must depend on.

    A rendering has no output from those scripts, and so touches no host.
    """
    if pulumi.runtime.is_dry_run():
        return prepared[0]

    async def close(outputs: Sequence[str | None]) -> pulumi.Resource:
        if any(outputs):
            for warning in await apply_rules(event, rke2, "\n".join(filter(None, outputs))):
                pulumi.warn(warning)
        return prepared[0]

    return pulumi.Output.all(*(each.stdout for each in prepared)).apply(close)


async def apply_rules(event: Event, rke2: Rke2, printed: str) -> list[str]:
    """Give every node its rules, and return any warnings. `printed` is what prepare.sh printed on
    all of them.
    """
    reported = re.findall(r"^address ((?!127\.)\d+(?:\.\d+){3})$", printed, re.M)
    each = [scripts.firewall(event, rke2, host, reported) for host in event.nodes]
    return [
        f"The firewall of {host} was not updated: {outcome}\nIf the host has joined, it keeps its "
        "rules, and admits new nodes by itself once it reaches the cluster."
        for host, outcome in (await run_scripts(event.logins, each, DEADLINE)).items()
        if isinstance(outcome, OlympiadError)
    ]
