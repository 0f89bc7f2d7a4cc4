"""From a plan to components and stack outputs."""

import asyncio
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pulumi

from olympiad.cluster.kube import Access
from olympiad.components.backup import SecondCopy, SecondCopyArgs
from olympiad.components.backup.default import keep_default_copy
from olympiad.components.charts import Charts, ChartsArgs
from olympiad.components.cluster import Connection, ConnectionArgs
from olympiad.components.destroy_guard import DestroyGuard, DestroyGuardArgs
from olympiad.components.hall import Hall, HallArgs
from olympiad.components.marshal.hall_spec import fingerprints
from olympiad.components.monitoring import Monitoring, MonitoringArgs
from olympiad.components.nfs_server import NfsServer, NfsServerArgs
from olympiad.components.rke2 import Rke2Args, Rke2Cluster
from olympiad.config.plan.cautions import warnings_about
from olympiad.config.plan.credentials import Keyring
from olympiad.config.plan.seat_plan import Plan
from olympiad.config.stack.last_deployment import LastDeployment
from olympiad.deploy.downloads.bundle import Bundle
from olympiad.deploy.hosts.keys import obstacles
from olympiad.deploy.program.cards import Cards, once_cut, survey_cards
from olympiad.deploy.program.guard import disturbance
from olympiad.deploy.program.stack import require_for_up
from olympiad.names import NAMESPACE


@dataclass(frozen=True)
class Venue:
    hall: Hall
    cluster: Rke2Cluster | None
    monitoring: Monitoring | None


def preflight(plan: Plan, keyring: Keyring) -> Cards:
    """Check what only a deployment needs, such as the hosts' keys, and find what the cards of a
    hall that is up need. `plan` and `render` do not ask for these.
    """
    cluster = plan.event.cluster
    for warning in warnings_about(plan):
        pulumi.warn(warning)
    if cluster.kubeconfig:
        Access.from_file(cluster.kubeconfig, cluster.context)
    if lacks := list(obstacles(plan.event.logins)):
        require_for_up("; ".join(lacks))
    last = _last_deployment()
    warnings, found = list[str](), list[Access]()
    asking = disturbance(
        plan.event,
        wanted := fingerprints(plan, keyring),
        preview=pulumi.runtime.is_dry_run(),
        last=last.fingerprints() if last.exists() else {},
        warn=warnings.append,
        found=found.append,
    )
    cards = Cards()
    # Use another thread, since this one is running Pulumi's event loop.
    with ThreadPoolExecutor() as thread:
        reason = thread.submit(asyncio.run, asking).result()
        if found and not reason:
            cards = thread.submit(asyncio.run, survey_cards(found[0], plan.event, wanted)).result()
    for warning in (*warnings, *cards.warnings):
        pulumi.warn(warning)
    if reason:
        require_for_up(reason)
    return cards


def build(
    plan: Plan,
    keyring: Keyring,
    secrets: Mapping[str, str],
    wait: bool = True,
    cards: Cards | None = None,
) -> Venue:
    event, nfs, cards = plan.event, plan.event.storage.nfs, cards or Cards()
    bundle = Bundle(event.sources.bundle) if event.sources.bundle else None

    cluster, nodes = None, []
    if event.cluster.rke2:
        cluster = Rke2Cluster("rke2", Rke2Args(event, event.cluster.rke2, keyring, bundle))
        reach, nodes = ConnectionArgs(cluster.kubeconfig), [cluster.members]
    elif event.cluster.kubeconfig:
        reach = ConnectionArgs(event.cluster.kubeconfig, event.cluster.context)
    connection = Connection("cluster", reach)

    # A worker loses its export only after it is drained, and is labelled before the GPU
    # Operator first sees it.
    with_nodes = pulumi.ResourceOptions(depends_on=nodes, providers=[connection.provider])
    charts = Charts("charts", ChartsArgs(event, bundle, cards.tolerant), with_nodes)
    ground = once_cut(connection, event, cards.work, [*nodes, *charts.releases])
    if nfs and not nfs.existing:
        ground.append(NfsServer("nfs", NfsServerArgs(plan, nfs), with_nodes).exported)
    # The hall does not wait for it.
    copy = event.backup and SecondCopy("backup", SecondCopyArgs(event, event.backup, keyring))
    dns, *logins = (secrets.get(f"{of}Secret", "") for of in ("dns", "registry", "assistant"))
    hall = Hall("hall", HallArgs(connection, plan, keyring, dns, ground, wait, *logins))
    keep_default_copy(connection, hall.anchor, event, keyring)
    watching = MonitoringArgs(event, keyring, secrets, bundle)
    monitoring = Monitoring("monitoring", watching, with_nodes) if event.monitored else None
    guarded = [each for each in (hall, monitoring, copy) if each]
    DestroyGuard("destroy-guard", DestroyGuardArgs(guarded), with_nodes)
    return Venue(hall, cluster, monitoring)


def remember(plan: Plan, keyring: Keyring, venue: Venue) -> None:
    """Keep the stack file as it is now, as soon as the cluster has a seat that was made from it."""
    last = _last_deployment()
    if last.of.exists() and not pulumi.runtime.is_dry_run():
        kept = last.of.read_bytes(), fingerprints(plan, keyring), last.present_seating()
        for seat in list(venue.hall.workstations.values())[:1]:
            seat.server.metadata.uid.apply(lambda uid: last.save(*kept) if uid else None)


def _last_deployment() -> LastDeployment:
    return LastDeployment(Path(f"Pulumi.{pulumi.get_stack()}.yaml").absolute())


def export(plan: Plan, venue: Venue) -> None:
    seats = venue.hall.workstations.items()
    pulumi.export("namespace", NAMESPACE)
    pulumi.export("login", plan.event.about.url(plan.event.login))
    pulumi.export("desk", plan.event.about.url(plan.event.desk))
    pulumi.export("wall", plan.event.about.url(plan.event.wall))
    pulumi.export("seats", {name: seat.url for name, seat in seats})
    pulumi.export("passwords", pulumi.Output.secret({name: seat.password for name, seat in seats}))
    if venue.hall.authority:
        pulumi.export("authority", venue.hall.authority)
    if venue.monitoring and venue.monitoring.grafana:
        pulumi.export("grafana", venue.monitoring.grafana)
    if venue.cluster:
        pulumi.export("kubeconfig", pulumi.Output.secret(venue.cluster.kubeconfig))
