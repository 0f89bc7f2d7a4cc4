"""`olympiad:cluster`: the Kubernetes cluster that the hall runs on."""

from typing import Self

from pydantic import field_validator, model_validator

from olympiad.config.addresses import Hosts
from olympiad.config.fields import LocalFile, Name, Port, Section, written


class Ssh(Section):
    user: str = "root"
    port: Port = 22


class Rke2(Section):
    servers: Hosts
    ssh: Ssh = written({})

    @field_validator("servers")
    @classmethod
    def _quorum(cls, servers: tuple[str, ...]) -> tuple[str, ...]:
        if len(servers) not in (1, 3):
            raise ValueError(f"lists {len(servers)} servers; etcd's quorum needs one or three")
        return servers


class Traefik(Section):
    """Where the cluster's ingress controller is found. The defaults are RKE2's."""

    namespace: Name = "kube-system"
    ingress_class: Name = "traefik"
    entry_point: str = "websecure"


class Cluster(Section):
    rke2: Rke2 | None = None
    kubeconfig: LocalFile | None = None
    context: str | None = None
    traefik: Traefik = written({})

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
