"""`olympiad:cluster`: the Kubernetes cluster that the hall runs on."""

from typing import Literal, Self

from pydantic import field_validator, model_validator

from olympiad.config.stack.sections.ssh import Ssh
from olympiad.config.stack.values.addresses import Cidr, Hosts
from olympiad.config.stack.values.fields import (
    Duration,
    Endpoint,
    LocalFile,
    Name,
    Section,
    Several,
    written,
)

ChartName = Literal["cert-manager", "csi-driver-nfs", "gpu-operator", "kube-prometheus-stack"]


class Rke2(Section):
    servers: Hosts
    """The one or three hosts that run Kubernetes itself."""
    ssh: Ssh = written({})
    api: Endpoint | None = None
    """The `host:port` at which your machine reaches the Kubernetes API. The default is the first
    server.
    """
    interface: str | None = None
    """The network interface for traffic between pods.

    By default each node uses the interface that has its own address.
    """
    admit: Several[Cidr] = ()
    """Addresses or networks, besides the nodes' own, that may reach [the cluster's
    ports](bare-hosts.md#closed-ports), such as a NAT gateway between the nodes.
    """
    timeout: Duration = written("20m")
    """How long each setup script may take on a host."""

    @field_validator("servers")
    @classmethod
    def _quorum(cls, servers: tuple[str, ...]) -> tuple[str, ...]:
        if len(servers) not in (1, 3):
            raise ValueError(f"lists {len(servers)} servers; etcd's quorum needs one or three")
        return servers


class Traefik(Section):
    """Where the cluster's ingress controller is found. The defaults are RKE2's."""

    namespace: Name = "kube-system"
    """The namespace of Traefik's pods."""
    ingress_class: Name = "traefik"
    """The ingress class that Traefik serves."""
    entry_point: str = "websecure"
    """The name of Traefik's entry point for HTTPS."""


class Cluster(Section):
    rke2: Rke2 | None = None
    kubeconfig: LocalFile | None = None
    """The kubeconfig file of a cluster that already exists. Give either this or `rke2`."""
    context: str | None = None
    """The context to use in that kubeconfig. The default is its current context."""
    traefik: Traefik = written({})
    installed: Several[ChartName] = ()
    """Helm charts that the cluster already has, and that `olympiad` must not install."""

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if (self.rke2 is None) == (self.kubeconfig is None):
            raise ValueError("give either rke2 (bare hosts) or kubeconfig (a cluster that exists)")
        if self.context and not self.kubeconfig:
            raise ValueError("context picks a cluster from kubeconfig, so it cannot go with rke2")
        return self

    @property
    def servers(self) -> tuple[str, ...]:
        return self.rke2.servers if self.rke2 else ()
