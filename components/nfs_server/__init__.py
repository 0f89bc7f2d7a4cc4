"""The NFS server that holds the homes, set up over SSH."""

from dataclasses import dataclass
from datetime import timedelta
from importlib.resources import files

import pulumi

from olympiad.components import pods
from olympiad.components.base import Component
from olympiad.components.remote import run_script
from olympiad.components.rke2.scripts import proxy_values
from olympiad.config.plan.seat_plan import Plan
from olympiad.config.stack.sections.storage import Nfs
from olympiad.deploy.hosts.script import Script, Value

DEADLINE = timedelta(minutes=20)


@dataclass(frozen=True)
class NfsServerArgs:
    plan: Plan
    nfs: Nfs


class NfsServer(Component):
    exported: pulumi.Resource

    def __init__(
        self, name: str, args: NfsServerArgs, opts: pulumi.ResourceOptions | None = None
    ) -> None:
        super().__init__(name, opts)
        ssh = args.plan.event.logins[args.nfs.host]
        self.exported = run_script(self, name, nfs_script(args.plan, args.nfs), ssh, DEADLINE)
        self.register_outputs({})


def nfs_script(plan: Plan, nfs: Nfs) -> Script:
    values: dict[str, Value] = {
        "path": str(nfs.path),
        "disk": str(nfs.format or ""),
        "owner": f"{pods.UID}:{pods.GID}",
        "quotas": {seat.home: str(seat.spec.each.disk) for seat in plan.seats},
        "needed": plan.disk,
        "clients": sorted(plan.event.nodes),
    }
    return Script(files(__name__) / "nfs.sh", nfs.host, values | proxy_values(plan.event))
