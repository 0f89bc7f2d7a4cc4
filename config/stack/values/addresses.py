"""Host names, addresses, ranges of them, and networks."""

import re
from collections.abc import Iterator
from ipaddress import IPv4Address, IPv4Interface, IPv4Network
from itertools import islice
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator

MAX_HOSTS = 5000
DNS_LABEL = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"


def address_of(host: str) -> IPv4Address | None:
    """The host's IP address, or None if the host is given by name."""
    return IPv4Address(host) if re.fullmatch(r"[\d.]+", host) else None


def node_name(host: str) -> str:
    """The host's name as a Kubernetes node.

    The machine's own hostname is not used, because freshly installed machines often have the same
    one.
    """
    return f"node-{host.replace('.', '-')}" if address_of(host) else host


def _dns_name(text: str) -> str:
    name = text.lower().removesuffix(".")
    if len(name) > 240 or not re.fullmatch(rf"(?:{DNS_LABEL}\.)*(?=\d*[a-z-]){DNS_LABEL}", name):
        raise ValueError(
            f"'{text}' is not a DNS name; write it like hall.example.org, "
            "in ASCII and without a scheme, port or wildcard"
        )
    return name


def _host(text: str) -> str:
    if span := re.fullmatch(r"((?:\d+\.){3})(\d+) ?(?:-|–|\.\.) ?(?:\1)?(\d+)", text):
        right = "{}[{}:{}]".format(*span.groups())
        raise ValueError(f"'{text}' is not a host; write a range like \"{right}\", in quotes")
    if re.fullmatch(r"[\d.-]+", text) and "-" in text:
        raise ValueError(f"'{text}' is not a host; write a range like \"192.0.2.[101:122]\"")
    try:
        return str(address_of(text) or _dns_name(text))
    except ValueError:
        raise ValueError(f"'{text}' is neither an IPv4 address nor a host name") from None


def _expand(pattern: str) -> Iterator[str]:
    """Expand ranges like `gpu[01:22]`, as Ansible does.

    Both ends are included, and a leading zero pads every number to the same width.
    """
    match = re.search(r"\[(\d{1,9}):(\d{1,9})\]", pattern)
    if not match:
        if "[" in pattern:
            raise ValueError(f"'{pattern}' is not a range; write it like 192.0.2.[101:122]")
        yield pattern
        return
    first, last = match.groups()
    if int(first) > int(last):
        raise ValueError(f"the range in '{pattern}' runs backwards")
    width = len(first) if first.startswith("0") else 0
    for number in range(int(first), int(last) + 1):
        yield from _expand(pattern.replace(match[0], str(number).zfill(width), 1))


def _hosts(value: object) -> list[str]:
    patterns = value if isinstance(value, list | tuple) else [value]
    if not patterns or not all(isinstance(pattern, str) for pattern in patterns):
        raise ValueError('must list one or more hosts, like [gpu-1, "192.0.2.[101:122]"]')
    every = (host for pattern in patterns for host in _expand(str(pattern).strip()[:256]))
    hosts = list(islice(every, MAX_HOSTS + 1))
    if len(hosts) > MAX_HOSTS:
        raise ValueError(f"lists more than {MAX_HOSTS} hosts, which is the limit")
    return [_host(host) for host in hosts]


def _network(value: object) -> IPv4Network:
    try:
        interface = IPv4Interface(str(value).strip())
    except ValueError:
        raise ValueError(
            f"'{value}' is not an IPv4 network; write it like 192.0.2.30/32 or 192.0.2.0/24"
        ) from None
    if interface.ip != interface.network.network_address:
        raise ValueError(
            f"'{value}' is ambiguous; write {interface.ip}/32 for that one host, "
            f"or {interface.network} for its whole network"
        )
    return interface.network


DnsName = Annotated[str, AfterValidator(_dns_name)]
Host = Annotated[str, AfterValidator(_host)]
Hosts = Annotated[tuple[str, ...], BeforeValidator(_hosts, json_schema_input_type=list[str] | str)]
Cidr = Annotated[IPv4Network, BeforeValidator(_network, json_schema_input_type=str)]
