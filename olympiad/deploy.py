"""From a plan to components and stack outputs."""

import pulumi

from olympiad.components.cluster import Connection, ConnectionArgs
from olympiad.components.hall import Hall, HallArgs
from olympiad.config.credentials import Keyring
from olympiad.config.plan import Plan
from olympiad.kube import Access
from olympiad.names import NAMESPACE
from olympiad.stack import require_for_up


def preflight(plan: Plan) -> None:
    """What only a deployment needs, and so `plan` and `render` do not ask for."""
    event = plan.event
    for warning in plan.warnings:
        pulumi.warn(warning)
    if event.cluster.kubeconfig:
        Access(event.cluster.kubeconfig, event.cluster.context).read()
    else:
        require_for_up("cluster.rke2 cannot be installed by this version; use cluster.kubeconfig")
    if event.storage.nfs:
        require_for_up("storage.nfs cannot be set up by this version; use storage.hostPath")
    if not event.tls:
        require_for_up(f"tls must name a certificate for *.{event.about.domain} and its key")


def build(plan: Plan, keyring: Keyring) -> Hall:
    connection = Connection("cluster", ConnectionArgs(plan.event.cluster))
    return Hall("hall", HallArgs(connection, plan, keyring))


def export(hall: Hall) -> None:
    seats = hall.workstations.items()
    pulumi.export("namespace", NAMESPACE)
    pulumi.export("seats", {name: seat.url for name, seat in seats})
    pulumi.export("passwords", pulumi.Output.secret({name: seat.password for name, seat in seats}))
