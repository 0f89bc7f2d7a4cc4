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
    """A folder that `olympiad bundle` fills. With one, nothing is downloaded."""
    proxy: Url | None = None
    """An HTTP proxy for the hosts."""
    no_proxy: Several[Word] = ()
    """What is reached without it, besides private addresses."""
    mirrors: dict[Word, Several[Url]] = written({})
    """For each image registry, the addresses to try before it."""
    registry_user: str | None = None
    """If `seats.image` is private, the user at its registry. The password is `registrySecret`."""

    rke2: Url = "https://github.com/rancher/rke2/releases/download"
    """RKE2's releases."""
    gpu_operator: Url = "https://helm.ngc.nvidia.com/nvidia"
    """A Helm repository."""
    csi_driver_nfs: Url = (
        "https://raw.githubusercontent.com/kubernetes-csi/csi-driver-nfs/master/charts"
    )
    """A Helm repository."""
    cert_manager: Url = "https://charts.jetstack.io"
    """A Helm repository."""
    kube_prometheus_stack: Url = "https://prometheus-community.github.io/helm-charts"
    """A Helm repository."""
    plugins: Url = "https://get.pulumi.com/releases/plugins"
    """Pulumi's providers, for a bundle."""

    @property
    def direct(self) -> tuple[str, ...]:
        """What is reached without the proxy."""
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
