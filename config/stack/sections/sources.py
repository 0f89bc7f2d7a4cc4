"""`olympiad:sources`: where software comes from."""

import re
from contextlib import suppress
from ipaddress import IPv4Network
from typing import Annotated

from pydantic import AfterValidator

from olympiad.config.stack.values.addresses import address_of
from olympiad.config.stack.values.fields import LocalFile, Section, Several, Url, written

_PRIVATE = ("127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "localhost")


def _word(text: str) -> str:
    if not re.fullmatch(r"[\w.:/*-]+", text):
        raise ValueError(f"'{text}' must be one host, domain or network")
    return text


Word = Annotated[str, AfterValidator(_word)]


class Sources(Section):
    bundle: LocalFile | None = None
    """A folder that `olympiad bundle` fills with software, for a venue with no internet.

    If this is set, a deployment downloads nothing.
    """
    proxy: Url | None = None
    """An HTTP proxy through which the hosts download software."""
    no_proxy: Several[Word] = ()
    """Hosts, domains and networks that are reached without the proxy.

    Private addresses always are.
    """
    mirrors: dict[Word, Several[Url]] = written({})
    """For each image registry, the addresses of mirrors to try before the registry itself."""
    registry_user: str | None = None
    """The user name at the registry of `seats.image`, if that image is private.

    Set the password as the secret `registrySecret`.
    """

    rke2: Url = "https://github.com/rancher/rke2/releases/download"
    """The address from which RKE2's releases are downloaded."""
    gpu_operator: Url = "https://helm.ngc.nvidia.com/nvidia"
    """The Helm repository of the chart gpu-operator."""
    csi_driver_nfs: Url = (
        "https://raw.githubusercontent.com/kubernetes-csi/csi-driver-nfs/master/charts"
    )
    """The Helm repository of the chart csi-driver-nfs."""
    cert_manager: Url = "https://charts.jetstack.io"
    """The Helm repository of the chart cert-manager."""
    kube_prometheus_stack: Url = "https://prometheus-community.github.io/helm-charts"
    """The Helm repository of the chart kube-prometheus-stack."""
    plugins: Url = "https://get.pulumi.com/releases/plugins"
    """The address from which `olympiad bundle` downloads Pulumi's providers."""

    @property
    def direct(self) -> tuple[str, ...]:
        """The hosts, domains and networks that are reached without the proxy."""
        return (*_PRIVATE, *self.no_proxy)

    def is_proxied(self, host: str) -> bool:
        address = address_of(host)
        for entry in self.direct:
            with suppress(ValueError):  # The entry is a name.
                if address and address in IPv4Network(entry, strict=False):
                    return False
            if not address and f".{host}".endswith(f".{entry.lstrip('*.')}"):
                return False
        return self.proxy is not None
