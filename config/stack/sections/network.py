"""`olympiad:network`: the cluster's own ranges, and all that a seat may reach."""

from ipaddress import IPv4Network
from typing import Literal, Self

from pydantic import field_validator, model_validator

from olympiad.config.stack.values.addresses import Cidr, DnsName
from olympiad.config.stack.values.fields import Endpoint, Name, Port, Section, Several, written


class Destination(Section):
    name: Name
    """Names its network policy."""
    cidr: Cidr
    """An IPv4 address or network."""
    ports: Several[Port]
    """At least one."""
    protocol: Literal["TCP", "UDP"] = "TCP"
    """Of those ports."""
    hostnames: Several[DnsName] = ()
    """Names for that one address. Seats have no DNS, so these go into their `/etc/hosts`."""
    addon: bool = False
    """Whether it is [your own service](addons.md) in the cluster, at that address."""

    @field_validator("protocol", mode="before")
    @classmethod
    def _any_case(cls, protocol: object) -> str:
        return str(protocol).upper()

    @field_validator("ports")
    @classmethod
    def _some_port(cls, ports: tuple[int, ...]) -> tuple[int, ...]:
        if not ports:  # Kubernetes would read this as every port.
            raise ValueError("must list at least one port")
        return ports

    @model_validator(mode="after")
    def _names_need_one_address(self) -> Self:
        if self.hostnames and self.cidr.num_addresses > 1:
            raise ValueError("hostnames need a cidr of one address, like 192.0.2.30/32")
        return self


class Network(Section):
    allow: Several[Destination] = ()
    """All that a seat may reach."""
    login_from: Several[Cidr] = ()
    """The addresses or networks from which seats and the desk can be used. Unset, any."""
    pods: Cidr = written("10.42.0.0/16")
    """The cluster's own range for pods."""
    services: Cidr = written("10.43.0.0/16")
    """The cluster's own range for Services."""
    outside: Endpoint = "1.1.1.1:443"
    """Something on the internet, which `olympiad check` tries to connect to from each seat."""

    @field_validator("pods", "services")
    @classmethod
    def _roomy(cls, network: IPv4Network) -> IPv4Network:
        if network.prefixlen > 24:
            raise ValueError(f"{network} is too small; a cluster needs a /24 or more")
        return network
