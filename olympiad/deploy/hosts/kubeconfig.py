"""Reading the administrator's kubeconfig from an RKE2 server."""

from importlib.resources import files

from olympiad.config.stack.event import Event
from olympiad.config.stack.sections.cluster import Rke2
from olympiad.deploy.hosts.script import Script


def kubeconfig(event: Event) -> Script:
    # An upgrade renews its certificate, so a new version has it read again.
    values = {"version": event.versions.rke2}
    return Script(files(__package__) / "kubeconfig.sh", event.cluster.servers[0], values)


def reachable_at(rke2: Rke2, kubeconfig: str) -> str:
    """A server's own kubeconfig, as the organiser's machine can use it."""
    return kubeconfig.replace("//127.0.0.1:6443", f"//{rke2.api or f'{rke2.servers[0]}:6443'}")
