"""`olympiad:network`: the cluster's address ranges, and the destinations that seats may reach."""

from ipaddress import IPv4Network
from typing import Literal, Self

from pydantic import field_validator, model_validator

from olympiad.config.stack.values.addresses import Cidr, DnsName
from olympiad.config.stack.values.fields import Endpoint, Name, Port, Section, Several, written

ASK_FOR_LOGIN_FROM = (
    "list the addresses from which the venue's laptops reach the hall, like [203.0.113.8], or "
    "write [0.0.0.0/0] to let people log in from anywhere"
)


class Destination(Section):
    name: Name
    """A name for this destination, which is used to name its network policy."""
    cidr: Cidr
    """The destination's IPv4 address or network."""
    ports: Several[Port]
    """The ports that seats may connect to. List at least one."""
    protocol: Literal["TCP", "UDP"] = "TCP"
    """The protocol of those ports."""
    hostnames: Several[DnsName] = ()
    """Hostnames for the destination, which must then be a single address.

    Seats have no DNS, so these are written to their `/etc/hosts`.
    """
    addon: bool = False
    """Whether the destination is [a service of your own](addons.md) in the cluster, which then gets
    that address.
    """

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
    """The destinations that every seat may connect to. All others are blocked."""
    login_from: Several[Cidr] = ()
    """The addresses or networks from which the seats, the desk and the other pages can be used.

    If this is unset they can be used from anywhere, so it must be set if a node has a public
    address.
    """
    pods: Cidr = written("10.42.0.0/16")
    """The range of addresses that the cluster gives to pods."""
    services: Cidr = written("10.43.0.0/16")
    """The range of addresses that the cluster gives to Services."""
    outside: Endpoint = "1.1.1.1:443"
    """A `host:port` on the internet.

    `olympiad check` tries to connect to it from each seat, to show that the seats have no internet.
    """

    @field_validator("pods", "services")
    @classmethod
    def _roomy(cls, network: IPv4Network) -> IPv4Network:
        if network.prefixlen > 24:
            raise ValueError(f"{network} is too small; a cluster needs a /24 or more")
        return network
