"""The addresses from which someone may log in. Pure."""

from collections.abc import Iterable
from functools import lru_cache
from ipaddress import IPv4Address, IPv4Network


def parse_ip(text: str) -> str:
    """An address or a network in its usual spelling, or empty."""
    try:
        return text and str(IPv4Network(text)).removesuffix("/32")
    except ValueError:
        raise ValueError(
            f"the ip '{text}' is not an IPv4 address or network, like 192.0.2.7 or 192.0.2.0/24"
        ) from None


def is_among(address: str, networks: Iterable[str]) -> bool:
    return any(_is_in(address, network) for network in networks)


@lru_cache(maxsize=2**14)
def _is_in(address: str, network: str) -> bool:
    try:
        return IPv4Address(address.removeprefix("::ffff:")) in IPv4Network(network)
    except ValueError:
        return False
