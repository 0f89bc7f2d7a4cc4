"""Finding the hall that a stack has deployed."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from olympiad.cluster.connect import any_server, try_find_cluster
from olympiad.cluster.deployed_seats import deployed_plan, differences
from olympiad.cluster.kube import Access, ClusterAway
from olympiad.cluster.marshal import read_state
from olympiad.config.people.seating_file import SeatingFile
from olympiad.config.plan.seat_plan import Plan
from olympiad.config.stack.event import Event
from olympiad.config.stack.last_deployment import LastDeployment
from olympiad.config.stack.stackfile import read_plan, stack_name
from olympiad.errors import BadInput, OlympiadError
from olympiad.marshal.hall.model.hall_spec import HallSpec


@dataclass(frozen=True)
class Hall:
    plan: Plan
    """The plan as it is deployed. If the cluster is away or has no hall, it is the stack file's
    plan.
    """
    access: Access
    wanted: Plan | None
    """The stack file's plan, or None if the stack file or the roster has a mistake."""
    spec: HallSpec | None = None
    warnings: tuple[str, ...] = ()


def find_hall(stack_file: Path, stored_kubeconfig: Callable[[], str | None]) -> Hall:
    """Find the deployed hall.

    `stored_kubeconfig` reads the kubeconfig from Pulumi's state. That is slow, so it is called only
    for bare hosts.
    """
    try:
        wanted = read_plan(stack_file)
        access = _access(wanted.event, stored_kubeconfig)
    except BadInput as mistake:
        return _despite(mistake, stack_file, stored_kubeconfig)
    # `check` works without the API server, and other commands report its absence later.
    with suppress(ClusterAway):
        if state := asyncio.run(read_state(access)):
            LastDeployment(stack_file).adopt()
            names, details = _names_and_details(stack_file)
            plan = deployed_plan(wanted.event, state.spec, names, wanted, details)
            warnings = tuple(differences(wanted, state.spec, names))
            return Hall(plan, access, wanted, state.spec, warnings)
    return Hall(wanted, access, wanted)


def _despite(
    mistake: BadInput, stack_file: Path, stored_kubeconfig: Callable[[], str | None]
) -> Hall:
    if not (event := LastDeployment(stack_file).event()):
        raise mistake
    access = _access(event, stored_kubeconfig)
    if not (state := asyncio.run(read_state(access))):
        raise mistake
    names, details = _names_and_details(stack_file)
    plan = deployed_plan(event, state.spec, names, None, details)
    return Hall(plan, access, None, state.spec, (f"Going by what was deployed, since {mistake}",))


def _names_and_details(stack_file: Path) -> tuple[dict[str, str], dict[str, dict[str, str]]]:
    """The names and the details of everyone who ever had a seat, each by home."""
    people = SeatingFile.of(stack_file.parent, stack_name(stack_file)).people()
    names = {home: one.name for home, one in people.items()}
    return names, {home: one.details for home, one in people.items()}


def _access(event: Event, stored_kubeconfig: Callable[[], str | None]) -> Access:
    cluster = event.cluster
    if cluster.kubeconfig:
        return Access.from_file(cluster.kubeconfig, cluster.context)
    if text := stored_kubeconfig():
        return asyncio.run(any_server(Access.from_text(text), cluster.rke2))
    # A run that was killed saves no state.
    if not (access := asyncio.run(try_find_cluster(event))):
        raise OlympiadError("there is no cluster yet; run `olympiad up`")
    return access
